"""The best fit: that of the paper's TPE search or of an optimiser, which is evaluated afresh."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from relatum.alignment.data.person import Person
from relatum.alignment.estimation import tpe
from relatum.alignment.estimation.likelihood import Likelihood, Run
from relatum.alignment.estimation.records import Fit
from relatum.alignment.models import ranges
from relatum.alignment.models.model import Model
from relatum.alignment.models.peeking import refuse_peeking
from relatum.alignment.models.spec import Values
from relatum.core.seeds import stream


def fit(model: Model, person: Person, seed: int, evaluations: int, fresh_evaluations: int) -> Fit:
    likelihood = Likelihood(model, person)
    proposals, weights, fresh_weights = (
        stream(seed, purpose, person.participant, model.name)
        for purpose in ("search", "weights", "fresh weights")
    )
    history = _search(likelihood, evaluations, proposals, weights)
    nll, best = min(history, key=lambda each: each[0])
    failures = sum(math.isinf(loss) for loss, _ in history)
    found = Fit(
        person.participant, model.name, model.k, len(likelihood.choices), failures, person.truth
    )
    if math.isinf(nll):
        return found
    refuse_peeking(model, person.task, best)
    edges = [name for name, each in model.parameters.items() if ranges.at_edge(each, best[name])]
    found = replace(found, status="ok", nll=nll, parameters=best, at_edge=" ".join(edges))
    again = [likelihood.best_of_starts(best, fresh_weights) for _ in range(fresh_evaluations)]
    return _with_fresh(found, [run for run in again if math.isfinite(run.nll)], person)


def _search(
    likelihood: Likelihood, evaluations: int, proposals: Generator, weights: Generator
) -> list[tuple[float, Values]]:
    def loss(values: Values) -> float:
        return likelihood.best_of_starts(values, weights).nll

    model = likelihood.model
    if not model.deterministic:
        return tpe.minimise(loss, model.parameters, evaluations, proposals)
    from relatum.alignment.estimation import optimiser  # other fits are spared its imports

    some = {name: ranges.draw(each, proposals) for name, each in model.parameters.items()}
    if not math.isclose(loss(some), loss(some), rel_tol=1e-9):
        raise model.fault("says that it is DETERMINISTIC, but predicts differently each time")
    return optimiser.minimise(loss, model.parameters, proposals)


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
