"""Rote memory, which guesses only among the options that it does not know to be taken."""

import numpy as np

from relatum.modelling.interface import Parameter, Task

PARAMETERS = {"rate": Parameter(0, 1), "alpha": Parameter(0, 1)}
BROADCASTS = True


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """A guess weighs each option by the chance that no other item is recalled to have it."""
    rate, alpha = (np.asarray(parameters[name])[..., None] for name in ("rate", "alpha"))
    shape, only = (*rate.shape[:-1], task.n_options), np.eye(task.n_options)
    ties, attentive = np.zeros((task.n_items, *shape)), np.empty((task.n_trials, *shape))
    others = ~np.eye(task.n_items, dtype=bool)
    for trial, (item, shown) in enumerate(zip(task.items, task.feedback, strict=True)):
        own, free = ties[item], (1 - ties[others[item]]).prod(0) + 1e-12
        forgotten = np.maximum(1 - own.sum(-1, keepdims=True), 0)
        attentive[trial] = own + forgotten * free / free.sum(-1, keepdims=True)
        if shown >= 0:
            own += rate * (only[shown] - own)
    return alpha * attentive + (1 - alpha) / task.n_options
