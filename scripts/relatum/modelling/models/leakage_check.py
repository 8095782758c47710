"""A model may learn from earlier choices and rewards, but never from the trial that it predicts."""

from dataclasses import replace
from typing import Any

import numpy as np

from relatum.modelling.interface import Task
from relatum.modelling.models.model import FROM_CHOICES, Model
from relatum.modelling.models.spec import Values

MOST_CUTS = 100  # trials from which on the data are changed
WHAT = {"choices": "the choice made", "rewards": "the reward given"}


def refuse_peeking(model: Model, task: Task, values: Values) -> None:
    """Change every choice from some trial on, and then every reward, which may give a choice away.
    No prediction up to that trial may change."""
    if model.steps or model.batches:  # `choose` is never handed an outcome, and networks read none
        return
    real, read = model.predict_watched(task, values, np.random.default_rng(0))
    if not (names := sorted(read & FROM_CHOICES)) or np.isnan(real).any():
        return

    def first_change(**changed: Any) -> int:
        found = model.predict(replace(task, **changed), values, np.random.default_rng(0))
        same = np.isclose(found, real, rtol=1e-6, atol=1e-9).all(1)
        return task.n_trials if same.all() or np.isnan(found).any() else int(same.argmin())

    if first_change() < task.n_trials:
        raise model.fault(
            f"reads `task.{names[0]}` and predicts differently each time, so it cannot be checked "
            "for peeking. Draw its random numbers from `rng`"
        )
    for name in names:
        given = task.choices >= 0 if name == "choices" else ~np.isnan(task.rewards)
        trials, rng = np.flatnonzero(given), np.random.default_rng(0)
        places = np.linspace(0, len(trials) - 1, min(len(trials), MOST_CUTS)).round().astype(int)
        for cut in trials[places]:
            later, changed = trials[trials >= cut], getattr(task, name).copy()
            if name == "choices":
                shifts = rng.integers(1, task.n_options, len(later))
                changed[later] = (changed[later] + shifts) % task.n_options
            else:
                changed[later] = _other_rewards(changed)[later]
            if (trial := first_change(**{name: changed})) <= cut:
                raise model.fault(
                    f"peeks: its prediction for trial {trial + 1} depends on {WHAT[name]} there or "
                    f"later. It may use `task.{name}[t]` only for the trials after t"
                )


def _other_rewards(rewards: np.ndarray) -> np.ndarray:
    """For each reward the farthest other one that occurs, so that a model can take it."""
    low, high = np.nanmin(rewards), np.nanmax(rewards)
    if low == high:
        return np.full(len(rewards), 0.0 if high else 1.0)
    return np.where(rewards > (low + high) / 2, low, high)
