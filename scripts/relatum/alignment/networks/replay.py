"""The regression network, which after each trial also rehearses some of the earlier ones."""

import numpy as np

from relatum.alignment.networks import learners
from relatum.modelling.interface import Parameter, Task

BATCHES = learners.BATCHES
PARAMETERS = learners.PARAMETERS | {"rehearsals": Parameter(1, 5, step=1)}


def with_rehearsals(task: Task, count: int, rng: np.random.Generator) -> Task:
    """Each trial, and then `count` drawn from those before it that had feedback."""
    taught = np.flatnonzero(task.feedback >= 0)
    earlier = taught.searchsorted(np.arange(task.n_trials))[:, None]
    drawn = np.append(taught, 0)[(rng.random((task.n_trials, count)) * earlier).astype(int)]
    items = np.c_[task.items, task.items[drawn]].ravel()
    feedback = np.c_[task.feedback, np.where(earlier > 0, task.feedback[drawn], -1)].ravel()
    return Task(task.features, task.options, task.answers, items, items < 0, feedback)


def _learn(
    task: Task, parameters: dict[str, float], rng: np.random.Generator, engine: dict[str, str]
) -> tuple[np.ndarray, learners.Network]:
    networks, count = (
        learners.initial_networks("regression", task, rng),
        round(parameters["rehearsals"]),
    )
    longer = with_rehearsals(task, count, rng)
    probabilities, f = learners.learn("regression", longer, parameters, networks, **engine)
    return probabilities[:: count + 1], f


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
