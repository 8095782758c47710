"""Values to hold against published ones. Their intervals are 95%, but for that of η²ₚ."""

from math import hypot, inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from relatum.stats.intervals import Z
from relatum.stats.noncentral import f_limits
from relatum.stats.proportions import wilson

ETA_LEVEL = 0.9
FEWEST = 5  # values behind the interval of a mean


class Estimate(NamedTuple):
    """A value, its interval, and the number of cases behind it."""

    value: float = nan
    low: float = nan
    high: float = nan
    n: int = 0


def share(successes: int, trials: int) -> Estimate:
    """A proportion with Wilson's interval."""
    if not trials:
        return Estimate()
    low, high = wilson(successes, trials)
    return Estimate(successes / trials, float(low), float(high), int(trials))


def exact_share(successes: int, trials: int) -> Estimate:
    """A proportion with Clopper and Pearson's interval, which agrees with the binomial test."""
    if not trials:
        return Estimate()
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, 0.025) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 0.975) if failures else 1.0
    return Estimate(successes / trials, low, high, trials)


def proportion(flags: ArrayLike) -> Estimate:
    """The share of flags that are true."""
    return share(int(np.count_nonzero(flags)), np.size(flags))


def mean(values: ArrayLike, most: float = inf) -> Estimate:
    """The mean of the finite values, with Student's interval if there are enough of them."""
    x = np.asarray(values, float)
    x = x[np.isfinite(x)]
    if len(x) < FEWEST:
        return Estimate(x.mean() if len(x) else nan, n=len(x))
    half = special.stdtrit(len(x) - 1, 0.975) * x.std(ddof=1) / np.sqrt(len(x))
    return Estimate(x.mean(), x.mean() - half, min(x.mean() + half, most), len(x))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """The difference of two independent estimates, with Zou and Donner's (2008) interval."""
    value = a.value - b.value
    below, above = (
        hypot(a.value - a.low, b.high - b.value),
        hypot(a.high - a.value, b.value - b.low),
    )
    return Estimate(value, value - below, value + above, a.n + b.n)


def correlation(r: float, n: int) -> Estimate:
    """Pearson's r with the interval from Fisher's z."""
    if n < FEWEST or not abs(r) < 1:
        return Estimate(r, n=n)
    low, high = np.tanh(np.arctanh(r) + np.array([-Z, Z]) / np.sqrt(n - 3))
    return Estimate(r, low, high, n)


def partial_eta_squared(f: float, df1: float, df2: float, n: int) -> Estimate:
    """η²ₚ with the usual 90% interval from the noncentral F, which excludes 0 when p < .05."""
    if not np.isfinite([f, df1, df2]).all():
        return Estimate(n=n)
    shifts = f_limits(np.array([f]), df1, df2, ETA_LEVEL)[:, 0]
    low, high = shifts / (shifts + df1 + df2 + 1)
    return Estimate(f * df1 / (f * df1 + df2), low, high, n)
