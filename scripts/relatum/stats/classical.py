"""Classical tests. One that cannot be computed has empty values and a reason."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Result(NamedTuple):
    n: int
    statistic: float = nan
    df1: float = nan
    df2: float = nan
    p: float = nan
    reason: str = ""
    statistic_name: str = ""


def goodness_of_fit(counts: ArrayLike, shares: Sequence[float] = ()) -> Result:
    """Against these shares, or equal ones. A category that nobody fell into keeps its zero."""
    observed = np.asarray(counts)
    n = int(observed.sum())
    if n == 0 or len(observed) < 2:
        return Result(n, reason="there is nobody to count" if n == 0 else "there is one category")
    statistic, p = stats.chisquare(observed, n * np.array(shares) if shares else None)
    return Result(n, statistic, len(observed) - 1, p=p, statistic_name="chi_square")


def independence(counts: ArrayLike, yates: bool = True) -> Result:
    observed = np.asarray(counts)
    n = int(observed.sum())
    if min(observed.shape) < 2:
        return Result(n, reason="there are fewer than two categories")
    if not (observed.sum(0).all() and observed.sum(1).all()):
        return Result(n, reason="a row or column of the table is all zero")
    result = stats.chi2_contingency(observed, correction=yates)
    return Result(n, result.statistic, result.dof, p=result.pvalue, statistic_name="chi_square")


def correlation(x: np.ndarray, y: np.ndarray) -> Result:
    """Pearson's r, over the complete pairs."""
    complete = np.isfinite(x) & np.isfinite(y)
    x, y, n = x[complete], y[complete], int(complete.sum())
    if n < 3:
        return Result(n, reason="there are fewer than three participants")
    if min(np.ptp(x), np.ptp(y)) < 1e-12:
        return Result(n, reason="one of the two measures is constant")
    r, p = stats.pearsonr(x, y)
    return Result(n, r, n - 2, p=p, statistic_name="r")


def one_way(groups: Sequence[np.ndarray]) -> Result:
    n = sum(map(len, groups))
    if len(groups) < 2 or n <= len(groups):
        return Result(n, reason="there are too few groups or participants")
    if all(np.ptp(group) == 0 for group in groups):
        return Result(n, reason="the values do not vary within groups")
    statistic, p = stats.f_oneway(*groups)
    return Result(n, statistic, len(groups) - 1, n - len(groups), p, statistic_name="F")


def one_sample(differences: np.ndarray) -> Result:
    """Student's t against zero. Where all are alike it has no value, so the sign test serves."""
    n = len(differences)
    if n < 2:
        return Result(n, reason="there are fewer than two participants")
    if np.ptp(differences) > 1e-12:
        statistic, p = stats.ttest_1samp(differences, 0)
        return Result(n, statistic, n - 1, p=p, statistic_name="t")
    if abs(differences[0]) < 1e-12:
        return Result(n, reason="everyone is exactly at chance")
    above = int((differences > 0).sum())
    return Result(n, above, p=stats.binomtest(above, n).pvalue, statistic_name="sign")
