"""Differences, exponents and the search, against simulated truth and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from relatum.stats import midpoints, placement
from relatum.stats.midpoints import Counts, Midpoint, fit_midpoint

X = np.linspace(0.05, 1, 12)


def normal(value, error):
    """A likelihood that is exactly normal."""
    scores = np.linspace(-40, 40, 81)
    return Midpoint(value, 1, value + error * scores, scores)


@pytest.mark.parametrize("each", [1, 12, 2000])
def test_the_profile_is_that_of_a_dense_grid_of_slopes(each):
    n, places = np.full(12, each), np.array([-1, 0.3, 0.39, 0.4, 0.45, 3])
    counts = Counts(X, np.random.default_rng(0).binomial(n, special.expit(14 * (0.4 - X))), n)
    slopes = np.sinh(np.linspace(-7, 7, 20_001))[:, None]
    dense = [counts.log_likelihood(slopes * (it - X), midpoints.PENALTY).max() for it in places]
    assert counts.profile(places) == pytest.approx(dense, abs=0.01)


def test_a_difference_of_normal_likelihoods_is_the_z_test():
    found = midpoints.difference(normal(0.4, 0.03), normal(0.3, 0.04))
    expected = (0.1, 0.1 - 1.96 * 0.05, 0.1 + 1.96 * 0.05, 4, 2 * special.ndtr(-2))
    assert found == pytest.approx(expected, abs=1e-4)


def test_equal_thresholds_with_other_slopes_differ_one_time_in_twenty():
    rng, n = np.random.default_rng(0), np.full(12, 6)

    def curve(slope):
        return fit_midpoint(X, rng.binomial(n, special.expit(slope * (0.4 - X))), n)

    tests = [midpoints.difference(curve(8), curve(20)) for _ in range(60)]
    assert np.mean([each.p < 0.05 for each in tests]) < 0.135  # three standard errors
    assert all((each.p < 0.05) == (each.ci_low * each.ci_high > 0) for each in tests)


def test_an_exponent_is_weighted_least_squares_on_logarithms():
    settings = np.array([0.5, 1, 2, 4])
    found = midpoints.power_law(settings, [normal(0.3 / it, 0.003 / it) for it in settings])
    half = 1.96 * 0.01 / np.sqrt(4 * np.log(settings).var())
    assert found[:4] == pytest.approx((-1, -1 - half, -1 + half, 0.3), abs=2e-4)
    assert found.fit_p > 0.99


def test_thresholds_off_a_power_law_have_no_exponent():
    found = midpoints.power_law(np.array([1, 2, 4]), [normal(it, 0.003) for it in (0.3, 0.2, 0.3)])
    assert found.fit_p < 1e-6 and np.isnan(found[:4]).all()


def test_the_same_subjects_at_every_value_widen_the_interval():
    """Each has a threshold of its own, so the error is that of a mean of 40."""
    rng, x, subjects = np.random.default_rng(0), *np.meshgrid(np.linspace(0, 1, 41), range(40))
    own = rng.logistic(0.5, 0.07, 40)
    outcomes = (x < own[:, None]).astype(float)
    widening = midpoints.widening_for_repeats(x.ravel(), outcomes.ravel(), subjects.ravel())
    low, high = fit_midpoint(x[0], outcomes.sum(0), np.full(41, 40), widening).interval()
    assert (high - low) / 2 == pytest.approx(2.02 * own.std(ddof=1) / np.sqrt(40), rel=0.1)
    assert widening > 2


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(2, 30))
def test_a_round_places_all_its_trials_whatever_the_counts(seed, size, values):
    rng = np.random.default_rng(seed)
    n = rng.integers(0, 6, values) * (rng.random(values) < rng.random())
    k = rng.binomial(n, rng.choice([0, 0.5, 1]))
    added = placement.place(np.linspace(0, 1, values), k, n, size)
    assert added.total() == size and set(added) <= set(range(values))


def test_trials_go_near_the_midpoint_once_the_slope_is_known():
    x = np.linspace(0, 1, 101)
    n = np.where(np.arange(101) % 10, 0, 100)
    added = placement.place(x, n * special.expit(14 * (0.33 - x)), n, 40)
    assert np.abs(x[list(added)] - 0.33).max() < 0.05


@pytest.mark.parametrize(
    ("midpoint", "is_out"), [(0.5, False), (0.98, False), (1.4, True), (9, True)]
)
def test_a_midpoint_beyond_the_range_is_ruled_out(midpoint, is_out):
    n = np.full(12, 20)
    k = (n * special.expit(10 * (midpoint - X))).round()
    assert placement.is_out_of_range(X, k, n) == is_out


def test_a_search_over_four_decades_finds_a_curve_in_the_logarithm():
    x = np.geomspace(1e-4, 1, 200)
    (k, n), rng = np.zeros((2, 200), int), np.random.default_rng(0)
    while n.sum() < 400:
        for i, count in placement.place(x, k, n, placement.round_size(n.sum())).items():
            n[i] += count
            k[i] += rng.binomial(count, special.expit(2 * np.log(0.003 / x[i])))
    low, high = fit_midpoint(x[n > 0], k[n > 0], n[n > 0], placement.WIDENING).interval()
    # With all trials at the midpoint, the limits would be 11% from it.
    assert 0.003 / 1.4 < low < 0.003 < high < 0.003 * 1.4
