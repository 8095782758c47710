"""Trial files as people save them."""

import re

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from relatum.core.errors import InputError
from relatum.data import limits
from relatum.data.parsing import numbers
from relatum.data.trials import read_trials
from support import dataset, few_people


@pytest.fixture(scope="module")
def table():
    return few_people(8).reset_index(drop=True).replace({"p002": "José K"})


@pytest.fixture(scope="module")
def clean(table, tmp_path_factory):
    table.to_csv(path := tmp_path_factory.mktemp("clean") / "trials.csv", index=False)
    return read_trials(path, dataset())[0]


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / "trials.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_trials(path, dataset(**settings))[0]

    return read


def csv(table, **options):
    return table.to_csv(index=False, **options)


MESSY = {
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "UTF-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "Windows": lambda t: csv(t, lineterminator="\r\n").encode("cp1252"),
    "header case": lambda t: csv(t.rename(columns=lambda name: name.replace("_", " ").title())),
    "label case": lambda t: csv(t).replace("choice", "Choice").replace("aligned", "ALIGNED"),
    "accents typed apart": lambda t: csv(t).replace("é", "e\u0301", 3),
    "stray spaces": lambda t: csv(t).replace(",", " , "),
    "empty rows": lambda t: csv(t).replace("\n", "\n\n,,,\n", 40),
    "title": lambda t: "Monster study, trial data\nExported today\n\n" + csv(t),
    "a header with a line break": lambda t: csv(
        t.assign(note=1).rename(columns={"note": "a\nb", "age": "age\n"})
    ),
    "extra columns": lambda t: csv(t.assign(frame_rate=60, comment='a "b", c')),
    "shuffled": lambda t: csv(t.sample(frac=1, random_state=0).iloc[:, ::-1]),
    "NA for empty": lambda t: csv(t, na_rep="NA"),
    "joined files": lambda t: csv(t[:91]) + csv(t[91:]),
    "age on the first row alone": lambda t: csv(t.assign(age=t["age"].where(t["trial"] == 1))),
}


@pytest.mark.parametrize("name", MESSY)
def test_a_messy_file_gives_the_clean_files_table(read, table, clean, name):
    pd.testing.assert_frame_equal(read(MESSY[name](table)), clean)


def test_a_workbook_and_a_folder_give_the_same_table(read, table, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="about")
        table.to_excel(book, sheet_name="data", startrow=2, index=False)
    (tmp_path / "folder").mkdir()
    for name, rows in table.groupby("participant"):
        rows.drop(columns="participant").to_csv(tmp_path / "folder" / f"{name}.csv", index=False)
    for source in ("book.xlsx", "folder"):
        assert csv(read_trials(tmp_path / source, dataset())[0]) == csv(read(table))


def test_columns_labels_and_keep_map_an_export(read, table):
    export = table.rename(columns={"participant": "Subject ID", "alignment": "cond"})
    export = export.replace({"cond": {"aligned": "A", "misaligned": "M"}}).assign(task="main")
    found = read(
        pd.concat([export, export.assign(task="practice")]),
        columns={"participant": "Subject ID", "alignment": "cond"},
        labels={"alignment": {"A": "aligned", "M": "misaligned"}},
        keep={"task": "main"},
    )
    pd.testing.assert_frame_equal(found, read(table))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12))
def test_any_id_stays_that_id(read, name):
    trials = pd.DataFrame(
        {"participant": name, "item": [1, 2], "target_x": [1, 2], "response_x": 1}
    )
    assert set(read(trials)["participant"]) == {name}


def changed(table, row, **values):
    table = table.astype(object)
    table.loc[row, list(values)] = list(values.values())
    return table


WRONG = {
    r"row 14, column response_x, participant 'José K': 'left' is not a number": (
        lambda t: changed(t, 12, response_x="left")
    ),
    r"row 14, column response_x.*not an option": lambda t: changed(t, 12, response_x=2.25),
    r"row 3, column trial.*appears twice": lambda t: changed(t, 1, trial=1),
    r"column alignment, participant 'José K'.*differs": lambda t: changed(t, 5, alignment="other"),
    r"alignment = aligned, rotation = rotated is empty": (
        lambda t: t.query("alignment != 'aligned' or rotation != 'rotated'")
    ),
    r"column target_x.*differs from this item": lambda t: changed(t, 8, target_x=9),
    r"column kind.*'practice' is none of": lambda t: changed(t, 0, kind="practice"),
    r"has no column item, but has Cue": lambda t: t.rename(columns={"item": "Cue"}),
    r"column age.*may have a decimal mark or a thousands mark": (
        lambda t: csv(t[t["kind"] != "generalise"].convert_dtypes().assign(age="1,234"))
    ),
    r"more than one column named item": lambda t: t.assign(Item=1),
    r"quotation mark": lambda t: csv(t) + '"p9,',
    r"is empty": lambda t: "",
    r"has no rows": lambda t: t[:0],
    r"not a text table": lambda t: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
}


@pytest.mark.parametrize("message", WRONG)
def test_a_wrong_file_is_refused_with_the_cause(read, table, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(WRONG[message](table))
    assert "trials.csv" in str(refusal.value)


def test_all_problems_come_at_once_and_the_file_is_unchanged(read, table, tmp_path):
    wrong = changed(changed(changed(table, 12, response_x="x"), 100, item=""), 200, kind="?")
    with pytest.raises(InputError) as refusal:
        read(wrong)
    assert sorted(map(int, re.findall(r"row (\d+)", str(refusal.value)))) == [14, 102, 202]
    assert (tmp_path / "trials.csv").read_text() == csv(wrong)


def test_a_table_past_a_limit_is_refused(read, table, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PARTICIPANTS", 7)
    with pytest.raises(InputError, match="8 participants; the limit is 7"):
        read(table)
    monkeypatch.setattr(limits, "MOST_ROWS", 700)
    with pytest.raises(InputError, match="over 700 rows"):
        read(table)


@given(st.floats(-1e9, 1e9), st.sampled_from(".,"))
def test_a_number_reads_back_with_either_decimal_mark(value, mark):
    assert numbers.parse(repr(value).replace(".", mark), {mark}) == value
