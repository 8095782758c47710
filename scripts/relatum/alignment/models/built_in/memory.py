"""A baseline with no network: each feedback strengthens one item's tie to its location."""

import numpy as np

from relatum.alignment.interface import Parameter, Task

PARAMETERS = {"rate": Parameter(0, 1), "alpha": Parameter(0, 1)}


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """Someone who attends (α) and recalls the location chooses it, and otherwise guesses."""
    strength = np.zeros(task.n_items)
    recall = np.empty(task.n_trials)
    for trial, item in enumerate(task.items):
        recall[trial] = parameters["alpha"] * strength[item]
        strength[item] += parameters["rate"] * (1 - strength[item])
    right = np.eye(task.n_options)[task.answers[task.items]]
    return recall[:, None] * right + (1 - recall[:, None]) / task.n_options
