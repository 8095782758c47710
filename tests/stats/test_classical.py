from itertools import product

import numpy as np
import pytest
from scipy import stats

from relatum.stats import classical, estimates


def test_the_papers_printed_chi_squares():
    assert round(classical.goodness_of_fit([131, 91]).statistic, 2) == 7.21
    assert round(classical.independence([[64, 46], [67, 45]]).p, 3) == 0.911


def test_a_category_that_nobody_fell_into_keeps_its_zero():
    assert classical.goodness_of_fit([20, 0])[:3] == (20, 20, 1)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (classical.independence([[5, 0], [7, 0]]), "all zero"),
        (classical.goodness_of_fit([0, 0]), "nobody"),
        (classical.correlation(np.ones(5), np.arange(5.0)), "constant"),
        (classical.one_way([np.ones(3), np.ones(3)]), "do not vary"),
    ],
)
def test_an_undefined_test_is_empty_with_its_reason(result, reason):
    assert np.isnan([result.statistic, result.p]).all()
    assert reason in result.reason


@pytest.mark.parametrize("chance", [0.5, 0.25, 1 / 6])
@pytest.mark.parametrize("n", [1, 8, 16, 32, 64])
def test_a_count_has_the_binomial_test_which_keeps_its_level(n, chance):
    found = [classical.successes(k, np.full(n, chance)) for k in range(n + 1)]
    for k, each in enumerate(found):
        assert each.p_exact == pytest.approx(stats.binomtest(k, n, chance).pvalue)
        pearson = stats.chisquare([k, n - k], [n * chance, n * (1 - chance)])
        assert (each.statistic, each.p) == pytest.approx(tuple(pearson))
    assert stats.binom.pmf(range(n + 1), n, chance) @ [it.deciding_p < 0.05 for it in found] <= 0.05


def test_a_count_with_unequal_chances():
    chances = np.array([0.5, 0.5, 0.25, 0.25, 0.25, 0.1])
    odds = stats.poisson_binom.pmf(range(7), chances)
    assert classical.successes(5, chances).p_exact == pytest.approx(odds[5:].sum())


def test_the_exact_interval_leaves_a_half_as_the_exact_p_passes_05():
    for k in range(17):
        _, low, high, _ = estimates.exact_share(k, 16)
        assert (classical.goodness_of_fit([k, 16 - k]).p_exact < 0.05) == (not low < 0.5 < high)


def test_monte_carlo_p_values_agree_with_a_list_of_every_table():
    """Within four standard errors of the draws."""
    every = np.array([it for it in product(range(9), repeat=3) if sum(it) == 8])
    error = 4 * np.sqrt(0.25 / classical.DRAWS)
    odds = stats.multinomial.pmf(every, 8, [1 / 3] * 3)
    expected = odds[(every**2).sum(1) >= 6**2 + 1 + 1].sum()
    assert classical.goodness_of_fit([6, 1, 1]).p_exact == pytest.approx(expected, abs=error)
    odds = stats.multivariate_hypergeom.pmf(every, [6, 6, 6], 8)
    expected = odds[(every**2).sum(1) >= 5**2 + 2**2 + 1].sum()
    found = classical.independence([[5, 2, 1], [1, 4, 5]])
    assert found.p_exact == pytest.approx(expected, abs=error)


def test_intervals_match_scipy():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    share = stats.binomtest(int((x > 0).sum()), 30).proportion_ci(method="wilson")
    r = stats.pearsonr(x, y)
    assert estimates.proportion(x > 0)[1:3] == pytest.approx(share)
    assert estimates.mean(x)[1:3] == pytest.approx(stats.ttest_1samp(x, 0).confidence_interval())
    assert estimates.correlation(r.statistic, 30)[1:3] == pytest.approx(r.confidence_interval())


def test_the_interval_of_an_effect_size_leaves_zero_as_p_passes_05():
    critical = stats.f.isf(0.05, 1, 100)
    assert estimates.partial_eta_squared(0.99 * critical, 1, 100, 102).low == 0
    assert estimates.partial_eta_squared(1.01 * critical, 1, 100, 102).low > 0
