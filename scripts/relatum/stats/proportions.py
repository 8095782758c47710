"""95% intervals for proportions, and for their differences."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from relatum.stats.intervals import Z


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """NaN where there are no trials."""
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    with np.errstate(invalid="ignore", divide="ignore"):
        centre, half = k + Z**2 / 2, Z * np.sqrt(k * (n - k) / n + Z**2 / 4)
    return np.clip((centre - half) / (n + Z**2), 0, 1), np.clip((centre + half) / (n + Z**2), 0, 1)


def difference(first: int, of_first: int, second: int, of_second: int) -> tuple[float, float]:
    """Newcombe's interval, for the first proportion minus the second."""
    successes, trials = np.array([first, second]), np.array([of_first, of_second])
    (a, b), (low, high) = successes / trials, wilson(successes, trials)
    return a - b - np.hypot(a - low[0], high[1] - b), a - b + np.hypot(high[0] - a, b - low[1])


def paired(both: int, first: int, second: int, neither: int) -> tuple[float, float, float, float]:
    """From the counts of pairs in which both, only the first, only the second or neither succeed:
    the first proportion minus the second, Newcombe's interval (his method 10 of 1998), and
    McNemar's exact p."""
    if not (n := both + first + second + neither):
        return np.nan, np.nan, np.nan, np.nan
    successes = np.array([both + first, both + second])
    shares, (low, high) = successes / n, wilson(successes, [n, n])
    spread = np.sqrt(np.prod(successes * (n - successes), dtype=float))
    product = both * neither - first * second
    phi = (max(product - n / 2, 0) if product > 0 else product) / spread if spread else 0.0
    below, above = shares - low, high - shares
    down, up = (
        np.sqrt(max(a**2 - 2 * phi * a * b + b**2, 0))
        for a, b in ((below[0], above[1]), (above[0], below[1]))
    )
    estimate = (first - second) / n
    p = min(2 * special.bdtr(min(first, second), first + second, 0.5), 1)
    return estimate, estimate - down, estimate + up, float(p)
