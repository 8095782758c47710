"""A network that maps an item's features to a location, and prefers the options near it."""

import numpy as np

from relatum.alignment.networks import learners
from relatum.modelling.interface import Task

BATCHES = learners.BATCHES
PARAMETERS = learners.PARAMETERS


def predict(
    task: Task, parameters: dict[str, float], rng: np.random.Generator, **engine: str
) -> np.ndarray:
    """The probability of each option on each trial."""
    networks = learners.initial_networks("regression", task, rng)
    return learners.learn("regression", task, parameters, networks, **engine)[0]


def generalise(
    task: Task,
    parameters: dict[str, float],
    rng: np.random.Generator,
    features: np.ndarray,
    options: np.ndarray,
    **engine: str,
) -> np.ndarray:
    """The probability of each new option for a new item, after all learning."""
    networks = learners.initial_networks("regression", task, rng)
    _, f = learners.learn("regression", task, parameters, networks, **engine)
    return learners.choose_location(f, features, options, parameters)
