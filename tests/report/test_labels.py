"""The labels that stand for ids, and paths and addresses as they may be shown."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.report.labels import LABEL, Key, with_labels
from relatum.report.paths import without_credentials, without_home


def labelled(ids, data=(0,)):
    return with_labels(pd.DataFrame({"participant": ids}), pd.DataFrame({"response": data}))


@given(
    st.lists(
        st.text(min_size=1) | st.from_regex(r"anonx?\d", fullmatch=True), min_size=1, unique=True
    )
)
def test_each_id_gets_a_label_of_its_own_that_is_no_id(ids):
    people = labelled(ids)
    assert people[LABEL].is_unique and not set(people[LABEL]) & set(ids)
    table = Key(people).relabel(people.assign(row=range(len(ids))))
    assert list(table) == ["participant", "row"] and table["participant"].is_monotonic_increasing
    assert list(people[LABEL][table["row"]]) == list(table["participant"])


def test_the_ids_alone_do_not_give_the_order():
    """Over 400 data sets each of 4 people is first 100 times, with an SD of 8.7."""
    firsts = [labelled(list("1234"), [data])[LABEL].argmin() for data in range(400)]
    assert np.bincount(firsts) == pytest.approx([100] * 4, abs=35)


@pytest.mark.parametrize(
    ("column", "text", "wanted"),
    [
        ("reason", "could not use 1, A.", "could not use {1}, {A}."),
        ("reason", "Excluded: 2 and 1 and 3 more", "Excluded: {1}, {2} and 3 more"),
        ("note", "in data/5f0c_José K.csv", "in data/5f0c_{José K}.csv"),
        ("left_out", "2", "{2}"),
        ("reason", "no answer in block 1, 2", "no answer in block 1, 2"),
        ("detail", "A model wins 1 of 2.", "A model wins 1 of 2."),
        ("n", "2", "2"),
        ("level", "A", "A"),
    ],
)
def test_an_id_in_other_text_is_replaced_and_a_like_number_or_word_is_not(column, text, wanted):
    labels = {"1": "anon1", "2": "anon2", "A": "anon3", "José K": "anon4"}
    key = Key(pd.DataFrame(labels.items(), columns=["participant", LABEL]))
    for participant, label in labels.items():
        wanted = wanted.replace(f"{{{participant}}}", label)
    assert key.relabel(pd.DataFrame({column: [text]}))[column].item() == wanted


def test_someone_who_is_not_in_the_key_loses_their_id_too():
    table = Key(labelled(["a1"])).relabel(pd.DataFrame({"participant": ["b2", "c3", "b2"]}))
    assert table["participant"].str.startswith("unlisted-").all()
    assert table["participant"].nunique() == 2


def test_no_home_folder_and_no_credentials():
    assert without_home(f"in {Path.home()}/a.py, /Users/ann.b/c") == "in ~/a.py, ~/c"
    assert without_home("data/home/a.csv") == "data/home/a.csv"
    said = "Is it there? 403 for url: https://me:pw@example.org/f.csv?token=x&y=1 today"
    assert without_credentials(said) == "Is it there? 403 for url: https://example.org/f.csv today"
