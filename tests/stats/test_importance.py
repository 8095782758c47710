"""Importance sampling, against closed forms."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import special

from relatum.stats import importance

GRID = (np.arange(4000) + 0.5) / 4000


def sample(log_likelihood, dimensions, draws, rng):
    proposal, left = importance.pilot(log_likelihood, dimensions, draws, rng)
    points, as_prior = proposal.draw(left, rng)
    logs = as_prior + log_likelihood(points)
    evidence = special.logsumexp(logs) - np.log(left)
    return SimpleNamespace(points=points, weights=special.softmax(logs), log_evidence=evidence)


def binomial(right, trials):
    return lambda p: (right * np.log(p) + (trials - right) * np.log1p(-p)).sum(1)


@given(
    rates=st.lists(st.floats(0, 1), min_size=1, max_size=5),
    trials=st.integers(1, 500),
    seed=st.integers(0, 2**32),
)
def test_any_product_of_betas(rates, trials, seed):
    right = np.round(np.array(rates) * trials)
    found = sample(binomial(right, trials), len(right), 4096, default_rng(seed))
    assert found.log_evidence == pytest.approx(
        special.betaln(right + 1, trials - right + 1).sum(), abs=0.15
    )
    np.testing.assert_allclose(found.weights @ found.points, (right + 1) / (trials + 2), atol=0.03)


def test_both_of_two_distant_modes_count():
    def modes(points):
        return np.logaddexp(*(-((points - at) ** 2).sum(1) / 2 / 0.02**2 for at in (0.2, 0.7)))

    found = sample(modes, 3, 4096, default_rng(0))
    assert found.log_evidence == pytest.approx(np.log(2 * (0.02**2 * 2 * np.pi) ** 1.5), abs=0.15)


def test_a_ridge_where_only_a_product_is_known():
    found = sample(
        lambda points: binomial(700, 2000)(points.prod(1, keepdims=True)), 2, 4096, default_rng(0)
    )
    exact = special.logsumexp(binomial(700, 2000)(GRID[:, None]) + np.log(-np.log(GRID) / 4000))
    assert found.log_evidence == pytest.approx(exact, abs=0.2)


def test_a_likelihood_that_is_mostly_zero():
    found = sample(
        lambda points: np.where(points[:, 0] < 0.02, 0, -np.inf), 2, 4096, default_rng(0)
    )
    assert found.log_evidence == pytest.approx(np.log(0.02), abs=0.15)
