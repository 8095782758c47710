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
