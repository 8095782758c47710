"""Recovery of models and parameters."""

import numpy as np
import pytest

from relatum.alignment.config import Design
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.simulation import yet_to_answer
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.records import Fit
from relatum.modelling.person import Truth
from relatum.modelling.simulation.people import recovery_cohort
from relatum.modelling.simulation.recovery import grade, recovery_tables

DESIGN = Design().resolved()


def test_recovery_tells_learning_from_guessing(built_in):
    template, models = (
        [yet_to_answer(trial_list(DESIGN, 0, 0), "")],
        [built_in("random"), built_in("memory")],
    )
    ranges = {"random": {}, "memory": {"rate": (0.5, 0.5), "alpha": (0.5, 1)}}
    records = [
        fit(model, person, 0, 25, 0)
        for source in models
        for person in recovery_cohort(source, template, 40, ranges[source.name], 0)
        for model in models
    ]
    tables = recovery_tables(records)
    confusion = tables["confusion"].set_index(["generator", "model"])
    np.testing.assert_allclose(confusion.groupby("generator")["share"].sum(), 1)
    np.testing.assert_allclose(confusion.groupby("model")["inverse"].sum(), 1)
    found = dict(tables["verdicts"][["subject", "verdict"]].to_numpy())
    assert found["memory"] == found["random"] == "recovers"
    assert tables["correlations"].set_index("parameter")["ci_low"]["alpha"] > 0.4
    assert found["memory, rate"] == "cannot be judged"


@pytest.mark.parametrize(
    ("fitted", "verdict"),
    [
        ([0, 2, 1, 3], "too few people to tell"),  # ρ is 0.8
        ([0, 1, 2, 3], "too few people to tell"),
        (np.arange(40).reshape(-1, 2)[:, ::-1].ravel(), "recovers"),
    ],
)
def test_a_few_people_recover_nothing(fitted, verdict):
    records = [
        Fit(f"p{true}", "m", 1, 30, 0, Truth("m", {"x": true}), "ok", 9, {"x": found})
        for true, found in enumerate(fitted)
    ]
    assert list(recovery_tables(records)["verdicts"]["verdict"]) == [verdict] * 2


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.7, 0.9, "recovers"),
        (0.69, 0.9, "too few people to tell"),
        (0.4, 0.69, "recovers in part"),
        (0.39, 0.69, "does not recover well"),
        (-0.2, 0.39, "does not recover"),
    ],
)
def test_a_grade_holds_for_the_whole_interval(low, high, verdict):
    assert grade(low, high) == verdict
