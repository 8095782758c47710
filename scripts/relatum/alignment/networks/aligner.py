"""Regression in both directions, with losses that align the two systems as wholes."""

import numpy as np

from relatum.alignment.networks import learners
from relatum.modelling.interface import Parameter, Task

BATCHES = learners.BATCHES
PARAMETERS = learners.PARAMETERS | {
    "lambda_cycle": Parameter(0.6, 2),
    "lambda_distribution": Parameter(0.001, 0.01),
}


def predict(
    task: Task, parameters: dict[str, float], rng: np.random.Generator, **engine: str
) -> np.ndarray:
    """The probability of each option on each trial."""
    networks = learners.initial_networks("aligner", task, rng)
    return learners.learn("aligner", task, parameters, networks, **engine)[0]


def generalise(
    task: Task,
    parameters: dict[str, float],
    rng: np.random.Generator,
    features: np.ndarray,
    options: np.ndarray,
    **engine: str,
) -> np.ndarray:
    """The probability of each new option for a new item, after all learning."""
    networks = learners.initial_networks("aligner", task, rng)
    _, f = learners.learn("aligner", task, parameters, networks, **engine)
    return learners.choose_location(f, features, options, parameters)
