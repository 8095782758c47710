import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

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


def test_the_likelihood_interval_covers_the_truth_95_percent_of_the_time():
    rng, n = np.random.default_rng(0), np.full(10, 25)
    fits = [fit_threshold(X, rng.binomial(n, special.expit(10 * (0.4 - X))), n) for _ in range(150)]
    covered = np.mean([fit.ml_ci_low < 0.4 < fit.ml_ci_high for fit in fits])
    assert 0.9 <= covered < 1  # three standard errors below 0.95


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
def test_no_threshold_is_made_up(successes, status):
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
