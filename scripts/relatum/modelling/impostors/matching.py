"""Simulated people who follow a rival model, and are as accurate as a cohort in every block.

Their parameters come from the distribution that is closest to the rival's prior among those with
that accuracy: draws from the prior, tilted exponentially (the method of maximum entropy).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator, default_rng
from scipy import optimize

from relatum.core.digests import digest
from relatum.core.job import Job, edited_during_run
from relatum.core.records import to_json
from relatum.core.seeds import stream
from relatum.modelling.estimation.scores import BlockScores
from relatum.modelling.impostors.records import CONDITIONS, Condition, ImpostorSettings
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs, skip_seeds
from relatum.modelling.models.simulate_choices import simulate_choices
from relatum.modelling.models.spec import Ranges, Values
from relatum.modelling.person import NO_ANSWER, PEOPLE, Person, Truth
from relatum.modelling.simulation.people import simulate_at, simulated_id
from relatum.modelling.steps.model import StepModel
from relatum.stats.importance import log_sum_exp, normalised, resample

DRAWS, ACTED_DRAWS = 1024, 256  # the second for a model that must be run on its own choices
AT_ONCE, ALIKE = 128, 16  # learners of a step model: in a batch, and if it has nothing to match
REPEATS = 8  # of a compiled model's draw, or the tilt would favour lucky runs
TEMPLATES = 4  # that each draw is tried on
SLACK = 1e-4  # a ridge on the tilt, which keeps it finite where the rival cannot match


def impostors(model: Model, conditions: list[Condition], given: Ranges, seed: int) -> list[Person]:
    """A rival's people for every condition, with parameters within the `given` ranges."""
    people: list[Person] = []
    for condition in conditions:
        rng = stream(seed, "impostors", condition.name, model.name)
        drawn = _matched(model, condition, given, rng)
        for template, values in zip(condition.templates, drawn, strict=True):
            named = replace(template, participant=simulated_id(len(people)))
            person = simulate_at(model, named, values, rng, seed)
            people.append(replace(person, truth=Truth(model.name, values, condition.name)))
    return people


def _matched(model: Model, condition: Condition, given: Ranges, rng: Generator) -> list[Values]:
    parameters, templates = model.within(given), condition.templates[:TEMPLATES]
    free = sum(map(ranges.is_free, parameters.values()))
    draws = ranges.values_at(parameters, rng.random((DRAWS, free)))
    if not model.steps:
        model.predict_watched(templates[0].task, draws[0], rng)
    draws = draws[:ACTED_DRAWS] if model.reads_choices else draws
    found = np.array([_moments(model, each, condition.blocks, draws, rng) for each in templates])
    target = [*condition.accuracy, *filter(None, [condition.mean_square])]
    has = ~np.isnan(found).all(1, keepdims=True)  # a template may lack a block
    with np.errstate(invalid="ignore"):
        gaps = (np.where(has, found, 0).sum(0) / has.sum(0))[:, : len(target)] - target
    gaps = gaps[:, has.any((0, 1))[: len(target)]]
    usable = np.flatnonzero(np.isfinite(gaps).all(1) & bool(gaps.size))
    if not len(usable):
        raise model.fault("gave NaN wherever it was tried, so it can make no impostors")
    chosen = resample(tilted(gaps[usable]), len(condition.templates), rng)
    return [draws[each] for each in usable[rng.permutation(chosen)]]


def _moments(
    model: Model, template: Person, blocks: list[int], draws: list[Values], rng: Generator
) -> np.ndarray:
    """By draw: the expected accuracy in each block, and the expected square of their mean."""
    answering = replace(template, choices=np.where(template.is_choice, 0, NO_ANSWER).tolist())
    scores, same = BlockScores(answering), partial(default_rng, rng.integers(2**63))
    if model.steps:
        skip_seeds(rng, len(draws))
        repeats = REPEATS if getattr(model.module, "COMPILE", True) else 1
        batches = _in_steps(
            model.steps, template, draws * repeats if model.k else draws[:ALIKE], same()
        )
    elif model.reads_choices:
        batches = (simulate_choices(model, template, it, rng, same)[1][None] for it in draws)
    else:
        batches = (each.probabilities for each in runs(model, template, draws, rng))
    mean, variance = np.vstack([scores.moments(each) for each in batches])[:, :, 0].swapaxes(0, 1)
    found = np.full((len(mean), len(blocks) + 1), np.nan)
    found[:, np.flatnonzero(np.isin(blocks, scores.blocks))] = mean[
        :, np.isin(scores.blocks, blocks)
    ]
    found[:, -1] = mean.mean(1) ** 2 + variance.mean(1) / len(scores.blocks)
    if len(found) < len(draws):
        return np.tile(found.mean(0), (len(draws), 1))
    return found.reshape(-1, len(draws), found.shape[1]).mean(0)


def _in_steps(
    steps: StepModel, template: Person, draws: list[Values], rng: Generator
) -> Iterator[np.ndarray]:
    """The probabilities of a step model's learners, who make their own choices."""
    for first in range(0, len(draws), AT_ONCE):
        own = draws[first : first + AT_ONCE]
        arrays = {name: np.array([each[name] for each in own]) for name in steps.parameters}
        uniforms = rng.random((len(own), len(template.items)))
        payoffs = template.draw_payoffs(rng, len(own)) if template.outcomes else None
        ran = steps.run(steps.trials(template), arrays, len(own), True, 0, uniforms, payoffs)
        yield ran.probabilities


def tilted(gaps: np.ndarray) -> np.ndarray:
    """The most even weights of the rows that bring every column's mean to 0, or near it."""

    def dual(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        value = float(log_sum_exp(gaps @ tilt)) + SLACK / 2 * tilt @ tilt
        return value, normalised(gaps @ tilt) @ gaps + SLACK * tilt

    return normalised(gaps @ optimize.minimize(dual, np.zeros(gaps.shape[1]), jac=True).x)


def main(job: Job, settings: ImpostorSettings) -> None:
    """Simulate one rival's people, as accurate as those of a data set."""
    model, conditions = Model(settings.model), CONDITIONS.read(job.inputs[0])
    if digest(to_json(conditions)) != settings.conditions:
        raise edited_during_run("The data set")
    people = impostors(model, conditions, settings.ranges, settings.seed)
    model.store(PEOPLE, job.outputs[0], people)
