"""A batch of the network models' learners, whichever engine trains it."""

from importlib import import_module
from typing import NamedTuple

import numpy as np

from relatum.alignment.networks import learners
from relatum.alignment.networks.learners import Network
from relatum.alignment.networks.replay import with_rehearsals
from relatum.modelling.interface import Task
from relatum.modelling.models.runs import Runs
from relatum.modelling.models.spec import Values


class Batch(NamedTuple):
    """Every array has the learner as its first axis."""

    networks: list[Network]
    learning: np.ndarray  # the numbers of `Learning`
    authors_distribution: bool
    items: np.ndarray  # by trial, as is the feedback
    feedback: np.ndarray


def run(
    model: str, task: Task, draws: list[Values], rng: np.random.Generator, **engine: str
) -> Runs:
    """A learner for each draw. The classifier can only guess where a new item belongs."""
    probabilities, f = learn(model, task, draws, rng, **engine)

    def generalise(learner: int, features: np.ndarray, options: np.ndarray) -> np.ndarray:
        if model == "classifier":
            return np.full(len(options), 1 / len(options))
        own = Network(*(each[learner] for each in f))
        return learners.choose_location(own, features, options, draws[learner])

    return Runs(probabilities, generalise)


def learn(
    model: str,
    task: Task,
    draws: list[Values],
    rng: np.random.Generator,
    engine: str = "compiled",
    device: str = "cpu",
    variant: str = "paper",
) -> tuple[np.ndarray, Network]:
    """By learner: the probability of each choice on each trial, and F after the last."""
    kind = "regression" if model == "replay" else model
    networks = learners.initial_networks(kind, task, rng, len(draws))
    rules, alphas = zip(*(learners.learning_of(kind, it, variant) for it in draws), strict=True)
    items, feedback = _trials(task, [round(it.get("rehearsals", 0)) for it in draws], rng)
    numbers = np.array([each[:-1] for each in rules])
    batch = Batch(networks, numbers, rules[0].authors_distribution, items, feedback)
    probabilities, f = import_module(f"{__package__}.{engine}_engine").train(
        kind, task, batch, device
    )
    shown = probabilities[:, :: items.shape[1] // task.n_trials]
    return learners.with_guessing(shown, np.array(alphas)[:, None, None]), f


def _trials(task: Task, rehearsals: list[int], rng: np.random.Generator) -> np.ndarray:
    """Items and feedback. Those who rehearse less than others wait, with no feedback."""
    shape = (2, len(rehearsals), task.n_trials, max(rehearsals) + 1)
    trials = np.full(shape, -1, np.int32)
    trials[0], trials[1, :, :, 0] = task.items[:, None], task.feedback
    for learner in np.flatnonzero(rehearsals):
        own = with_rehearsals(task, count := rehearsals[learner], rng)
        trials[:, learner, :, : count + 1] = np.reshape(
            [own.items, own.feedback], (2, task.n_trials, -1)
        )
    return trials.reshape(2, len(rehearsals), -1)
