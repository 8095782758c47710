"""Rote memory: each feedback moves an item's ties towards the option shown."""

import numpy as np

from relatum.modelling.interface import Parameter, Task

PARAMETERS = {"rate": Parameter(0, 1), "alpha": Parameter(0, 1)}
BROADCASTS = True


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """Someone who attends (α) and recalls an option chooses it, and otherwise guesses."""
    rate, alpha = (np.asarray(parameters[name])[..., None] for name in ("rate", "alpha"))
    shape, only = (*rate.shape[:-1], task.n_options), np.eye(task.n_options)
    ties, recall = np.zeros((task.n_items, *shape)), np.empty((task.n_trials, *shape))
    for trial, (item, shown) in enumerate(zip(task.items, task.feedback, strict=True)):
        recall[trial] = own = ties[item]
        if shown >= 0:
            own += rate * (only[shown] - own)
    recall *= alpha
    return recall + np.maximum(1 - recall.sum(-1, keepdims=True), 0) / task.n_options
