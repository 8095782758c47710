"""Many learners of a network model at once, whichever engine trains them."""

from collections.abc import Iterator
from importlib import import_module

import numpy as np

from relatum.alignment.networks import learners
from relatum.alignment.networks.learners import Batch, Network, initial_networks, with_rehearsals
from relatum.modelling.interface import Task
from relatum.modelling.models.runs import Runs
from relatum.modelling.models.spec import Values

KINDS = {"replay": "regression"}  # any other model's network has the model's name


def at_once(engine: str = "compiled", **_: str) -> int:
    """How many learners an engine trains in about the time of one."""
    return import_module(f"{__package__}.{engine}_engine").AT_ONCE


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
    model: str, task: Task, draws: list[Values], rng: np.random.Generator, **engine: str
) -> tuple[np.ndarray, Network]:
    """By learner: the probability of each choice on each trial, and F after the last."""
    kind = KINDS.get(model, model)
    networks = initial_networks(kind, task, rng, len(draws))
    rehearsed = [with_rehearsals(task, values, rng) for values in draws]
    return _train(kind, task, draws, networks, rehearsed, **engine)


def predict_in_turn(
    model: str, episodes: list[Task], draws: list[Values], rng: np.random.Generator, **engine: str
) -> Iterator[np.ndarray]:
    """What the model's `predict` gives at one draw after another. The learners train together,
    but `rng` is always left as if only those that have been taken so far had run."""
    kind, starts, states, found = KINDS.get(model, model), [], [], []
    for values in draws:
        starts.append(
            [(initial_networks(kind, it, rng), with_rehearsals(it, values, rng)) for it in episodes]
        )
        states.append(rng.bit_generator.state)
    for task, *own in zip(episodes, *starts, strict=True):
        by_network = zip(*(networks for networks, _ in own), strict=True)
        stacked = [Network(*map(np.array, zip(*each, strict=True))) for each in by_network]
        found.append(_train(kind, task, draws, stacked, [it for _, it in own], **engine)[0])
    for probabilities, state in zip(np.concatenate(found, axis=1), states, strict=True):
        rng.bit_generator.state = state
        yield probabilities


def _train(
    kind: str,
    task: Task,
    draws: list[Values],
    networks: list[Network],
    rehearsed: list[Task],
    engine: str = "compiled",
    device: str = "cpu",
    variant: str = "paper",
) -> tuple[np.ndarray, Network]:
    rules, alphas = zip(*(learners.learning_of(kind, it, variant) for it in draws), strict=True)
    items, feedback = _trials(task, rehearsed)
    numbers = np.array([each[:-1] for each in rules])
    batch = Batch(networks, numbers, rules[0].authors_distribution, items, feedback)
    train_batch = import_module(f"{__package__}.{engine}_engine").train_batch
    probabilities, f = train_batch(kind, task, batch, device)
    shown = probabilities[:, :: items.shape[1] // task.n_trials]
    return learners.with_guessing(shown, np.array(alphas)[:, None, None]), f


def _trials(task: Task, rehearsed: list[Task]) -> np.ndarray:
    """Items and feedback. Those who rehearse less than others wait, with no feedback."""
    longest = max(each.n_trials for each in rehearsed) // task.n_trials
    trials = np.full((2, len(rehearsed), task.n_trials, longest), -1, np.int32)
    trials[0], trials[1, :, :, 0] = task.items[:, None], task.feedback
    for learner, own in enumerate(rehearsed):
        if own is not task:
            given = np.reshape([own.items, own.feedback], (2, task.n_trials, -1))
            trials[:, learner, :, : given.shape[2]] = given
    return trials.reshape(2, len(rehearsed), -1)
