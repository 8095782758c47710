import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from relatum.stats.logistic import fit_threshold
from support import outside

X = np.linspace(0.1, 1, 10)


@given(st.floats(0.3, 0.8), st.floats(4, 20), st.sampled_from([1e-3, 1, 50]))
def test_both_fits_find_an_exact_curve_on_any_scale(midpoint, slope, scale):
    n = np.full(10, 100)
    fit = fit_threshold(X * scale, n * special.expit(slope * (midpoint - X)), n)
    assert fit.status == "ok"
    np.testing.assert_allclose([fit.threshold, fit.ml_threshold], midpoint * scale, rtol=1e-4)
    np.testing.assert_allclose([fit.slope, fit.ml_slope], slope / scale, rtol=1e-3)


@pytest.mark.parametrize("each", [1, 8])
def test_the_likelihood_interval_covers_the_truth_95_percent_of_the_time(each):
    """benchmarks/thresholds.py has more cases, and ten times the replicates."""
    rng, x, n = np.random.default_rng(0), np.linspace(0.1, 1, 15), np.full(15, each)
    fits = [fit_threshold(x, rng.binomial(n, special.expit(10 * (0.4 - x))), n) for _ in range(150)]
    found = [fit for fit in fits if np.isfinite(fit.ml_threshold)]
    missed = np.mean([fit.ml_ci_low > 0.4 or fit.ml_ci_high < 0.4 for fit in found])
    assert len(found) > 140 and 0 < missed < 0.1  # 0.1 is three standard errors from 0.05


def test_the_estimate_is_statsmodels_and_the_interval_nears_its_delta_method():
    n = np.full(10, 2000)
    k = np.random.default_rng(0).binomial(n, special.expit(10 * (0.4 - X)))
    glm = sm.GLM(np.c_[k, n - k], sm.add_constant(X), sm.families.Binomial()).fit()
    a, b = glm.params
    gradient = np.array([-1 / b, a / b**2])
    half = 1.96 * np.sqrt(gradient @ glm.cov_params() @ gradient)
    fit = fit_threshold(X, k, n)
    assert (fit.ml_threshold, fit.ml_slope) == pytest.approx((-a / b, -b), rel=1e-6)
    assert (fit.ml_ci_high - fit.ml_ci_low) / 2 == pytest.approx(half, rel=0.01)
    assert fit.ml_fit_p == pytest.approx(stats.chi2.sf(glm.deviance, glm.df_resid), rel=1e-5)


def test_separated_outcomes_get_an_estimate_within_their_gap_and_a_wider_interval():
    fit = fit_threshold(X[:6], np.array([3, 3, 3, 0, 0, 0]), np.full(6, 3))
    assert (fit.status, fit.ml_threshold) == ("separated", pytest.approx(0.35))  # by symmetry
    assert 0.2 < fit.ml_ci_low < 0.31 and fit.ml_ci_high == pytest.approx(0.7 - fit.ml_ci_low)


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
