"""The best fit: by an optimiser, or by a TPE search for a model that has noise."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.modelling.estimation.batches import FitBatch, complete, is_persons
from relatum.modelling.estimation.likelihood import Likelihood, Run
from relatum.modelling.estimation.records import FITS, Fit, Fitting
from relatum.modelling.models import ranges
from relatum.modelling.models.leakage_check import refuse_peeking
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import at_once
from relatum.modelling.models.spec import Values
from relatum.modelling.person import NO_ANSWER, PEOPLE, Person


def fit(model: Model, person: Person, seed: int, evaluations: int, fresh_evaluations: int) -> Fit:
    """The maximum-likelihood fit of a model to one person."""
    likelihood = Likelihood(model, person)

    def streams(purpose: str) -> Generator:
        return stream(seed, purpose, person.participant, model.name)

    history, is_settled = _search(likelihood, evaluations, streams)
    nll, best = min(history, key=lambda each: each[0])
    failures = sum(math.isinf(loss) for loss, _ in history)
    found = Fit(
        person.participant, model.name, model.k, len(likelihood.choices), failures, person.truth
    )
    if math.isinf(nll):
        return replace(found, at_bound="")
    refuse_peeking(model, person.task, best)
    at_edge, at_bound = (
        " ".join(name for name, each in model.parameters.items() if is_at(each, best[name]))
        for is_at in (ranges.at_edge, ranges.at_bound)
    )
    found = replace(found, nll=nll, parameters=best, at_edge=at_edge, at_bound=at_bound)
    found = replace(found, status="ok" if is_settled else "unsettled")
    new_starts = streams("fresh weights")  # part of the seed, so it keeps this name
    count = min(fresh_evaluations, 2) if model.steps else fresh_evaluations  # which has no noise
    again = likelihood.best_of_starts([best] * count, new_starts)
    return _with_fresh(found, [run for run in again if math.isfinite(run.nll)], person)


class _NoisyError(Exception):
    """The model has turned out to have noise, so no search of it can settle."""


def _search(
    likelihood: Likelihood, evaluations: int, streams: Callable[[str], Generator]
) -> tuple[list[tuple[float, Values]], bool]:
    """Every loss that was met with its values, and whether the search came to its proper end."""
    model = likelihood.model
    if steps := model.steps:
        from relatum.modelling.estimation import multistart  # other fits are spared its imports

        trials, rng = steps.trials(likelihood.person), streams("search")
        best, is_settled = multistart.minimise(
            lambda draws, count: -steps.run(trials, draws, count).logs[:, 0], steps.parameters, rng
        )
        return [(likelihood.run(best, rng).nll, best)], is_settled
    if not model.batches:  # as networks have, whose weights are always random
        with suppress(_NoisyError):
            return _until_settled(likelihood, streams("search"), streams("weights"))
    from relatum.modelling.estimation import tpe  # other fits are spared its imports

    weights, ahead = streams("weights"), max(at_once(model) // model.starts, 1)

    def losses(draws: list[Values]) -> Iterator[float]:
        return (run.nll for run in likelihood.best_of_starts(draws, weights))

    return tpe.minimise(losses, model.parameters, evaluations, streams("search"), ahead), True


def _until_settled(
    likelihood: Likelihood, proposals: Generator, weights: Generator
) -> tuple[list[tuple[float, Values]], bool]:
    """A model may draw only at some values, so every evaluation is watched."""
    model, untouched = likelihood.model, _state(weights)

    def loss(values: Values) -> float:
        nll = likelihood.run(values, weights).nll
        if _state(weights) != untouched and not model.says_deterministic:
            raise _NoisyError
        return nll

    some = {name: ranges.draw(each, proposals) for name, each in model.parameters.items()}
    if not math.isclose(first := loss(some), loss(some), rel_tol=1e-9):  # noise from elsewhere
        if model.says_deterministic:
            raise model.fault("says that it is DETERMINISTIC, but predicts differently each time")
        raise _NoisyError
    if not model.k:
        return [(first, some)], True
    from relatum.modelling.estimation import optimiser  # other fits are spared its imports

    return optimiser.minimise(loss, model.parameters, proposals)


def _state(rng: Generator) -> object:
    """It changes with a draw, and with `spawn`."""
    return rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)


def _with_fresh(found: Fit, runs: list[Run], person: Person) -> Fit:
    if len(runs) < 2:
        return found
    losses = np.array([run.nll for run in runs])
    return replace(
        found,
        fresh_nll=losses.mean(),
        fresh_nll_se=(losses - losses[0]).std(ddof=1) / np.sqrt(len(losses)),
        predictions=person.performance(np.mean([run.probabilities for run in runs], axis=0)),
    )


def fit_or_failure(model: Model, person: Person, settings: Fitting) -> Fit:
    """The fit, or the record of a step model's error on this person."""
    try:
        return fit(model, person, settings.seed, settings.evaluations, settings.fresh_evaluations)
    except InputError as error:
        if not is_persons(error, model):
            raise
        answered = sum(each != NO_ANSWER for each in person.choices)
        failed = Fit(person.participant, model.name, model.k, answered, 0, person.truth)
        return replace(failed, at_bound="", error=str(error))


def fit_file(model: Model, settings: Fitting, inputs: list[Path], output: Path) -> None:
    """Fit everyone in a file of people, and store the fits."""
    fits = [fit_or_failure(model, person, settings) for person in PEOPLE.read(inputs[0])]
    model.store(FITS, output, fits)


def main(job: Job, settings: Fitting) -> None:
    """Fit one model to the people in one file: one participant, or a few simulated for recovery."""
    fit_file(Model(settings.model), settings, job.inputs, job.outputs[0])


def fit_batch(job: Job, batch: FitBatch) -> None:
    """Fit one model to a batch of a cohort's people."""
    complete(job, batch.stems, partial(fit_file, Model(batch.settings.model), batch.settings))
