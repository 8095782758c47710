"""Recovery of models and parameters."""

import numpy as np

from relatum.alignment.config import Design
from relatum.alignment.estimation.fitting import fit
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.simulation.people import recovery_cohort, yet_to_answer
from relatum.alignment.simulation.recovery import recovery_tables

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
        for person in recovery_cohort(source, template, 12, ranges[source.name], 0)
        for model in models
    ]
    tables = recovery_tables(records)
    confusion = tables["confusion"].set_index(["generator", "model"])
    np.testing.assert_allclose(confusion.groupby("generator")["share"].sum(), 1)
    np.testing.assert_allclose(confusion.groupby("model")["inverse"].sum(), 1)
    found = dict(tables["verdicts"][["subject", "verdict"]].to_numpy())
    assert found["memory"] == found["random"] == found["memory, alpha"] == "recovers"
    assert found["memory, rate"] == "cannot be judged"
