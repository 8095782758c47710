"""The step of mixed models. Everyone is simulated."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import special

import relatum
from relatum.behaviour.mixed_report import report
from relatum.behaviour.results import Results
from relatum.core.errors import InputError
from relatum.modelling.settings import Dataset
from relatum.report.section import Question, Section


def top_level(**settings):
    return Dataset(**{"trials": "unused"} | settings)


def said(found):
    """All that this step adds to the page."""
    found["mixed/models"]
    section = Section("", questions=[Question("", [])])
    report(Results(found.folder, found.dataset), section)
    return str(section)


@pytest.fixture
def study():
    """Group 2 does better, and so does the left side."""
    rng = np.random.default_rng(0)
    names = ["participant", "block", "item", "Screen side"]
    table = pd.DataFrame(product(range(12), (1, 2, 3), "abcdef", ("left", "right")), columns=names)
    person = table["participant"]
    table = table.assign(group=person % 3 + 1, anxiety=person * 1.5, load=table.index % 12 // 2)
    odds = 2.0 * (table["group"] == 2) + (table["Screen side"] == "left") - 1
    is_right = rng.random(len(table)) < special.expit(odds + rng.normal(0, 0.5, 12)[person])
    table["target"] = np.where(table["item"] < "d", "x", "y")
    wrong = np.where(table["item"] < "d", "y", "x")
    return table.assign(response=table["target"].where(is_right, wrong), hint=rng.normal(size=432))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (
            {"between": "group", "covariates": "anxiety"},
            "group * scale(block) + scale(anxiety) + (1 + scale(block) | participant) + (1 | item)",
        ),
        (
            {"within": "Screen side", "curves": "load", "reset": "block"},
            "`Screen side` * scale(load) + (1 + `Screen side` * scale(load) | participant)",
        ),
        (
            {
                "within": ["block", "load"],
                "columns": {"item": None},
                "confirmed": "changing_targets",
            },
            "scale(load) * scale(block) + (1 + scale(load) * scale(block) | participant)",
        ),
        (
            {"within": ["block", "item"]},
            "item + scale(block) + (1 + scale(block) | participant) + (1 | participant:item)",
        ),
    ],
)
def test_the_designs_formula_is_printed_and_pasting_it_changes_nothing(
    analysed, study, keys, expected
):
    found = analysed(study, kind=top_level, **keys)
    assert found["mixed/models"]["formula"].item() == f"correct ~ {expected}"
    printed = (found.folder / "mixed/formulas.txt").read_text().splitlines()[1:3]
    again = analysed(study, kind=top_level, **keys, **yaml.safe_load("\n".join(printed)))
    assert len(found["mixed/tests"]) and found["mixed/tests"].equals(again["mixed/tests"])


def test_the_designs_model_is_skipped_with_its_reason(analysed, study):
    few = analysed(study.query("participant < 3"), kind=top_level)
    assert "since it needs 5 participants" in said(few)
    bandit = study.drop(columns=["target", "item"]).assign(reward=study["hint"])
    assert "rewards that have two" in analysed(bandit, kind=top_level)["mixed/models"]["reason"][0]
    assert "mixed_models" not in top_level(mixed_models={}).steps()


def test_any_column_comes_through_however_it_is_spelt(analysed, study, tmp_path):
    formula = "correct ~ group + `screen side` + Hint + (1 | participant)"
    keys = {"between": "group", "exclusions": {"participants": [0]}}
    messy = study.copy()
    messy.loc[::6, "Screen side"] = " LEFT"
    messy.loc[100, "hint"] = np.nan
    messy.to_csv(tmp_path / "messy.csv", sep=";", decimal=",", index=False)
    found = analysed(tmp_path / "messy.csv", kind=top_level, mixed_models={"1": formula}, **keys)
    clean = relatum.mixed_model(relatum.read(study.drop(100), **keys), formula)
    np.testing.assert_allclose(found["mixed/coefficients"]["z"], clean.coefficients["z"], 1e-4)
    assert clean.tests["df"].tolist() == [2, 1, 1]  # a between factor is one, even in numbers
    text = found.text()
    for words in (
        "395 trials of 11 participants",
        "leaves out 1 trial with",
        "significant effect of group and screen side, and none of Hint",
        "for left against right",
        "no random slope by participant for `screen side`, Hint",
        "Lenartowicz",
    ):
        assert words in text
    assert "finding='The mixed-effects regression `1` found" in said(found)


def test_a_fit_that_separates_has_no_p_on_the_page(analysed, study):
    study["response"] = study["response"].mask(study["group"] == 2, study["target"])
    found = analysed(study, kind=top_level, between="group")
    assert "gives no test (separated)" in said(found) and "χ²" not in said(found)


@pytest.mark.parametrize("term", ["mail", "factor(anxiety)"])
def test_a_level_that_is_one_persons_is_not_named(analysed, study, term):
    study["mail"] = study["participant"].map("person{}@example.org".format)
    formulas = {"m": f"correct ~ {term} + (1 | item)"}
    found = analysed(study, kind=top_level, mixed_models=formulas)["mixed/coefficients"]
    assert list(found["level"][1:]) == [f"level {i}" for i in range(1, 12)]


def test_a_designs_level_is_named_even_if_one_person_has_it(study):
    study["group"] = np.where(study["participant"] == 0, "patient", "control")
    data = relatum.read(study, between="group")
    found = relatum.mixed_model(data, "correct ~ group + (1 | item)")
    assert found.tests["contrast"].item() == "for control against patient"
    assert "has no `(1 | participant)`" in repr(found)


def test_the_files_own_score_may_be_mapped_beside_its_answers(study):
    study["hit"] = (study["target"] == study["response"]).astype(int)
    data = relatum.read(study, columns={"correct": "hit"})
    fits = [relatum.mixed_model(data, f"{it} ~ (1 | participant)") for it in ("hit", "correct")]
    assert fits[0].aic == fits[1].aic
    with pytest.raises(InputError, match="hit disagrees with our scoring on 432"):
        relatum.read(study.assign(hit=1 - study["hit"]), columns={"correct": "hit"})


def test_a_column_that_is_not_there_is_refused(analysed, study):
    for name in ("rt", "colour"):
        with pytest.raises(InputError, match=f"no column {name}"):
            formulas = {"m": f"correct ~ {name} + (1 | participant)"}
            analysed(study, kind=top_level, mixed_models=formulas)["mixed/models"]


def test_a_formula_on_columns_that_are_read_anyway_reads_no_file_again():
    keys = {"between": "group", "covariates": "Anxiety"}
    formulas = {"m": "correct ~ Group * anxiety + block + (1 | participant)"}
    assert top_level(**keys).reading() == top_level(**keys, mixed_models=formulas).reading()
