"""A network that learns each item's option by rote, and knows nothing of where options lie."""

import numpy as np

from relatum.alignment.networks import learners
from relatum.modelling.interface import Task

BATCHES = learners.BATCHES
PARAMETERS = learners.PARAMETERS
STARTS = 3


def predict(
    task: Task, parameters: dict[str, float], rng: np.random.Generator, **engine: str
) -> np.ndarray:
    """The probability of each option on each trial."""
    networks = learners.initial_networks("classifier", task, rng)
    return learners.learn("classifier", task, parameters, networks, **engine)[0]
