"""Values to hold against published ones. Their intervals are 95%, but for that of η²ₚ."""

from math import hypot, inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special, stats

from relatum.stats.intervals import Z
from relatum.stats.proportions import wilson

ETA_LEVEL = 0.9
FEWEST = 5  # values behind the interval of a mean


class Estimate(NamedTuple):
    value: float = nan
    low: float = nan
    high: float = nan
    n: int = 0


def share(successes: int, trials: int) -> Estimate:
    if not trials:
        return Estimate()
    low, high = wilson(successes, trials)
    return Estimate(successes / trials, float(low), float(high), int(trials))


def exact_share(successes: int, trials: int) -> Estimate:
    """With Clopper and Pearson's interval, which excludes a half where the binomial test does."""
    if not trials:
        return Estimate()
    low, high = stats.binomtest(successes, trials).proportion_ci(method="exact")
    return Estimate(successes / trials, low, high, trials)


def proportion(flags: ArrayLike) -> Estimate:
    return share(int(np.count_nonzero(flags)), np.size(flags))


def mean(values: ArrayLike, most: float = inf) -> Estimate:
    x = np.asarray(values, float)
    x = x[np.isfinite(x)]
    if len(x) < FEWEST:
        return Estimate(x.mean() if len(x) else nan, n=len(x))
    half = special.stdtrit(len(x) - 1, 0.975) * x.std(ddof=1) / np.sqrt(len(x))
    return Estimate(x.mean(), x.mean() - half, min(x.mean() + half, most), len(x))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """Of two independent estimates, by Zou and Donner's (2008) rule for their intervals."""
    value = a.value - b.value
    below, above = (
        hypot(a.value - a.low, b.high - b.value),
        hypot(a.high - a.value, b.value - b.low),
    )
    return Estimate(value, value - below, value + above, a.n + b.n)


def correlation(r: float, n: int) -> Estimate:
    if n < FEWEST or not abs(r) < 1:
        return Estimate(r, n=n)
    low, high = np.tanh(np.arctanh(r) + np.array([-Z, Z]) / np.sqrt(n - 3))
    return Estimate(r, low, high, n)


def partial_eta_squared(f: float, df1: float, df2: float, n: int) -> Estimate:
    """From the noncentral F. The interval is the usual 90%, which excludes 0 when p < .05."""
    if not np.isfinite([f, df1, df2]).all():
        return Estimate(n=n)

    def limit(share: float) -> float:
        if special.fdtr(df1, df2, f) <= share:
            return 0.0
        most = 100 + 20 * f * df1
        shift = optimize.brentq(
            lambda x: np.nan_to_num(special.ncfdtr(df1, df2, x, f)) - share, 0, most
        )
        return shift / (shift + df1 + df2 + 1)

    return Estimate(
        f * df1 / (f * df1 + df2), limit((1 + ETA_LEVEL) / 2), limit((1 - ETA_LEVEL) / 2), n
    )
