"""Where proportions cross one half, from a curve that the counts do not reject."""

from collections.abc import Iterator
from math import ceil, nan
from typing import NamedTuple

import numpy as np
from scipy import special

from relatum.stats.midpoints import REJECTED, Midpoint, Shape, fit_midpoint, separation, shapes

FITS = 0.05  # below this p of the test of fit, a narrower range is tried
FITS_WELL = 0.25  # which must reach this, since the first to pass .05 is still bent by its ends
FEWEST_VALUES = 4  # that a narrowed range keeps, since a curve has three parameters
TOO_FEW = "fewer than two grid values have data"
NO_CROSSING = "the fractions never cross one half"
OUTSIDE = "the fitted midpoint lies outside the grid"
NO_FIT = "the counts reject every curve, even near the crossing"
SEVERAL = "the fractions cross one half more than once"


class Crossing(NamedTuple):
    """Where a curve crosses one half, or why that is not known."""

    midpoint: Midpoint | None
    reason: str = ""  # why there is none
    fit_p: float = nan
    low: float = nan  # the least and the greatest x that were fitted
    high: float = nan
    n: int = 0  # the trials from one to the other


class Range(NamedTuple):
    """The values of x to which one curve was fitted."""

    kept: np.ndarray  # whether each x is within it
    is_above: np.ndarray  # whether its curve is above one half at each x
    fit_p: float


def find_crossing(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float = 1) -> Crossing:
    """From all values of x if a curve fits them, and otherwise from the widest range around the
    crossing where one does. Counts at the same x are pooled."""
    x, place = np.unique(np.asarray(x, float)[n > 0], return_inverse=True)
    k, n = (np.bincount(place, np.asarray(each, float)[n > 0]) for each in (k, n))
    if len(x) < 2:
        return Crossing(None, TOO_FEW, n=int(n.sum()))
    if (k / n).min() >= 0.5 or (k / n).max() <= 0.5:
        return Crossing(None, NO_CROSSING, n=int(n.sum()))
    tried: list[Range] = []
    for each in _narrowing(x, k, n):
        tried.append(each)
        if not each.fit_p < (FITS if each.kept.all() else FITS_WELL):
            break
    kept, is_above, p = max(tried, key=lambda it: it.fit_p)
    if p < REJECTED:
        return Crossing(None, NO_FIT, tried[0].fit_p, n=int(n.sum()))
    # The values that were left out must not lie on the other side of one half than the curve.
    agreeing = np.where(is_above, k, n - k)
    if (special.bdtr(agreeing, n.astype(int), 0.5)[~kept] < REJECTED).any():
        return Crossing(None, SEVERAL, tried[0].fit_p, n=int(n.sum()))
    midpoint = fit_midpoint(x[kept], k[kept], n[kept], widening)
    low, high = x[kept].min(), x[kept].max()
    if not low <= midpoint.value <= high:
        return Crossing(None, OUTSIDE if kept.all() else NO_FIT, n=int(n.sum()))
    return Crossing(midpoint, "", p, low, high, int(n[kept].sum()))


def _narrowing(x: np.ndarray, k: np.ndarray, n: np.ndarray) -> Iterator[Range]:
    """Each range drops the tenth of the values that lie furthest from the midpoint."""
    kept, fewest = np.ones(len(x), bool), max(FEWEST_VALUES, len(x) // 4)
    while True:
        shape = shapes(x[kept], k[kept], n[kept])[0]
        slope, midpoint, _ = shape.line
        is_perfect = separation(x[kept], k[kept], n[kept])
        p = (nan if kept.all() else 1.0) if is_perfect else fit_p(shape)
        yield Range(kept, slope * (shape.scale.x(midpoint) - x) > 0, p)
        if kept.sum() <= fewest or np.isnan(midpoint):
            return
        count = max(kept.sum() - ceil(kept.sum() / 10), fewest)
        nearest = np.flatnonzero(kept)[np.abs(shape.counts.x - midpoint).argsort()[:count]]
        kept = np.isin(np.arange(len(x)), nearest)


def _binomial(k: np.ndarray, n: np.ndarray, p: np.ndarray) -> np.ndarray:
    """The chance of k successes, without the half second that `scipy.stats` takes to import."""
    log_ways = -special.betaln(k + 1, n - k + 1) - np.log1p(n)
    return np.exp(log_ways + k * np.log(p) + (n - k) * np.log1p(-p))


def fit_p(shape: Shape) -> float:
    """Of the deviance. That is far from χ² where cells have few trials or extreme chances, so it
    is held against the scaled χ² with its exact mean and variance."""
    (x, k, n), (slope, midpoint, _) = shape.counts, shape.line
    if len(x) < 3:
        return nan
    pooled = np.full(len(x), k.sum() / n.sum())
    p = pooled if np.isnan(midpoint) else special.expit(slope * (midpoint - x))
    p = p.clip(1e-12, 1 - 1e-12)

    def deviance(k: np.ndarray, n: np.ndarray, p: np.ndarray) -> np.ndarray:
        return 2 * (special.rel_entr(k, n * p) + special.rel_entr(n - k, n * (1 - p)))

    cell = np.repeat(np.arange(len(x)), n.astype(int) + 1)
    outcomes = np.hstack([np.arange(each + 1) for each in n.astype(int)])
    chances, values = (it(outcomes, n[cell], p[cell]) for it in (_binomial, deviance))
    means = np.bincount(cell, chances * values)
    variance = chances @ (values - means[cell]) ** 2 + 1e-12
    scale, df = variance / (2 * means.sum()), 2 * means.sum() ** 2 / variance
    return float(special.chdtrc(max(df - 2, df / 3), deviance(k, n, p).sum() / scale))
