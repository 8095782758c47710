"""Any model's learners at many parameter values, by the quickest way that it has."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from relatum.modelling.interface import Task
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import Values
from relatum.modelling.person import Person

NUMBERS = 2_000_000  # in the largest array of a batch
UNITS = 100  # that a learner is taken to have at least, in sizing a batch
# A learner's probabilities for a new item: from its number, the item's features and the options.
Generalise = Callable[[int, np.ndarray, np.ndarray], np.ndarray]


class Runs(NamedTuple):
    """What a batch of learners predicted, and how each would go on."""

    probabilities: np.ndarray  # by learner, trial and option; NaN where a learner failed
    generalise: Generalise


def runs(model: Model, person: Person, draws: list[Values], rng: Generator) -> Iterator[Runs]:
    """One learner for each draw, in batches that fit in memory."""
    for some in _split(draws, person.task):
        if model.steps:
            yield _in_steps(model, person, some, rng)
            continue
        found = [_batch(model, it, some, rng) for it in model.episodes(person.task)]
        probabilities = np.concatenate([it.probabilities for it in found], axis=1)
        probabilities[~np.isfinite(probabilities).all((1, 2))] = np.nan
        yield Runs(person.among_offered(probabilities), found[-1].generalise)


def runs_in_turn(
    model: Model, person: Person, draws: list[Values], rng: Generator
) -> Iterator[np.ndarray]:
    """What a network's `predict` gives at each draw in turn, from the same random numbers."""
    predict, episodes = import_module(model.batches).predict_in_turn, model.episodes(person.task)
    for some in _split(draws, person.task):
        yield from predict(model.name, episodes, some, rng, **model.options)


def at_once(model: Model) -> int:
    """How many of a model's learners take about the time of one."""
    return import_module(model.batches).at_once(**model.options) if model.batches else 1


def _split(draws: list[Values], task: Task) -> list[list[Values]]:
    widths = task.n_options + task.features.shape[1]
    each = max(task.n_trials * widths, max(UNITS, task.n_items) * (widths + task.n_items))
    size = 16 * max(NUMBERS // each // 16, 1)
    return [draws[first : first + size] for first in range(0, len(draws), size)]


def skip_seeds(rng: Generator, learners: int) -> None:
    """Draw the seeds that a step model's learners have no use for, so that a model's results are
    the same whether it is written in steps or with `predict`."""
    rng.integers(2**63, size=learners)


def _in_steps(model: Model, person: Person, draws: list[Values], rng: Generator) -> Runs:
    steps = model.steps
    assert steps
    arrays = {name: np.array([each[name] for each in draws]) for name in model.parameters}
    return Runs(
        steps.run(steps.trials(person), arrays, len(draws), keep=True).probabilities,
        lambda learner, *new: model.generalise(person.task, draws[learner], rng, *new),
    )


def _batch(model: Model, task: Task, draws: list[Values], rng: Generator) -> Runs:
    if model.batches:
        return import_module(model.batches).run(model.name, task, draws, rng, **model.options)
    seeds = rng.integers(2**63, size=len(draws))
    pairs = zip(draws, map(default_rng, seeds), strict=True)
    probabilities = np.array([model.predict(task, *pair) for pair in pairs])

    def generalise(learner: int, features: np.ndarray, options: np.ndarray) -> np.ndarray:
        same = default_rng(seeds[learner])
        return model.generalise(task, draws[learner], same, features, options)

    return Runs(probabilities, generalise)
