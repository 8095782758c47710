"""Importance sampling and the group models, against closed forms and quadrature."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import integrate, special, stats

from relatum.stats import hierarchy, importance, shares

GRID = (np.arange(4000) + 0.5) / 4000


def binomial(right, trials):
    return lambda p: (right * np.log(p) + (trials - right) * np.log1p(-p)).sum(1)


@given(
    rates=st.lists(st.floats(0, 1), min_size=1, max_size=5),
    trials=st.integers(1, 500),
    seed=st.integers(0, 2**32),
)
def test_any_product_of_betas(rates, trials, seed):
    right = np.round(np.array(rates) * trials)
    found = importance.sample(binomial(right, trials), len(right), 4096, default_rng(seed))
    assert found.log_evidence == pytest.approx(
        special.betaln(right + 1, trials - right + 1).sum(), abs=0.15
    )
    np.testing.assert_allclose(found.weights @ found.points, (right + 1) / (trials + 2), atol=0.03)


def test_both_of_two_distant_modes_count():
    def modes(points):
        return np.logaddexp(*(-((points - at) ** 2).sum(1) / 2 / 0.02**2 for at in (0.2, 0.7)))

    found = importance.sample(modes, 3, 4096, default_rng(0))
    assert found.log_evidence == pytest.approx(np.log(2 * (0.02**2 * 2 * np.pi) ** 1.5), abs=0.15)


def test_a_ridge_where_only_a_product_is_known():
    found = importance.sample(
        lambda points: binomial(700, 2000)(points.prod(1, keepdims=True)), 2, 4096, default_rng(0)
    )
    exact = special.logsumexp(binomial(700, 2000)(GRID[:, None]) + np.log(-np.log(GRID) / 4000))
    assert found.log_evidence == pytest.approx(exact, abs=0.2)


def test_a_likelihood_that_is_mostly_zero():
    found = importance.sample(
        lambda points: np.where(points[:, 0] < 0.02, 0, -np.inf), 2, 4096, default_rng(0)
    )
    assert found.log_evidence == pytest.approx(np.log(0.02), abs=0.15)


@pytest.mark.parametrize("counts", [(30, 10, 0), (3, 0, 1, 50, 9, 0, 200, 2)])
def test_shares_of_decisive_evidence_are_dirichlet(counts):
    counts, models = np.array(counts), len(counts)
    found = shares.posterior(np.where(np.eye(models), 0, -np.inf).repeat(counts, 0), default_rng(0))
    exact = stats.beta(1 + counts, counts.sum() + models - 1 - counts)
    np.testing.assert_allclose(found.mean, exact.mean(), atol=0.005)
    np.testing.assert_allclose(
        shares.interval(found.draws), exact.ppf([[0.025], [0.975]]), atol=0.015
    )
    constant = special.gammaln(models) - special.gammaln(counts.sum() + models)
    assert found.log_evidence == pytest.approx(
        special.gammaln(counts + 1).sum() + constant, abs=0.05
    )


def test_shares_of_weak_evidence_match_quadrature():
    """Here the variational posterior has an interval half as wide."""
    evidence = np.c_[default_rng(0).normal(0.2, 0.7, 40), np.zeros(40)]
    found = shares.posterior(evidence, default_rng(0))
    density = (np.exp(evidence) @ [GRID, 1 - GRID]).prod(0)
    ends = GRID[np.searchsorted(density.cumsum() / density.sum(), [0.025, 0.975])]
    np.testing.assert_allclose(shares.interval(found.draws)[:, 0], ends, atol=0.02)
    assert found.exceedance[0] == pytest.approx(density[2000:].sum() / density.sum(), abs=0.02)
    assert found.omnibus_risk == pytest.approx(1 / (1 + density.mean() / density[2000]), abs=0.01)


@pytest.mark.parametrize("outsiders", [0, 10])
def test_the_hierarchy_matches_the_beta_binomial(outsiders):
    """Outsiders follow another model, and their scores must not count."""
    rng = default_rng(0)
    right = rng.binomial(20, rng.beta(8, 3, 25))
    everyone = np.r_[right, np.zeros(outsiders)][:, None, None]
    places = rng.beta(everyone + 1, 21 - everyone, (len(everyone), 500, 1))
    found = hierarchy.posterior(places, np.r_[np.ones(25), np.zeros(outsiders)], rng)
    mean, size = GRID[::10, None, None], np.geomspace(2, 500, 100)[:, None]
    density = stats.betabinom.pmf(right, 20, mean * size, (1 - mean) * size).prod(2).sum(1)
    cumulative = integrate.cumulative_trapezoid(density, initial=0)
    exact = np.interp([0.025, 0.5, 0.975], cumulative / cumulative[-1], mean.ravel())
    drawn = np.quantile(found.a / (found.a + found.b), [0.025, 0.5, 0.975])
    np.testing.assert_allclose(drawn, exact, atol=0.01)
