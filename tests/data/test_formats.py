"""Any trials read back from E-Prime's logs, JATOS's text files and tables with no header."""

import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.core.errors import InputError
from relatum.data.reading import Reading
from relatum.data.trials import read_trials

ITEMS = {"ice: cream": "f", "Ärmel": "j", "a,b": "f", 'say "x"': "j"}
TRIAL = st.tuples(st.sampled_from(list(ITEMS)), st.sampled_from("fj"), st.integers(200, 3000))
RUN = st.lists(TRIAL, min_size=6, max_size=12, unique_by=lambda trial: trial[2]).map(
    lambda trials: [("Ärmel", "j", 150), ("a,b", "j", 160), *trials]
)
RUNS = st.lists(RUN, min_size=2, max_size=4)
few = settings(max_examples=10)


def read(content, name="data.txt", encoding="utf-8", **keys):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(content, encoding, newline="")
        reading = Reading(**{"confirmed": ["accuracy", "extra_runs"]} | keys)
        return read_trials(path, reading)[0]


def as_runs(table):
    rows = table.groupby("participant")[["item", "response_x", "rt"]]
    return [list(own.itertuples(index=False, name=None)) for _, own in rows]


def frame(level, **values):
    lines = ["*** LogFrame Start ***", *(f"{key}: {it}" for key, it in values.items())]
    return ["\t" * (level - 1) + it for it in (f"Level: {level}", *lines, "*** LogFrame End ***")]


@few
@given(RUNS, st.integers(1, 7), st.sampled_from(["utf-16", "utf-8"]))
def test_eprime_logs_with_blocks_around_their_trials(runs, first_block, encoding):
    lines = []
    for number, run in enumerate(runs):
        lines += ["*** Header Start ***", f"Subject: {number}", "*** Header End ***"]
        for block, trials in enumerate((run[:first_block], run[first_block:]), 1):
            for item, key, rt in trials:
                answer = {"Cue.RESP": key, "Cue.CRESP": ITEMS[item], "Cue.RT": rt}
                lines += frame(3, Procedure="Trial", Word=item, **answer)
            lines += frame(2, Procedure="Round", Round=block, **{"Cue.RESP": "{SPACE}"})
        lines += frame(1, Subject=number)
    columns = {"participant": "Subject", "item": "Word", "block": "Round", "rt": "Cue.RT"}
    columns |= {"target": "Cue.CRESP", "response": "Cue.RESP"}
    keep = {"Procedure[Block]": "Round"}
    table = read("\r\n".join(lines), encoding=encoding, columns=columns, keep=keep)
    assert as_runs(table) == runs
    assert (table["block"] == 1 + (table["trial"] > first_block)).all()


def records(run, counted=True):
    rows = [{"item": it, "target": ITEMS[it], "response": key, "rt": rt} for it, key, rt in run]
    counter = (
        {"trial_type": "keys", "trial_index": n} if counted else {} for n in range(len(rows))
    )
    return [row | own for row, own in zip(rows, counter, strict=True)]


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


SENT = {
    "CSV": as_csv,
    "CSV in another order": lambda rows: as_csv([dict(reversed(row.items())) for row in rows]),
    "CSV in capitals": lambda rows: as_csv([{k.upper(): row[k] for k in row} for row in rows]),
    "JSON": lambda rows: json.dumps(rows) + "\n",
}
COUNTED = {
    "JSON in pieces": lambda rows: json.dumps(rows[:3]) + json.dumps(rows[3:]) + "\n",
    "a trial at a time": lambda rows: "".join(map(json.dumps, rows)) + "\n",
}


@settings(max_examples=20)
@given(RUNS, st.booleans(), st.data())
def test_runs_in_one_jatos_file_are_separate_people(runs, counted, data):
    forms = st.sampled_from(list((SENT | COUNTED if counted else SENT).values()))
    text = "".join(data.draw(forms)(records(run, counted)) for run in runs)
    assert as_runs(read(text, repeats="keep")) == runs


def test_runs_with_other_columns_may_be_one_persons_components():
    run = [(item, "f", 300 + n) for n, item in enumerate(list(ITEMS) * 2)]
    parts = ([row | {name: 1} for row in records(run)] for name in ("learn", "recall"))
    text = "\n".join(map(json.dumps, parts))
    with pytest.raises(InputError, match="holds 2 runs, and no column of ids"):
        read(text)
    assert as_runs(read(text, runs="people")) == [run, run]


@few
@given(RUN, st.sampled_from([",", ";", "\t", " ", "   "]), st.sampled_from(["", " ", "\n"]))
def test_a_table_with_no_header(run, separator, ending):
    def quoted(item):
        return '"{}"'.format(item.replace('"', '""'))

    rows = (("7", quoted(item), ITEMS[item], key, str(rt)) for item, key, rt in run * 2)
    text = "".join(separator.join(row) + ending + "\n" for row in rows)
    header = ["participant", "item", "target", "response", "rt"]
    assert as_runs(read(text, header=header, repeats="keep")) == [run * 2]
    with pytest.raises(InputError, match="has no header"):
        read(text)
    with pytest.raises(InputError, match="has 5 columns, and `header` names 4"):
        read(text, header=header[1:])


def test_spaces_do_not_show_which_cell_is_missing():
    with pytest.raises(InputError, match="lacks a cell in row 3"):
        read("a f f 300\nb j j 400\nb j 500\n", header=["item", "target", "response", "rt"])


def test_a_header_and_spaces_as_r_writes_them():
    table = read('"participant" "item" "target" "response"\n1 "an owl" f f\n1 bat j f\n')
    assert table["item"].tolist() == ["an owl", "bat"]
