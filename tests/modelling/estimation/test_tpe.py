"""The search for a model with noise, against hyperopt's own."""

import math
from functools import partial

import hyperopt
import pytest
from numpy.random import default_rng

from relatum.alignment.networks.aligner import PARAMETERS
from relatum.modelling.estimation.tpe import minimise
from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges

OWN = {"y": Parameter(0, 2, step=0.75), "fixed": Parameter(3, 3), "x": Parameter(0.1, 20, log=True)}


def noisy_loss(parameters, seed):
    """It fails on a part of the first range, and its losses can tie."""
    rng = default_rng(seed)

    def loss(values):
        places = [
            ranges.offset_of(it, values[key]) / (ranges.span(it) or 1)
            for key, it in parameters.items()
        ]
        exact = sum((place - 0.4) ** 2 for place in places) + rng.normal(0, 0.05)
        return math.inf if places[0] < 0.1 else round(exact, 2)

    return loss


def by_hyperopt(loss, parameters, evaluations, rng):
    history = []

    def objective(offsets):
        values = {key: ranges.value_at(it, offsets.get(key, 0)) for key, it in parameters.items()}
        history.append((value := loss(values), values))
        return {"status": "ok", "loss": value} if math.isfinite(value) else {"status": "fail"}

    space = {
        name: hyperopt.hp.quniform(name, 0, ranges.span(each), each.step)
        if each.step
        else hyperopt.hp.uniform(name, 0, ranges.span(each))
        for name, each in parameters.items()
        if each.low < each.high
    }
    hyperopt.fmin(
        objective, space, hyperopt.tpe.suggest, evaluations, rstate=rng, show_progressbar=False
    )
    return history


@pytest.mark.parametrize(("parameters", "evaluations"), [(PARAMETERS, 150), (OWN, 70)])
def test_it_proposes_what_hyperopt_does_however_far_it_looks_ahead(parameters, evaluations):
    expected = by_hyperopt(noisy_loss(parameters, 1), parameters, evaluations, default_rng(2))
    assert any(math.isinf(loss) for loss, _ in expected)
    for ahead in (1, 30):
        losses = partial(map, noisy_loss(parameters, 1))
        assert minimise(losses, parameters, evaluations, default_rng(2), ahead) == expected


def test_with_nothing_free_there_is_one_evaluation():
    fixed = {"x": Parameter(3, 3)}
    assert minimise(lambda _: [0.5], fixed, 150, default_rng(0)) == [(0.5, {"x": 3})]
