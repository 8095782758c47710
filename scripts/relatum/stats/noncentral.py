"""Limits for the noncentrality of a t or an F, from which effect sizes get their intervals.

scipy's own inverses (`nctdtrinc`, `ncfdtrinc`) lose digits, and the second stops at 10,000.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

SHARES = np.array([[0.975], [0.025]])  # of the distribution below the statistic, at each limit
LARGEST_T = 1000  # past this the distributions take too long to sum, and the limits are NaN
# The statistic's numerator and denominator each pass their bracket with this chance. Twice it is
# under 0.025, so the brackets hold both limits.
TAIL = 0.005


def t_limits(t: np.ndarray, df: float) -> np.ndarray:
    """The lower and the upper 95% limits, in two rows."""
    limits = np.full((2, len(t)), np.nan)
    known = np.abs(t) <= LARGEST_T
    size = np.abs(t[known])
    least, most = _error_range(df)
    z = -special.ndtri(TAIL)

    def excess(shift: np.ndarray, size: np.ndarray, share: np.ndarray) -> np.ndarray:
        below = special.nctdtr(df, shift, size)
        return np.where(np.isnan(below), shift < size, below) - share  # NaN far out in a tail

    found = _roots(excess, (size * least - z, size * most + z), size, SHARES)
    limits[:, known] = np.where(t[known] < 0, -found[::-1], found)
    return limits


def f_limits(f: np.ndarray, df1: float, df2: float, level: float = 0.95) -> np.ndarray:
    """The lower limits and the upper limits, in two rows. A limit is 0 if F is too small for it."""
    limits = np.full((2, len(f)), np.nan)
    known = f * df1 <= LARGEST_T**2
    f, shares = f[known], np.array([[1 + level], [1 - level]]) / 2
    most = (np.sqrt(f * df1) * _error_range(df2)[1] - special.ndtri(TAIL)) ** 2

    def excess(shift: np.ndarray, f: np.ndarray, share: np.ndarray) -> np.ndarray:
        below = np.where(shift > 0, special.ncfdtr(df1, df2, shift, f), special.fdtr(df1, df2, f))
        return np.where(np.isnan(below), shift < f * df1, below) - share

    found = _roots(excess, (0, most), f, shares)
    limits[:, known] = np.where(special.fdtr(df1, df2, f) <= shares, 0, found)
    return limits


def _roots(function: Callable[..., np.ndarray], ends: Any, *arguments: np.ndarray) -> np.ndarray:
    from scipy.optimize import elementwise  # which a job that only shows effects is spared

    return elementwise.find_root(function, ends, args=arguments).x


def _error_range(df: float) -> np.ndarray:
    """Of a sample's standard deviation over the true one."""
    return np.sqrt(special.chdtri(df, [1 - TAIL, TAIL]) / df)
