"""Rote memory, which guesses only among the options that it does not know to be taken."""

import numpy as np

from relatum.alignment.interface import Parameter, Task

PARAMETERS = {"rate": Parameter(0, 1), "alpha": Parameter(0, 1)}
DETERMINISTIC = True


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """A guess weighs each option by the chance that no other item is recalled to have it."""
    ties, only = np.zeros((task.n_items, task.n_options)), np.eye(task.n_options)
    others = ~np.eye(task.n_items, dtype=bool)
    attentive = np.empty((task.n_trials, task.n_options))
    for trial, (item, shown) in enumerate(zip(task.items, task.feedback, strict=True)):
        own, free = ties[item], (1 - ties[others[item]]).prod(0) + 1e-12
        attentive[trial] = own + max(1 - own.sum(), 0) * free / free.sum()
        if shown >= 0:
            own += parameters["rate"] * (only[shown] - own)
    return parameters["alpha"] * attentive + (1 - parameters["alpha"]) / task.n_options
