"""The interval of Spearman's correlation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from relatum.stats.ranks import spearman_interval


@pytest.mark.parametrize("n", [4, 6, 10, 40])
@pytest.mark.parametrize("r", [0, 0.5, 0.9])
def test_it_covers_the_rank_correlation_of_normal_pairs(n, r):
    truth = 6 / np.pi * np.arcsin(r / 2)
    pairs = np.random.default_rng(0).multivariate_normal([0, 0], [[1, r], [r, 1]], (2000, n))
    ranks = stats.rankdata(pairs, axis=1)
    found = stats.pearsonr(ranks[..., 0], ranks[..., 1], axis=1).statistic
    low, high = np.array([spearman_interval(each, n) for each in found]).T
    assert ((low <= truth) & (truth <= high)).mean() >= 0.93


@given(st.floats(-1, 1), st.integers(2, 2000))
def test_it_holds_its_estimate_and_has_a_width(rho, n):
    low, high = spearman_interval(rho, n)
    assert -1 <= low <= rho <= high <= 1
    assert low < high
