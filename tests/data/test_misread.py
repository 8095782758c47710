"""Exports that are easy to read wrongly, each with its truth. Everyone in them is simulated."""

import json
from pathlib import Path

import pandas as pd
import pytest

from relatum.core.errors import InputError
from relatum.data.drafting.guessing import draft_config
from support import ROOT, outside

SAMPLES = ROOT / "tests/fixtures/misread"
UNSCORED = "watch_then_unscored_test"
NAMES = sorted({each.parent.name for each in SAMPLES.glob("*/expected.json")} - {UNSCORED})
REFUSED = {"id_given_to_a_replacement": "s03_demo_2031-03-04.csv.*s03_demo_2031-04-20.csv"}


def assert_true(found, case):
    people = found["participants"]
    assert people["n_trials"].tolist() == list(case["trials_per_person"].values())
    accuracy = list(case["accuracy_per_person"].values())
    assert people["mean_accuracy"].tolist() == pytest.approx(accuracy, abs=1e-6)
    assert found.statuses() == {}
    if "by_block" in case:
        means = found["scores"].groupby("block")["accuracy"].mean()
        assert means.tolist() == pytest.approx(case["by_block"], abs=1e-6)


@pytest.fixture(params=NAMES)
def case(request, monkeypatch):
    monkeypatch.chdir(SAMPLES / request.param)
    return json.loads(Path("expected.json").read_text()) | {"name": request.param}


def test_with_its_config_a_sample_is_right_or_refused(analysed, case):
    if case["name"] in REFUSED:
        with pytest.raises(InputError, match=REFUSED[case["name"]]):
            analysed("data", **case["config"])
    else:
        assert_true(analysed("data", **case["config"]), case)


def test_a_draft_is_right_or_asks(analysed, case):
    draft = draft_config(Path("data"))
    assert case.get("draft_lacks", "\0") not in draft.text("it")
    columns = draft.section("columns")
    for column, wrong in case.get("draft_must_not", {}).items():
        assert columns[column] not in wrong
    if not draft.missing and case["start"] == "draft":
        assert_true(analysed("data", **draft.values()), case)


def test_test_trials_with_no_right_answer_stay(analysed):
    config = json.loads((SAMPLES / UNSCORED / "expected.json").read_text())["config"]
    tests = analysed(SAMPLES / UNSCORED / "data", **config)["trials"].query("kind == 'generalise'")
    assert tests.groupby("participant")["response_x"].count().tolist() == [16] * 6


def test_a_test_phase_in_other_columns_is_named(analysed):
    columns = {"participant": "Subject", "item": "Stimulus", "target": "Pair.CRESP"}
    with pytest.raises(InputError, match=r"96 rows have an answer in Probe\.RESP"):
        path = SAMPLES / "test_phase_in_other_columns/data"
        analysed(path, columns=columns | {"response": "Pair.RESP"})


def test_a_real_psychopy_export_is_drafted_and_read_in_the_order_of_its_sessions(analysed):
    path = outside("real/psychopy/export")
    found = analysed(path, **draft_config(path).values())
    assert found.counts() == pd.read_csv(path.with_name("expected.csv")).to_numpy().tolist()
    assert found.statuses() == {}
    assert (found["trials"]["session"] == found["trials"]["block"]).all()
