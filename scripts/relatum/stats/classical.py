"""Classical tests. One that cannot be computed has empty values and a reason."""

from collections.abc import Sequence
from functools import reduce
from math import isnan, nan
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow `stats` only when that is used
from numpy.typing import ArrayLike

DRAWS = 19_999  # of tables, where there are too many to list
TIE = 1 + 1e-7  # values within this ratio are equal but for rounding


class Result(NamedTuple):
    """A test's outcome. A chi-square's `p` is the large-sample one, beside its `p_exact`."""

    n: int
    statistic: float = nan
    df1: float = nan
    df2: float = nan
    p: float = nan
    reason: str = ""
    statistic_name: str = ""
    p_exact: float = nan

    @property
    def deciding_p(self) -> float:
        """The p to judge by."""
        return self.p if isnan(self.p_exact) else self.p_exact


def goodness_of_fit(counts: ArrayLike) -> Result:
    """Against equal shares. A category that nobody fell into keeps its zero. The exact test is the
    binomial, or with more categories a Monte Carlo test of the same statistic."""
    observed = np.asarray(counts)
    n, k = int(observed.sum()), len(observed)
    if n == 0 or k < 2:
        return Result(n, reason="there is nobody to count" if n == 0 else "there is one category")
    statistic, p = scipy.stats.chisquare(observed)
    if k == 2:
        exact = scipy.stats.binomtest(int(observed[0]), n).pvalue
    else:
        drawn = np.random.default_rng(0).multinomial(n, np.full(k, 1 / k), DRAWS)
        exact = (1 + ((drawn**2).sum(1) >= (observed**2).sum()).sum()) / (1 + DRAWS)
    return Result(n, statistic, k - 1, p=p, statistic_name="chi_square", p_exact=exact)


def successes(count: int, chances: np.ndarray) -> Result:
    """The number of successes, among independent tries that each have a chance. The exact p adds
    up the counts that are no likelier, which for equal chances is the binomial test."""
    statistic = (count - chances.sum()) ** 2 / (chances * (1 - chances)).sum()
    levels, sizes = np.unique(chances, return_counts=True)
    parts = (
        scipy.stats.binom.pmf(range(n + 1), n, it) for it, n in zip(levels, sizes, strict=True)
    )
    odds = reduce(np.convolve, parts)
    exact = min(odds[odds <= TIE * odds[count]].sum(), 1)
    p = scipy.stats.chi2.sf(statistic, 1)
    return Result(len(chances), statistic, 1, p=p, statistic_name="chi_square", p_exact=exact)


def independence(counts: ArrayLike, yates: bool = True) -> Result:
    """Pearson's chi-square of a contingency table."""
    observed = np.asarray(counts)
    n = int(observed.sum())
    if min(observed.shape) < 2:
        return Result(n, reason="there are fewer than two categories")
    if not (observed.sum(0).all() and observed.sum(1).all()):
        return Result(n, reason="a row or column of the table is all zero")
    statistic, p, df, _ = scipy.stats.chi2_contingency(observed, correction=yates)
    exact = exact_independence(observed)
    return Result(n, statistic, df, p=p, statistic_name="chi_square", p_exact=exact)


def exact_independence(counts: ArrayLike) -> float:
    """The p of Fisher's test, or for a larger table that of its chi-square among random tables with
    the same margins. It is 1 where the margins allow no other table."""
    observed = np.asarray(counts, int)
    observed = observed[observed.any(1)][:, observed.any(0)]
    if min(observed.shape) < 2:
        return 1.0
    if observed.shape == (2, 2):
        return scipy.stats.fisher_exact(observed).pvalue
    method = scipy.stats.MonteCarloMethod(n_resamples=DRAWS, rng=np.random.default_rng(0))
    return scipy.stats.chi2_contingency(observed, correction=False, method=method).pvalue


def correlation(x: np.ndarray, y: np.ndarray) -> Result:
    """Pearson's r, over the complete pairs."""
    complete = np.isfinite(x) & np.isfinite(y)
    x, y, n = x[complete], y[complete], int(complete.sum())
    if n < 3:
        return Result(n, reason="there are fewer than three participants")
    if min(np.ptp(x), np.ptp(y)) < 1e-12:
        return Result(n, reason="one of the two measures is constant")
    r, p = scipy.stats.pearsonr(x, y)
    return Result(n, r, n - 2, p=p, statistic_name="r")


def one_way(groups: Sequence[np.ndarray]) -> Result:
    """The one-way ANOVA of independent groups."""
    n = sum(map(len, groups))
    if len(groups) < 2 or n <= len(groups):
        return Result(n, reason="there are too few groups or participants")
    if all(np.ptp(group) == 0 for group in groups):
        return Result(n, reason="the values do not vary within groups")
    statistic, p = scipy.stats.f_oneway(*groups)
    return Result(n, statistic, len(groups) - 1, n - len(groups), p, statistic_name="F")


def one_sample(differences: np.ndarray) -> Result:
    """Student's t against zero. Where all are alike it has no value, so the sign test serves."""
    n = len(differences)
    if n < 2:
        return Result(n, reason="there are fewer than two participants")
    if np.ptp(differences) > 1e-12:
        statistic, p = scipy.stats.ttest_1samp(differences, 0)
        return Result(n, statistic, n - 1, p=p, statistic_name="t")
    if abs(differences[0]) < 1e-12:
        return Result(n, reason="everyone is exactly at chance")
    above = int((differences > 0).sum())
    return Result(n, above, p=scipy.stats.binomtest(above, n).pvalue, statistic_name="sign")


def holm(p: ArrayLike) -> np.ndarray:
    """Holm's adjustment of a family of p values. One that is NaN stays so, and does not count."""
    given = np.asarray(p, float)
    order = given.argsort()[: np.isfinite(given).sum()]
    adjusted = np.full(given.shape, nan)
    adjusted[order] = np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
