"""Which rows are trials, and whose."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysed import true_counts
from relatum.core.errors import InputError

with_fixtures = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=10
)


def with_screens(trials, *screens):
    """Each is a table of rows that go beside the trials of the same index."""
    return pd.concat([trials, *screens]).sort_index(kind="stable").drop(columns="trial")


def unanswered(trials, **values):
    return trials.assign(response=None, rt=None, **values)


def test_screens_that_a_column_names_are_dropped_and_misses_are_not(analysed, plain):
    errors = plain[plain["target"] != plain["response"]]
    export = with_screens(
        plain.assign(task="choice"),
        unanswered(errors, task="correction"),
        plain.assign(task="feedback", response="space"),
        unanswered(plain, task="too slow?"),
    )
    found = analysed(export)
    assert found.counts() == true_counts()
    assert f"{len(errors)} dropped: task is 'correction'" in found.said


def test_a_cross_in_the_items_column_is_no_item(analysed, plain):
    assert analysed(with_screens(plain, unanswered(plain, item="+"))).counts() == true_counts()


@pytest.mark.parametrize("share", [1, 0.3])
def test_screens_that_an_unknown_column_marks_are_asked_about(following_advice, plain, share):
    others = unanswered(plain.sample(frac=share, random_state=0), was="rm")
    found = following_advice(with_screens(plain.assign(was="wahl"), others), "'rm' in was")
    assert found.counts() == true_counts()


def test_screens_that_nothing_marks_are_asked_about(following_advice, plain):
    answered = plain.dropna(subset="response")
    found = following_advice(with_screens(answered, unanswered(answered)), "have no response")
    assert len(found["trials"]) == len(answered)


def test_ratings_beside_the_choices_are_asked_about(following_advice, plain):
    ratings = plain.assign(task="rating", response=np.resize(["barn", "cave", "pond"], len(plain)))
    found = following_advice(with_screens(plain.assign(task="choice"), ratings), "'rating' in task")
    assert found.counts() == true_counts()


def test_misses_that_a_column_marks_stay_wrong_answers(analysed, plain):
    missed = plain["response"].isna()
    for marks in ({"event": np.where(missed, "timeout", "key")}, {"screen": missed * 1}):
        assert analysed(plain.assign(**marks)).counts() == true_counts()


def test_misses_that_keep_left_out_are_refused(analysed, plain):
    export = plain.assign(zone=np.where(plain["response"].isna(), "limit", "button"))
    with pytest.raises(InputError, match="p02, p03, p06, p09 lack a few of 24"):
        analysed(export, keep={"zone": "button"})


def test_a_miss_with_no_right_answer_takes_its_items(analysed, plain):
    export = plain.assign(sender="choice", target=plain["target"].mask(plain["response"].isna()))
    assert analysed(export).counts() == true_counts()


COPIES = {
    "a whole person": lambda t: pd.concat([t, t[24:48]]),
    "the last block": lambda t: pd.concat([t, t[40:48]]),
    "each row of a person": lambda t: pd.concat([t, t[24:48]]).sort_index(),
    "the whole file": lambda t: pd.concat([t, t]),
    "every row": lambda t: pd.concat([t, t]).sort_index(),
}


@pytest.mark.parametrize("copies", COPIES)
@pytest.mark.parametrize("absent", [[], ["trial"], ["trial", "rt"]])
def test_rows_saved_twice_count_once(analysed, plain, copies, absent):
    found = analysed(COPIES[copies](plain).drop(columns=absent))
    assert found.counts() == true_counts()
    assert "saved twice" in found.said


@with_fixtures
@given(st.integers(0, 2**32), st.integers(2, 4), st.booleans(), st.floats(0.5, 1))
def test_the_same_answer_to_the_same_item_is_no_copy(analysed, seed, items, shuffled, skill):
    rng, length = np.random.default_rng(seed), 32
    shown = (
        rng.integers(items, size=(6, length)) if shuffled else np.resize(range(items), (6, length))
    )
    responses = np.where(
        rng.random(shown.shape) < skill, shown, rng.integers(items, size=shown.shape)
    )
    table = pd.DataFrame(
        {"item": shown.ravel(), "target_x": shown.ravel(), "response_x": responses.ravel()}
    )
    found = analysed(table.assign(participant=table.index // length), confirmed="accuracy")
    assert len(found["trials"]) == 6 * length


@pytest.mark.parametrize("absent", [[], ["trial"], ["trial", "block"]])
def test_an_aborted_run_gives_way_to_the_whole_one(following_advice, plain, tmp_path, absent):
    (folder := tmp_path / "all").mkdir()
    plain.drop(columns=absent).to_csv(folder / "b.csv", index=False)
    plain[24:29].assign(participant="p01").drop(columns=absent).to_csv(
        folder / "a.csv", index=False
    )
    cause = "aborted run lies beside a whole one of the same person: p01"
    found = following_advice(folder, cause, block_size=8 if "block" in absent else None)
    assert found.counts() == true_counts()


def test_someone_who_took_part_twice_is_asked_about(analysed, plain, tmp_path):
    (folder := tmp_path / "all").mkdir()
    plain.to_csv(folder / "a.csv", index=False)
    plain[24:48].assign(participant="p01").to_csv(folder / "b.csv", index=False)
    with pytest.raises(InputError, match=r"'p01' has 2 runs: .*a.csv.*b.csv"):
        analysed(folder)
    assert analysed(folder, ignore="b.csv").counts() == true_counts()


@pytest.mark.parametrize(
    ("no", "yes"), [("no", "yes"), ("FALSE", "TRUE"), ("0", "1"), ("off", "on")]
)
def test_keep_takes_yamls_false_as_the_file_spells_it(analysed, plain, no, yes):
    export = pd.concat([plain.assign(training=no), plain[::5].assign(training=yes)])
    assert analysed(export, keep={"training": False}).counts() == true_counts()


def test_keep_selects_people_by_a_row_of_theirs(analysed, plain):
    forms = plain[["participant"]].drop_duplicates().assign(consent=["no"] + ["yes"] * 9)
    found = analysed(pd.concat([forms, plain]), keep={"consent": True})
    assert found.counts() == true_counts()[3:]
    assert "leaves no trial of 1 in the files: p01" in found.said


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"keep": {"group": ["spaced", "mased"]}}, "'mased'.*Did you mean 'massed'"),
        (
            {"labels": {"group": {"spaced": "S", "mass": "M"}}},
            "replaces 'mass', which is not among",
        ),
        ({"exclusions": {"participants": ["p1"]}}, "lists 'p1', which is not among"),
    ],
)
def test_a_value_that_matches_nothing_is_refused(analysed, plain, config, cause):
    with pytest.raises(InputError, match=cause):
        analysed(plain, between=["group"], **config)["participants"]


def test_an_id_that_yaml_took_for_octal_is_never_another_persons(analysed, plain):
    padded = plain.assign(participant=plain["participant"].str.replace("p", "0"))
    for config in ({"keep": {"participant": [0o10]}}, {"exclusions": {"participants": [0o10]}}):
        with pytest.raises(InputError, match="octal"):
            analysed(padded, **config)["participants"]


def test_na_is_a_level_only_on_request(analysed, following_advice, plain):
    export = plain.replace({"massed": "NA"})
    assert following_advice(export, "is empty or 'NA'", between=["group"]).about.between == []
    found = analysed(export, between=["group"], labels={"group": {"NA": "NA"}})
    assert set(found["participants"]["group"]) == {"NA", "spaced"}
    assert analysed(plain.replace({"massed": "none"}), between=["group"]).statuses() == {}


def test_tables_of_people_and_of_items_are_joined_on(analysed, plain, tmp_path):
    people = plain[["participant", "group", "age"]].drop_duplicates()
    people.rename(columns={"participant": "code"})[1:].to_excel(
        tmp_path / "people.xlsx", index=False
    )
    items = plain[["item", "target"]].drop_duplicates().assign(size=["0,5", 1, 2, 3])
    items.to_csv(tmp_path / "items.csv", sep=";", index=False)
    config = {
        "people": {"file": str(tmp_path / "people.xlsx"), "by": "code"},
        "items": str(tmp_path / "items.csv"),
        "columns": {"feature_1": "size"},
        "between": ["group"],
    }
    found = analysed(plain.drop(columns=["group", "age", "target"]), **config)
    assert found.counts() == true_counts()
    assert found.statuses() == {"p01": "incomplete"}
    assert "has no row for 'p01'" in found.said
    assert found["trials"]["age"][24:].tolist() == plain["age"][24:].tolist()
    assert set(found["trials"]["feature_1"]) == {0.5, 1, 2, 3}
    with pytest.raises(InputError, match="disagree on age for 'p02'"):
        analysed(plain.assign(age=plain["age"].mask(plain["participant"] == "p02", 5)), **config)


@pytest.mark.parametrize(
    ("screen", "config"),
    [
        ({"task": "feedback"}, {}),
        ({"task": "continue", "response": "barn"}, {}),
        ({"task": "cross", "response": None}, {"unanswered": "wrong"}),
    ],
)
def test_screens_are_found_where_each_item_comes_many_times_on_end(analysed, plain, screen, config):
    massed = plain.sort_values(["participant", "item", "block"], ignore_index=True)
    export = with_screens(massed.assign(task="choice"), massed.assign(**screen, rt=700))
    assert analysed(export, **config).counts() == true_counts()


def test_rows_doubled_with_their_times_need_no_other_person_to_show(analysed, plain):
    export = pd.concat([plain[:24], plain[:8]]).sort_index().drop(columns="trial")
    assert analysed(export).counts() == true_counts()[:3]


def test_a_second_session_that_some_lack_is_no_aborted_run(analysed, plain, tmp_path):
    table = plain[~plain["participant"].isin(["p01", "p02"]) | (plain["block"] < 3)]
    for late, rows in table.groupby(table["block"] == 3):
        rows.drop(columns=["block", "trial"]).to_csv(tmp_path / f"{late}.csv", index=False)
    assert len(analysed(tmp_path, sessions=["False", "True"])["trials"]) == len(table)


def test_names_that_look_missing_or_alike_stay_apart(analysed, plain):
    two = plain[:48].replace({"p01": "NA"}).drop(columns="trial")
    assert analysed(two)["participants"]["participant"].tolist() == ["NA", "p02"]
    table = plain.replace({"p01": "1.1", "p02": "1.10", "bat": "2.1", "owl": "2.10"})
    found = analysed(table, exclusions={"participants": ["1.10"], "entropy_fraction": 0})
    assert (found.statuses(), found["trials"]["item"].nunique()) == ({"1.10": "listed"}, 4)
    assert len(analysed(table, keep={"participant": ["1.1"]})["trials"]) == 24
