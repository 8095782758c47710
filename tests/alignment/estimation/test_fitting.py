"""Fitting a model to one person."""

import math

import numpy as np
import pytest

from relatum.alignment.estimation.fitting import fit


def test_guessing_has_its_closed_form_likelihood(built_in, person):
    record = fit(built_in("random"), person(), 0, 150, 2)
    assert record.nll == record.fresh_nll == pytest.approx(30 * math.log(6))
    assert [block.accuracy for block in record.predictions] == pytest.approx([1 / 6] * 5)


def test_tpe_comes_close_to_the_best_of_a_fine_grid(built_in, person):
    someone, model = person(20, rate=0.1, alpha=0.8), built_in("memory")
    answered = np.flatnonzero(someone.is_choice)
    chosen = answered, np.array(someone.choices)[answered]
    best = min(
        -np.log(model.predict(someone.task, {"rate": rate, "alpha": alpha}, None)[chosen]).sum()
        for rate in np.linspace(0.02, 0.3, 25)
        for alpha in np.linspace(0.6, 0.99, 25)
    )
    assert fit(model, someone, 0, 150, 2).nll == pytest.approx(best, abs=0.5)


def test_a_networks_fit_repeats_exactly_and_is_evaluated_afresh(built_in, person):
    first, again, other = (fit(built_in("regression"), person(), seed, 5, 5) for seed in (0, 0, 1))
    assert first == again
    assert other.nll != first.nll != first.fresh_nll
    assert first.fresh_nll_se > 0


def test_nan_never_wins(person, own):
    record = fit(own("flat if parameters['x'] > 0.5 else flat * np.nan"), person(), 0, 25, 2)
    assert record.parameters["x"] > 0.5
    assert 0 < record.failed_evaluations < 25


def test_a_fit_with_no_success_says_so(person, own):
    record = fit(own("flat * np.nan"), person(), 0, 25, 2)
    assert (record.status, record.failed_evaluations) == ("failed", 25)
