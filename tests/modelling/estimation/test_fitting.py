"""Fitting a model to one person."""

import math

import numpy as np
import pytest

from relatum.alignment.interface import Parameter
from relatum.modelling.estimation import fit_table, optimiser
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.models import ranges

RIGHT = "np.eye(6)[task.answers[task.items]]"


def test_guessing_has_its_closed_form_likelihood(built_in, person):
    record = fit(built_in("random"), person(), 0, 150, 2)
    assert record.nll == record.fresh_nll == pytest.approx(30 * math.log(6))
    assert [block.accuracy for block in record.predictions] == pytest.approx([1 / 6] * 5)


def test_memory_is_fitted_as_well_as_by_a_fine_grid(built_in, person):
    someone, model = person(20, rate=0.1, alpha=0.8), built_in("memory")
    answered = np.flatnonzero(someone.is_choice)
    chosen = answered, np.array(someone.choices)[answered]
    best = min(
        -np.log(model.predict(someone.task, {"rate": rate, "alpha": alpha}, None)[chosen]).sum()
        for rate in np.linspace(0.02, 0.3, 25)
        for alpha in np.linspace(0.6, 0.99, 25)
    )
    assert best - 0.1 < fit(model, someone, 0, 1, 2).nll <= best


def test_a_networks_fit_repeats_exactly_and_is_evaluated_afresh(built_in, person):
    first, again, other = (fit(built_in("regression"), person(), seed, 5, 5) for seed in (0, 0, 1))
    assert first == again
    assert other.nll != first.nll != first.fresh_nll
    assert first.fresh_nll_se > 0


def test_nan_never_wins(person, own):
    record = fit(own("flat if parameters['x'] > 0.5 else flat * np.nan"), person(), 0, 25, 2)
    assert record.parameters["x"] > 0.5
    assert record.failed_evaluations > 0


def test_a_fit_with_no_success_says_so(person, own):
    record = fit(own("flat * np.nan * rng.random()"), person(), 0, 25, 2)
    assert (record.status, record.failed_evaluations) == ("failed", 25)
    assert fit(own("flat * np.nan"), person(), 0, 25, 2).status == "failed"


def test_a_model_that_never_draws_is_searched_until_it_settles(person, own, monkeypatch):
    """Each quarter of the trials has an accuracy of its own, whose best value is the observed."""
    accuracy = "np.array(list(parameters.values()))[np.arange(len(flat)) * 4 // len(flat), None]"
    model = own(
        f"{RIGHT} * {accuracy} + (1 - {RIGHT}) * (1 - {accuracy}) / 5",
        "dict.fromkeys('abcd', Parameter(0, 1))",
    )
    someone = person(8, rate=0.1, alpha=0.7)
    hits = (someone.right == someone.choices)[someone.is_choice].reshape(4, -1)
    best = Likelihood(model, someone).run(dict(zip("abcd", hits.mean(1), strict=True)), None).nll
    found = fit(model, someone, 0, 3, 2)
    assert (found.status, found.nll) == ("ok", pytest.approx(best, abs=1e-3))
    monkeypatch.setattr(optimiser, "MOST_GENERATIONS", 2)
    assert list(fit_table.from_records([fit(model, someone, 0, 3, 2)])["status"]) == ["unsettled"]


@pytest.mark.parametrize(
    "noise",
    [
        "rng.random()",
        "rng.spawn(1)[0].random()",
        "np.random.default_rng().random()",
        "(rng.random() if parameters['x'] < 0.1 else 0)",
    ],
)
def test_a_model_with_noise_anywhere_gets_its_evaluations(person, own, noise):
    model = own(f"flat + ({RIGHT} - flat) * {noise} / 2")
    calls, usual = [], model.predict
    model.predict = lambda *given: calls.append(given[1]["x"]) or usual(*given)
    assert fit(model, person(), 0, 3, 0).status == "ok"
    assert len(calls) <= 2 + 15 + 3  # at most the first generation is spent in finding the noise


@pytest.mark.parametrize(
    ("declared", "bounds"),
    [
        (Parameter(0, 1), []),
        (Parameter(0.001, 0.999), []),
        (Parameter(0, 0.5), ["high"]),
        (Parameter(0, 20), ["high"]),
        (Parameter(0.1, 1), ["low", "high"]),
        (Parameter(0.01, 20), ["low", "high"]),
        (Parameter(-1, 1), ["low", "high"]),
        (Parameter(0.001, 1, log=True), ["low"]),
        (Parameter(0, 1, limits=[0]), ["high"]),
        (Parameter(1, 6, step=1, limits=(1, 6)), []),
    ],
)
def test_which_bounds_the_theory_sets(declared, bounds):
    ends = ("low", "high")
    assert [it for it in ends if ranges.at_bound(declared, getattr(declared, it))] == bounds


def test_a_config_moves_the_range_and_not_the_theorys_limits(built_in):
    found = built_in("regression", temperature=(0.01, 1, "log"), alpha=(0.5, 1)).parameters
    assert [ranges.at_bound(found["alpha"], it) for it in (0.5, 0.7, 1)] == [True, False, False]
    assert ranges.at_bound(found["temperature"], 1)


@pytest.mark.parametrize(("high", "at_bound"), [(1, ""), (0.5, "x")])
def test_a_fit_says_whether_its_edge_is_the_theorys(person, own, high, at_bound):
    model = own(f"flat + parameters['x'] * ({RIGHT} - flat)", f'{{"x": Parameter(0, {high})}}')
    found = fit(model, person(rate=1, alpha=1), 0, 3, 2)
    assert (found.at_edge, found.at_bound) == ("x", at_bound)
