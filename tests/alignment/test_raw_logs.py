"""The authors' raw files, with each case that their own reader gets wrong."""

import pandas as pd
import pytest

from relatum.alignment.raw_files import RAW_FILES
from relatum.alignment.raw_logs import read_raw_logs
from relatum.core.errors import InputError
from relatum.core.tables import read_table
from support import SYNTHETIC, dataset

RAW = SYNTHETIC / "raw_a"
EVENTS = ["who", "type", "time", "number", "id", "detail"]


def rows_of(name, names=None):
    return pd.read_csv(RAW / name, sep=";", header=None, names=names, dtype=str, na_filter=False)


@pytest.fixture
def events():
    return rows_of("all_events.csv", EVENTS).astype({"time": int}).sort_values("time")


@pytest.fixture
def read(tmp_path):
    def read(separator=";", **changed):
        for name in RAW_FILES:
            rows = changed.get(name[4:-4], rows_of(name))
            rows.to_csv(tmp_path / name, sep=separator, header=False, index=False)
        return read_raw_logs(tmp_path, dataset())

    return read


def assert_as_expected(trials):
    expected = read_table(RAW / "expected_trials.csv").astype({"block": "Int64"})
    pd.testing.assert_frame_equal(trials[expected.columns], expected, check_dtype=False)


@pytest.mark.parametrize("separator", ";,\t")
def test_it_equals_the_authors_reader(read, separator):
    trials, account = read(separator)
    assert_as_expected(trials)
    assert any("Assigned, but with no trials" in note for note in account.notes)


def test_whole_numbers_may_end_in_a_point_and_a_zero(read):
    files = {
        name[4:-4]: rows_of(name).replace(r"^(\d+)$", r"\1.0", regex=True) for name in RAW_FILES
    }
    assert_as_expected(read(**files)[0])


def later(events, kind, by, **values):
    rows = events[events["type"] == kind]
    return pd.concat([events, rows.assign(time=rows["time"] + by, **values)])


HARMLESS = {
    "no info pages": lambda e: e[~e["detail"].isin(["info-generalisation", "info-done"])],
    "a house clicked after the submit": lambda e: later(
        e, "submit", 1, type="click", detail="houseA"
    ),
    "a last click with no detail": lambda e: later(e, "submit", 0, type="click", detail=""),
    "a last click on 2.5": lambda e: later(e, "submit", 0, type="click", detail="2.5"),
    "every observation logged again": lambda e: later(e, "unsupervised", 1),
    "someone with info events only": lambda e: pd.concat(
        [e, e[e["detail"] == "info-done"][:1].assign(who="_onlyinfo0")]
    ),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_no_trial_is_lost_added_or_changed(read, events, name):
    assert_as_expected(read(events=HARMLESS[name](events))[0])


def test_trial_ids_sort_as_numbers_beside_an_n(read, events):
    def longer(ids):
        return ids.replace({str(i): str(i + 7) for i in range(10)})

    maps, observed = rows_of("all_maps.csv"), events["type"] == "unsupervised"
    maps[6] = longer(maps[6]).replace("", "N")
    events["id"], events.loc[observed, "detail"] = longer(events["id"]), longer(events["detail"])
    assert_as_expected(read(events=events, maps=maps)[0])


def test_a_trial_with_no_submit_stays_without_an_answer(read, events):
    who = events["who"].iloc[0]
    dropped = (events["who"] == who) & (events["type"] == "submit") & (events["number"] == "3")
    trials, account = read(events=events[~dropped])
    own = trials[(trials["participant"] == who) & (trials["kind"] == "choice")]
    assert own["response_x"].isna().tolist() == [i == 3 for i in range(30)]
    assert any(who in note and "no answer" in note for note in account.notes)


def test_two_last_clicks_at_one_instant_give_one_row(read, events):
    clicks = events[(events["type"] == "click") & events["detail"].str.fullmatch("house.")]
    trials, _ = read(events=pd.concat([events, clicks.assign(detail="houseA")]))
    assert set(trials.groupby("participant").size()) == {91}


def test_a_short_row_is_refused_with_its_place(read, events):
    with pytest.raises(InputError, match=r"all_events.csv, row 1: 5 fields"):
        read(events=events.drop(columns="id"))
