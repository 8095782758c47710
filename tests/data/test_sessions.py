"""People who have several files, sessions or runs."""

from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysed import true_counts
from relatum.core.errors import InputError
from relatum.data.parsing.dates import moments

WORDS = {1: "none", 2: "drug", 3: "mock"}  # whose names are in another order


def by_session(table, folder, name="{who}_{word}.csv", keep=(), **columns):
    """Each block of the cohort becomes a session. `columns` has a value for each."""
    for (who, block), rows in table.groupby(["participant", "block"]):
        path = folder / name.format(who=who, word=WORDS[block], day=block)
        path.parent.mkdir(parents=True, exist_ok=True)
        own = rows.assign(trial=range(1, len(rows) + 1), block=(rows["trial"] - 1) % 8 // 4 + 1)
        own = own.drop(columns=list({"trial", "block"} - set(keep)))
        own.assign(**{key: it[block - 1] for key, it in columns.items()}).to_csv(path, index=False)
    return folder


CLUES = {
    "numbers": {"Session Number": ["01", "02", "03"]},
    "numbered names": {"session": ["day2", "day9", "day10"]},
    "days": {"Day": [0, 1, 7]},
    "German dates": {"date": ["2031_Mrz_04_1015", "2031_Mai_02_0900", "2031_Dez_01_1715"]},
    "a session left at its default": {
        "session": ["001"] * 3,
        "date": ["2031-03-04_10h15.00.000", "2031-03-04_11h05.00.000", "2031-03-06_09h00.00.000"],
    },
    "names and dates": {"session": WORDS.values(), "datum": ["30.01.31", "2.02.31", "1.03.31"]},
    "E-Prime's dates": {"SessionDate": ["12-30-2030", "01-02-2031", "02-01-2031"]},
    "a spreadsheet's days": {"date": [47911, 47912.5, 47990]},
    "Unix times": {"timestamp": [1930000000000, 1930090000000, 1930190000000]},
}


@pytest.mark.parametrize("clue", CLUES)
def test_files_go_in_the_order_of_their_sessions_or_dates(analysed, plain, tmp_path, clue):
    columns = {name: list(values) for name, values in CLUES[clue].items()}
    found = analysed(by_session(plain, tmp_path, keep=["trial"], **columns))
    assert found.counts() == true_counts()
    for name, truth in {"item": "item", "session": "block", "trial": "trial"}.items():
        assert found["trials"][name].tolist() == plain[truth].tolist()


def test_a_date_in_a_files_name_serves(analysed, plain, tmp_path):
    folder = by_session(plain, tmp_path, "{word}/{who}_2031-03-0{day}.csv")
    assert analysed(folder).counts() == true_counts()


@pytest.mark.parametrize("columns", [{}, {"date": ["01/02/2031", "02/01/2031", "03/03/2031"]}])
def test_an_order_that_nothing_tells_is_asked_for(analysed, plain, tmp_path, columns):
    folder = by_session(plain, tmp_path, "{word}/{who}.csv", **columns)
    with pytest.raises(InputError, match="Put the words drug, mock, none in the order"):
        analysed(folder)
    assert analysed(folder, sessions=list(WORDS.values())).counts() == true_counts()


@pytest.mark.parametrize("name", ["{who}_day{day}.csv", "day{day}/{who}.csv", "{who}/day{day}.csv"])
def test_a_persons_sessions_are_not_taken_for_people(analysed, plain, tmp_path, name):
    by_session(plain, tmp_path, name)
    for path in tmp_path.rglob("*.csv"):
        pd.read_csv(path).drop(columns="participant").to_csv(path, index=False)
    with pytest.raises(InputError, match="may be one person's sessions"):
        analysed(tmp_path)
    assert analysed(tmp_path, sessions=["day1", "day2", "day3"]).counts() == true_counts()
    assert analysed(tmp_path, sessions=[])["trials"]["participant"].nunique() == 30


def test_session_numbers_that_the_dates_contradict_are_asked_about(analysed, plain, tmp_path):
    dates = ["2031-03-04", "2031-03-05", "2031-03-06"]
    folder = by_session(plain, tmp_path, session=[2, 1, 3], date=dates)
    with pytest.raises(InputError, match="not in the order of their dates"):
        analysed(folder)
    assert analysed(folder, columns={"session": "date"}).counts() == true_counts()


@pytest.mark.parametrize("clue", ["session", "date"])
def test_two_days_in_one_file_are_not_pooled(analysed, plain, clue):
    values = plain["block"] if clue == "session" else "2031-03-0" + plain["block"].astype(str)
    table = plain.assign(**{clue: values}, block=1, trial=(plain["trial"] - 1) % 8)
    assert analysed(table.sample(frac=1, random_state=0)).counts() == true_counts()


def test_blocks_run_on_unless_the_design_crosses_them_with_sessions(analysed, plain, tmp_path):
    columns = {"session": [1, 2, 3], "pill": list(WORDS.values())}
    folder = by_session(plain, tmp_path, keep=["block"], **columns)
    assert analysed(folder)["trials"]["block"][:24:4].tolist() == [1, 2, 3, 4, 5, 6]
    assert analysed(folder, block_size=5)["trials"]["block"][:12:4].tolist() == [1, 1, 3]
    for factor in columns:
        found = analysed(folder, within=["block", factor])
        assert found["trials"]["block"][:24:4].tolist() == [1, 2] * 3
        assert f"block:{factor}" in set(found["anova"]["effect"])


def test_whoever_missed_a_session_keeps_the_numbers_of_the_others(analysed, plain, tmp_path):
    (by_session(plain, tmp_path, session=[1, 2, 3]) / "p01_drug.csv").unlink()
    found = analysed(tmp_path)
    assert found.counts() == [row for row in true_counts() if row[:2] != ["p01", 2]]


def test_a_session_done_twice_is_refused(analysed, plain, tmp_path):
    folder = by_session(plain, tmp_path, session=[1, 2, 3])
    again = (folder / "p02_drug.csv").read_text().replace("p02", "p01")
    (folder / "p01_again.csv").write_text(again)
    with pytest.raises(InputError, match=r"'p01' has 2 runs: .*p01_again.csv.*p01_drug.csv"):
        analysed(folder)


def test_two_people_under_one_id_in_one_file_are_refused(analysed, plain):
    with pytest.raises(InputError, match=r"two runs' worth: 'p01' \(48\)"):
        analysed(plain.drop(columns="trial").replace({"p02": "p01"}).drop(columns="age"))


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2032, 12, 31)),
    st.sampled_from(
        [
            *("%Y-%m-%d_%Hh%M.%S.417", "%Y_%b_%d_%H%M%S", "%Y-%m-%dT%H:%M:%S.120Z"),
            *("s01.%Y%m%d-%H%M%S.txt", "%d/%m/%Y %H:%M:%S", "%m-%d-%Y %I:%M:%S %p"),
            "%d %B %Y, %H:%M:%S",
        ]
    ),
)
def test_a_date_reads_back_in_one_of_its_two_readings(moment, form):
    assert moment.replace(microsecond=0, tzinfo=UTC).timestamp() in moments(moment.strftime(form))
