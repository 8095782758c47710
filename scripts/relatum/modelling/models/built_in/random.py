"""Guessing."""

import numpy as np

from relatum.modelling.interface import Parameter, Task

PARAMETERS: dict[str, Parameter] = {}


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """The probability of each option on each trial."""
    return np.full((task.n_trials, task.n_options), 1 / task.n_options)
