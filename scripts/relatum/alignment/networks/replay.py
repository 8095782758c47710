"""The regression network, which after each trial also rehearses some of the earlier ones."""

import numpy as np

from relatum.alignment.networks import learners
from relatum.modelling.interface import Parameter, Task

BATCHES = learners.BATCHES
PARAMETERS = learners.PARAMETERS | {"rehearsals": Parameter(1, 5, step=1)}


def _learn(
    task: Task, parameters: dict[str, float], rng: np.random.Generator, engine: dict[str, str]
) -> tuple[np.ndarray, learners.Network]:
    networks = learners.initial_networks("regression", task, rng)
    longer = learners.with_rehearsals(task, parameters, rng)
    probabilities, f = learners.learn("regression", longer, parameters, networks, **engine)
    return probabilities[:: longer.n_trials // task.n_trials], f


def predict(
    task: Task, parameters: dict[str, float], rng: np.random.Generator, **engine: str
) -> np.ndarray:
    """The probability of each option on each trial."""
    return _learn(task, parameters, rng, engine)[0]


def generalise(
    task: Task,
    parameters: dict[str, float],
    rng: np.random.Generator,
    features: np.ndarray,
    options: np.ndarray,
    **engine: str,
) -> np.ndarray:
    """The probability of each new option for a new item, after all learning."""
    _, f = _learn(task, parameters, rng, engine)
    return learners.choose_location(f, features, options, parameters)
