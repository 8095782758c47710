"""Drafts of what the programs write, against the truth."""

import json
from pathlib import Path

import pandas as pd
import pytest

from programs import SHAPES
from programs.cohort import BLOCK_SIZE, PEOPLE, expected_counts

SAMPLES = Path(__file__).parents[2] / "fixtures/exports"
PROGRAMS = {"labjs": "lab.js", "jatos": "in JATOS", "jspsych": "jsPsych", "psychopy": "PsychoPy"}
NO_PLAIN_NAME = {"psychopy_mouse": ["target", "item"], "labjs_csv": ["item"]}
CLICKS = {"psychopy_mouse": "last", "gorilla_builder_1_retries": "first"}


@pytest.mark.parametrize("name", SHAPES)
def test_a_program_s_export_is_drafted_rightly(name, drafted, tmp_path):
    shape = SHAPES[name]
    found, ids = drafted(shape.writer(tmp_path)), shape.facts["ids"]
    # With no record of the block, nothing says that a block is two rounds of the items.
    edits = {"block_size": BLOCK_SIZE} if "block_size" in shape.config else {}
    asked = [key.removeprefix("columns.") for key in found.draft.missing]
    assert asked == NO_PLAIN_NAME.get(name, [])
    edits["columns"] = {key: shape.config["columns"][key] for key in asked}
    if "between" not in found.config:
        edits["between"] = [group := shape.config["columns"]["group"]]
        assert f"# between: [{group}]" in found.text
    edits |= {"click": CLICKS.get(name)}
    if name in ("gorilla_builder_1_retries", "labjs_csv"):  # whose draft cannot be read as it is
        edits["keep"] = shape.config["keep"]
    trials = found.read(**edits)
    assert set(trials["participant"]) <= set(ids.values())
    trials = trials[~trials["participant"].isin(shape.facts["aborted"])]
    cells = trials.groupby(["participant", "block"])
    truth = pd.DataFrame(expected_counts()).replace({"participant": ids})
    truth = truth.sort_values(["participant", "block"])
    assert list(cells.size()) == list(truth["n_trials"])
    assert list(cells["correct"].sum()) == list(truth["n_correct"])
    assert list(cells[(found.config | edits)["between"][0]].first()) == list(truth["group"])
    times = trials[trials["correct"]].groupby(["participant", "block"])["rt"].mean()
    in_ms = times * {"s": 1000, "ms": 1}[found.config["rt_unit"]]
    assert list(in_ms) == pytest.approx(list(truth["rt"].dropna()))
    assert trials["item"].str.contains("bat|frog|mouse|owl").all()
    if shape.facts["ages"]:
        people = trials.groupby("participant")[["age", "gender"]].first()
        assert dict(people.iterrows()).keys() == {ids[it.id] for it in PEOPLE}
        assert all(tuple(people.loc[ids[it.id]]) == (it.age, it.gender) for it in PEOPLE)
    assert PROGRAMS.get(shape.facts["program"], "Gorilla") in found.draft.program


@pytest.mark.parametrize(
    "name",
    sorted(
        it.parent.name for it in SAMPLES.glob("*/case.json") if "wide" not in str(it.parent.name)
    ),
)
def test_a_sample_needs_no_edit(name, drafted):
    folder = SAMPLES / name
    found = drafted(next(it for it in folder.iterdir() if it.name.startswith(("data", "jatos"))))
    truth = pd.read_csv(folder / "expected.csv", dtype={"participant": str, "group": str})
    case, trials = json.loads((folder / "case.json").read_text()), found.read()
    if name == "keep_octal_ids":  # only its owner knows that one person was a pilot
        trials = trials[trials["participant"] != "001"]
    cells = trials.groupby(["participant", "block"])
    assert list(cells.size()) == list(truth["n_trials"])
    assert list(cells["correct"].sum()) == list(truth["n_correct"])
    groups = cells[found.config["between"][0]].first()
    is_known = ~truth["participant"].isin(case.get("not_kept", [])).to_numpy()
    assert list(groups[is_known]) == list(truth["group"][is_known])
    ages = trials.groupby("participant")["age"].first()
    assert ages.notna().all()
    assert dict(ages) == case.get("ages", dict(ages))
