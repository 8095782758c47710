"""Whole exports of simulated people, against their true counts."""

import json

import pandas as pd
import pytest
import yaml

from analysed import COUNTS
from programs import SHAPES
from programs.cohort import PEOPLE, expected_counts
from relatum.core.errors import InputError
from support import ROOT

SAMPLES = ROOT / "tests/fixtures/exports"
REFUSED = {"keep_matches_nothing", "keep_octal_ids", "qualtrics_wide"}
# What the refusal asks for, where a careful config's usual keys leave a doubt.
ASKED = {
    "jspsych_shuffled_csv": ("number of a button in choices", 2),
    "gorilla_builder_1_retries": ("is a second attempt", 1),
}


@pytest.mark.parametrize("name", sorted(each.name for each in SAMPLES.iterdir()))
def test_a_sample_is_right_or_names_its_cause(analysed, monkeypatch, name):
    monkeypatch.chdir(folder := SAMPLES / name)
    case = json.loads((folder / "case.json").read_text())
    settings = yaml.safe_load((folder / "config.yaml").read_text())["alignment"]["datasets"]["case"]
    settings["exclusions"] = {"age_from": 90} | settings.get("exclusions", {})
    if name in REFUSED:
        assert case["must"] == "read_or_name_cause"
        with pytest.raises(InputError, match="|".join(case["cause_words"])):
            analysed(settings["trials"], **settings)
        return
    found, factor = analysed(settings["trials"], **settings), case.get("factor", "group")
    expected = pd.read_csv(folder / "expected.csv", dtype={"group": str})
    assert found.counts() == expected[COUNTS].to_numpy().tolist()
    assert list(found.statuses()) == case.get("not_kept", [])
    people = found["participants"].set_index("participant")
    kept = expected[~expected["participant"].isin(found.statuses())]
    assert people.loc[kept["participant"], factor].tolist() == kept["group"].tolist()
    assert case.get("ages") in (None, people["age"].to_dict())
    assert found.about.between == [factor]


@pytest.mark.parametrize("name", SHAPES)
def test_what_each_program_writes(analysed, following_advice, tmp_path, name):
    writer, settings, facts = SHAPES[name]
    path = writer(tmp_path)
    if name == "psychopy_mouse":
        with pytest.raises(InputError, match="several clicks"):
            analysed(path, **settings)
        settings = settings | {"click": "last"}
    if name in ASKED:
        found = following_advice(path, *ASKED[name], **settings)
    else:
        found = analysed(path, **settings)
    expected = pd.DataFrame(expected_counts()).replace({"participant": facts["ids"]})
    expected["block"] = expected["block"].map(dict(enumerate(facts["blocks"], 1)))
    scores = expected.merge(found["scores"], on=COUNTS, suffixes=("", "_found"))
    assert len(scores) == len(expected)
    in_ms = scores["rt_found"] * (1000 if settings["rt_unit"] == "s" else 1)
    assert in_ms.tolist() == pytest.approx(scores["rt"].tolist())
    left_early = dict.fromkeys(facts["aborted"], "incomplete")
    assert (
        found.statuses() == left_early or f"is empty: study_result_{min(left_early)}" in found.said
    )
    people = (
        found["participants"].set_index("participant").loc[[facts["ids"][p.id] for p in PEOPLE]]
    )
    assert people["group"].tolist() == [person.group for person in PEOPLE]
    if facts["ages"]:
        assert people[["age", "gender"]].to_numpy().tolist() == [[p.age, p.gender] for p in PEOPLE]


@pytest.mark.parametrize("name", sorted(set(SHAPES) - set(ASKED) - {"psychopy_mouse"}))
def test_without_keep_the_counts_are_right_or_practice_is_named(analysed, tmp_path, name):
    writer, settings, facts = SHAPES[name]
    try:
        found = analysed(writer(tmp_path), **settings | {"keep": {}})
    except InputError as refusal:
        assert "look like practice" in str(refusal)
        return
    scores = found["scores"][~found["scores"]["participant"].isin(facts["aborted"])]
    truth = pd.DataFrame(expected_counts())[COUNTS[2:]].sum().tolist()
    assert scores[COUNTS[2:]].sum().tolist() == truth
