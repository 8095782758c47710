"""What the report may hold of people's ages and genders."""

import numpy as np
import pandas as pd
import pytest

from relatum.behaviour.analysis import cell_table
from relatum.data.info import DatasetInfo
from relatum.data.sharing import SharedTables


def sharing(between=(), **columns):
    people = pd.DataFrame(columns).assign(participant=lambda it: it.index.map("id{}".format))
    about = DatasetInfo(list(between), list(between), next(iter(between), None), False, [])
    return SharedTables(people.assign(status=people.get("status", "kept")), about)


@pytest.mark.parametrize(
    ("ages", "is_shown"),
    [
        ([20, 21, 22, 23, 24], True),
        ([20, 21], False),
        ([20, *[np.nan] * 9], False),
        ([20] * 10, False),
    ],
)
def test_a_mean_age_needs_five_ages_that_differ(ages, is_shown):
    own = sharing(age=ages)
    assert ("age_mean" in own.shared(cell_table(own.people, []))) == is_shown


@pytest.mark.parametrize(
    ("counts", "shown"), [((6, 5, 1), ["gender_a", "gender_b"]), ((9, 1, 0), []), ((9, 0, 0), [])]
)
def test_a_gender_is_counted_if_five_have_it_and_five_do_not(counts, shown):
    own = sharing(gender=np.repeat(list("abc"), counts))
    assert list(own.shared(cell_table(own.people, []))) == ["before", "after", *shown]


@pytest.mark.parametrize(
    ("factor", "levels", "others", "singles_out"),
    [
        ("Sex", "aaab", {}, True),
        ("age_group", "aaab", {}, True),
        ("g", ["Male", "Male", "Male", "x"], {}, True),
        ("g", "aaab", {"gender": list("aaab")}, True),
        ("g", ["id0", "id1", "id2", "id3"], {}, True),
        ("gender", "aabb", {"status": ["kept"] * 3 + ["listed"]}, True),
        ("gender", "aabb", {}, False),
        ("agent", "aaab", {}, False),
    ],
)
def test_who_is_alone_in_a_cell_of_a_personal_factor(factor, levels, others, singles_out):
    own = sharing([factor], **{factor: list(levels)}, **others)
    assert own.singling_out() == [factor] * singles_out


def test_people_simulated_for_a_check_never_get_a_real_persons_label():
    own = sharing(age=[20, 95], status=["kept", "age"], report_label=["anon2", "anon1"])
    table = pd.DataFrame({"participant": ["id0", "id1", "id0"], "simulated": True})
    assert list(own.shared(table)["participant"]) == ["simulated1", "simulated2", "simulated1"]
