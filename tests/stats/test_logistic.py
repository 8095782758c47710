import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from relatum.stats.logistic import fit_threshold
from relatum.stats.midpoints import curve
from support import outside

X = np.linspace(0.1, 1, 10)


def in_x(x, midpoint, slope):
    return special.expit(slope * (midpoint - x))


def in_log(x, midpoint, slope):
    return special.expit(slope * midpoint * np.log(midpoint / x))


@given(st.floats(0.3, 0.8), st.floats(4, 20), st.sampled_from([1e-3, 1, 50]))
def test_both_fits_find_an_exact_curve_on_any_scale(midpoint, slope, scale):
    n = np.full(10, 100)
    fit = fit_threshold(X * scale, n * in_x(X, midpoint, slope), n)
    assert (fit.status, fit.ml_power) == ("ok", 1)
    np.testing.assert_allclose([fit.threshold, fit.ml_threshold], midpoint * scale, rtol=1e-4)
    np.testing.assert_allclose([fit.slope, fit.ml_slope], slope / scale, rtol=1e-3)


@given(st.floats(0.3, 0.8), st.floats(4, 20), st.sampled_from([1e-3, -1, 50]))
def test_the_likelihood_finds_a_curve_in_the_logarithm_on_either_side_of_0(midpoint, slope, scale):
    n, shares = np.full(10, 100), in_log(X, midpoint, slope)
    fit = fit_threshold(X * scale, n * shares, n)
    assert (fit.ml_threshold / scale, fit.ml_power) == pytest.approx((midpoint, 0), rel=1e-4)
    assert fit.ml_ci_low < fit.ml_threshold < fit.ml_ci_high
    drawn = curve(X * scale, fit.ml_slope, fit.ml_threshold, fit.ml_power)
    np.testing.assert_allclose(drawn, shares, atol=1e-4)


@pytest.mark.parametrize("shift", [0.1, 0.5])
def test_an_axis_may_reach_0_or_cross_it(shift):
    n = np.full(10, 100)
    fit = fit_threshold(X - shift, n * in_x(X, 0.45, 10), n)
    assert fit.ml_threshold == pytest.approx(0.45 - shift, abs=1e-4)


@pytest.mark.parametrize(("chances", "each"), [(in_x, 1), (in_x, 100), (in_log, 3), (in_log, 100)])
def test_the_likelihood_interval_covers_the_truth_95_percent_of_the_time(chances, each):
    """benchmarks/thresholds.py has more cases and replicates."""
    rng, x, n = np.random.default_rng(0), np.linspace(0.1, 1, 15), np.full(15, each)
    fits = [fit_threshold(x, rng.binomial(n, chances(x, 0.4, 10)), n) for _ in range(80)]
    found = [fit for fit in fits if np.isfinite(fit.ml_threshold)]
    missed = np.mean([fit.ml_ci_low > 0.4 or fit.ml_ci_high < 0.4 for fit in found])
    assert len(found) > 72 and missed < 0.125  # three standard errors from 0.05


@pytest.mark.parametrize(
    ("chances", "scale", "back"), [(in_x, X, float), (in_log, np.log(X), np.exp)]
)
def test_where_the_shape_is_beyond_doubt_the_fit_is_statsmodels(chances, scale, back):
    n = np.full(10, 50_000)
    k = np.random.default_rng(0).binomial(n, chances(X, 0.4, 6))
    glm = sm.GLM(np.c_[k, n - k], sm.add_constant(scale), sm.families.Binomial()).fit()
    a, b = glm.params
    gradient = np.array([-1 / b, a / b**2])
    half = 1.96 * np.sqrt(gradient @ glm.cov_params() @ gradient)
    fit = fit_threshold(X, k, n)
    assert fit.ml_threshold == pytest.approx(back(-a / b), rel=1e-6)
    width = back(-a / b + half) - back(-a / b - half)
    assert fit.ml_ci_high - fit.ml_ci_low == pytest.approx(width, rel=0.01)
    assert fit.ml_fit_p == pytest.approx(stats.chi2.sf(glm.deviance, glm.df_resid), rel=0.01)


def test_two_values_leave_the_shape_open_and_the_interval_spans_every_shape():
    fit = fit_threshold(np.array([0.1, 0.9]), np.array([9000, 1000]), np.full(2, 10_000))
    assert (fit.ml_ci_low, fit.ml_ci_high) == pytest.approx((0.3, 0.5), abs=0.01)  # both means


def test_a_floor_that_no_curve_has_is_left_out():
    x, n = np.linspace(0.1, 1, 19), np.full(19, 1000)
    fit = fit_threshold(x, (n * np.maximum(in_x(x, 0.3, 14), 0.15)).round(), n)
    assert 0.29 < fit.ml_ci_low < 0.3 < fit.ml_ci_high < 0.31
    assert fit.ml_fit_p > 0.05 and fit.ml_to < 0.5 and fit.ml_n < n.sum()


@pytest.mark.parametrize(
    ("successes", "reason"),
    [
        ([95, 55, 90, 10, 45, 5], "reject every curve"),
        ([98, 95, 88, 70, 45, 20, 8, 3, 1, 70], "more than once"),
    ],
)
def test_counts_that_no_curve_fits_give_no_number(successes, reason):
    fit = fit_threshold(X[: len(successes)], np.array(successes), np.full(len(successes), 100))
    assert np.isnan([fit.ml_threshold, fit.ml_ci_low, fit.ml_ci_high]).all()
    assert reason in fit.ml_reason and fit.ml_fit_p < 0.01


def test_many_small_cells_do_not_reject_a_true_curve():
    """Their deviance is far above its degrees of freedom."""
    x, n = np.linspace(0.1, 1, 300), np.full(300, 2)
    k = np.random.default_rng(0).binomial(n, in_x(x, 0.5, 3))
    assert fit_threshold(x, k, n).ml_n == 600


@given(st.integers(0, 10**6), st.sampled_from([0, 0.1, 0.5, -2]))
def test_any_counts_give_a_threshold_within_the_grid_or_a_reason(seed, shift):
    rng = np.random.default_rng(seed)
    n = rng.integers(0, rng.choice([3, 50]), 10)
    fit = fit_threshold(X - shift, rng.binomial(n, rng.beta(0.3, 0.3, 10)), n)
    assert bool(fit.ml_reason) != (0.1 - shift <= fit.ml_threshold <= 1 - shift)
    assert not (fit.ml_ci_low > fit.ml_threshold or fit.ml_ci_high < fit.ml_threshold)


def test_separated_outcomes_get_an_estimate_within_their_gap_and_a_wider_interval():
    fit = fit_threshold(X[:6], np.array([3, 3, 3, 0, 0, 0]), np.full(6, 3))
    assert (fit.status, fit.ml_threshold) == ("separated", pytest.approx(0.35, abs=0.01))
    assert 0.2 < fit.ml_ci_low <= 0.3 and 0.4 <= fit.ml_ci_high < 0.5


def test_a_step_may_lie_anywhere_in_its_gap_however_many_the_trials():
    fit = fit_threshold(np.array([0.1, 1]), np.array([1000, 0]), np.full(2, 1000))
    assert (fit.ml_ci_low, fit.ml_ci_high) == pytest.approx((0.1, 1))


@pytest.mark.parametrize(
    ("successes", "status"),
    [
        ([9, 8, 7, 6], "no_crossing"),
        ([10, 10, 0, 0], "separated"),
        ([10, 4, 0, 0], "separated"),
        ([6, 1, 2, 1, 2, 1, 2], "outside_grid"),
        ([5], "too_few_values"),
    ],
)
def test_least_squares_makes_no_threshold_up(successes, status):
    fit = fit_threshold(X[: len(successes)], np.array(successes), np.full(len(successes), 10))
    assert (fit.status, np.isnan(fit.threshold), bool(fit.reason)) == (status, True, True)


def test_the_authors_counts_give_their_threshold():
    counts = pd.read_csv(outside("published/barak_pathways.csv"))

    def fit(rows):
        k = rows["n_relational"].to_numpy()
        return fit_threshold(rows["alpha"].to_numpy(), k, k + rows["n_representational"].to_numpy())

    found = fit(counts.query("experiment == 'reversal' and alpha >= 0.1"))
    assert (round(found.threshold, 3), round(found.ci_high - found.threshold, 3)) == (0.342, 0.016)
    assert fit(counts.query("experiment == 'intermediate' and beta == -0.1")).status != "ok"
