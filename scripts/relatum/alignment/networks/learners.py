"""What the three network learners share, whichever engine trains them."""

from importlib import import_module
from typing import NamedTuple

import numpy as np

from relatum.modelling.interface import Parameter, Task

HIDDEN = 100
STEPS = 30  # of SGD, on each trial
FLOOR = 1e-30  # under every probability
MIXTURE_SD = 0.1
BATCHES = f"{__package__}.batches"  # the module that runs many learners at once

PARAMETERS = {
    "learning_rate": Parameter(1e-3, 10**-0.5, step=0.3, log=True),
    "temperature": Parameter(0.2, 1.5, step=0.1),
    "alpha": Parameter(0, 1),
}


class Network(NamedTuple):
    """The weights of one hidden layer and an output layer: float32, in torch's layout."""

    hidden_weight: np.ndarray
    hidden_bias: np.ndarray
    output_weight: np.ndarray
    output_bias: np.ndarray


class Learning(NamedTuple):
    """The numbers in a learner's loss."""

    rate: float
    temperature: float
    alpha_in_loss: float
    lambda_cycle: float
    lambda_distribution: float
    authors_distribution: bool


class Batch(NamedTuple):
    """Many learners of one task. Every array has the learner as its first axis."""

    networks: list[Network]
    learning: np.ndarray  # the numbers of `Learning`
    authors_distribution: bool
    items: np.ndarray  # by trial, as is the feedback
    feedback: np.ndarray


def initial_network(inputs: int, outputs: int, rng: np.random.Generator, *count: int) -> Network:
    """Random weights. With a count, as many along a first axis."""
    arrays = []
    for fan_in, fan_out in ((inputs, HIDDEN), (HIDDEN, outputs)):
        xavier = np.sqrt(6 / (fan_in + fan_out))
        arrays.append(rng.uniform(-xavier, xavier, (*count, fan_out, fan_in)))
        arrays.append(rng.uniform(-(fan_in**-0.5), fan_in**-0.5, (*count, fan_out)))
    return Network(*(array.astype(np.float32) for array in arrays))


def initial_networks(kind: str, task: Task, rng: np.random.Generator, *count: int) -> list[Network]:
    """F, and for the aligner G."""
    features, axes = task.features.shape[1], task.options.shape[1]
    f = initial_network(features, task.n_options if kind == "classifier" else axes, rng, *count)
    return [f, initial_network(axes, features, rng, *count)] if kind == "aligner" else [f]


def with_rehearsals(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> Task:
    """Each trial, and then any `rehearsals`, drawn from the earlier trials that had feedback."""
    if not (count := round(parameters.get("rehearsals", 0))):
        return task
    taught = np.flatnonzero(task.feedback >= 0)
    earlier = taught.searchsorted(np.arange(task.n_trials))[:, None]
    drawn = np.append(taught, 0)[(rng.random((task.n_trials, count)) * earlier).astype(int)]
    items = np.c_[task.items, task.items[drawn]].ravel()
    feedback = np.c_[task.feedback, np.where(earlier > 0, task.feedback[drawn], -1)].ravel()
    return Task(task.features, task.options, task.answers, items, items < 0, feedback)


def learning_of(kind: str, parameters: dict[str, float], variant: str) -> tuple[Learning, float]:
    """A learner's loss, and the α of its choices."""
    authors = variant == "authors_code"
    alpha = 1.0 if authors and kind == "classifier" else float(parameters["alpha"])
    learning = Learning(
        rate=float(parameters["learning_rate"]),
        temperature=float(parameters["temperature"]),
        alpha_in_loss=alpha if authors else 1.0,
        lambda_cycle=float(parameters.get("lambda_cycle", 0)),
        lambda_distribution=float(parameters.get("lambda_distribution", 0)),
        authors_distribution=authors,
    )
    return learning, alpha


def learn(
    kind: str,
    task: Task,
    parameters: dict[str, float],
    networks: list[Network],
    engine: str = "compiled",
    device: str = "cpu",
    variant: str = "paper",
) -> tuple[np.ndarray, Network]:
    """The probability of each choice on each trial, and F after the last."""
    learning, alpha = learning_of(kind, parameters, variant)
    # By name, so that an edit to one engine is no part of the other's code digest.
    train = import_module(f"{__package__}.{engine}_engine").train
    probabilities, f = train(kind, task, networks, learning, device)
    return with_guessing(probabilities, alpha), f


def with_guessing(probabilities: np.ndarray, alpha: float | np.ndarray) -> np.ndarray:
    """The probabilities of someone who attends on a share α of trials, and otherwise guesses."""
    return alpha * np.maximum(probabilities, FLOOR) + (1 - alpha) / probabilities.shape[-1]


def choose_location(
    f: Network, features: np.ndarray, options: np.ndarray, parameters: dict[str, float]
) -> np.ndarray:
    """The choice rule of regression and aligner, for a new item among new options."""
    hidden = np.maximum(f.hidden_weight @ features + f.hidden_bias, 0)
    place = (1 + np.tanh((f.output_weight @ hidden + f.output_bias) / 2)) / 2  # the sigmoid
    distances = np.linalg.norm(options - place, axis=1)
    odds = np.exp((distances.min() - distances) / parameters["temperature"])
    return with_guessing(odds / odds.sum(), parameters["alpha"])
