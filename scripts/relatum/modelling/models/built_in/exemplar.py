"""Remembered pairs fade. Each votes by its likeness to the item, and a vote spreads to nearby
options."""

import numpy as np

from relatum.modelling.interface import Parameter, Task

# The lowest `decay` and `background` stand for none at all, which a log range cannot reach.
PARAMETERS = {
    "decay": Parameter(0.001, 1, log=True, limits=(0, 0.001)),  # of a pair's strength, each trial
    "sensitivity": Parameter(0.5, 50, log=True),  # to the distance between items
    "spread": Parameter(0.02, 2, log=True),  # the distance at which a vote falls to 1/e
    "background": Parameter(0.01, 10, log=True, limits=(0, 0.01)),  # the votes that guessing has
}
BROADCASTS = True


def _apart(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, None] - others, axis=2)


def _features(task: Task) -> np.ndarray:
    """Items with no features are all equally unlike."""
    return task.features if task.features.size else np.eye(task.n_items)


def _falling(rate: float, distances: np.ndarray) -> np.ndarray:
    return np.exp(-np.multiply.outer(rate, distances))


def _choice(
    strengths: np.ndarray, task: Task, options: np.ndarray, parameters: dict[str, float]
) -> np.ndarray:
    """From the summed strength of the pairs that hold each learnt option, by row."""
    nearness = _falling(1 / parameters["spread"], _apart(task.options, options))
    shares = nearness / np.maximum(nearness.sum(-1, keepdims=True), 1e-300)
    guesses = np.asarray(parameters["background"])[..., None] / len(options)
    votes = np.vecmat(strengths, shares) + guesses
    return votes / votes.sum(-1, keepdims=True)


def _learn(task: Task, parameters: dict[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's strength by option, and the pairs by item and option after the last."""
    likeness = _falling(parameters["sensitivity"], _apart(_features(task), _features(task)))
    kept = _falling(parameters["decay"], np.ones((1, 1)))
    pairs = np.zeros((*likeness.shape[:-1], task.n_options))
    strengths = np.empty((task.n_trials, *likeness.shape[:-2], task.n_options))
    for trial, (item, shown) in enumerate(zip(task.items, task.feedback, strict=True)):
        strengths[trial] = np.vecmat(likeness[..., item, :], pairs)
        pairs *= kept
        if shown >= 0:
            pairs[..., item, shown] += 1
    return strengths, pairs


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """The probability of each option on each trial."""
    return _choice(_learn(task, parameters)[0], task, task.options, parameters)


def generalise(
    task: Task,
    parameters: dict[str, float],
    rng: np.random.Generator,
    features: np.ndarray,
    options: np.ndarray,
) -> np.ndarray:
    """The probability of each new option for a new item, after all learning."""
    likeness = _falling(parameters["sensitivity"], _apart(features[None], task.features)[0])
    return _choice(likeness @ _learn(task, parameters)[1], task, options, parameters)
