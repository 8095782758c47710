"""A model may learn from a person's earlier choices, but never from the one that it predicts."""

from dataclasses import replace

import numpy as np

from relatum.modelling.interface import Task
from relatum.modelling.models.model import READS_CHOICES, Model
from relatum.modelling.models.spec import Values

MOST_CUTS = 100  # trials from which on the choices are changed


def refuse_peeking(model: Model, task: Task, values: Values) -> None:
    """Change every choice from some trial on. No prediction up to that trial may change."""
    real, read = model.predict_watched(task, values, np.random.default_rng(0))
    if not read & READS_CHOICES or np.isnan(real).any():
        return

    def first_change(choices: np.ndarray) -> int:
        found = model.predict(replace(task, choices=choices), values, np.random.default_rng(0))
        same = np.isclose(found, real, rtol=1e-6, atol=1e-9).all(1)
        return task.n_trials if same.all() or np.isnan(found).any() else int(same.argmin())

    if first_change(task.choices) < task.n_trials:
        raise model.fault(
            "reads `task.choices` and predicts differently each time, so it cannot be checked for "
            "peeking. Draw its random numbers from `rng`"
        )
    answered, rng = np.flatnonzero(task.choices >= 0), np.random.default_rng(0)
    places = np.linspace(0, len(answered) - 1, min(len(answered), MOST_CUTS)).round().astype(int)
    for cut in answered[places]:
        later, choices = answered[answered >= cut], task.choices.copy()
        choices[later] += rng.integers(1, task.n_options, len(later))
        choices[later] %= task.n_options
        if (trial := first_change(choices)) <= cut:
            raise model.fault(
                f"peeks: its prediction for trial {trial + 1} depends on the choice made there or "
                "later. It may use `task.choices[t]` only for the trials after t"
            )
