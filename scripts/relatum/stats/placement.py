"""Where further trials tell most about the midpoint of a curve, and when to stop.

Nothing here but `is_precise` knows the precision that is wanted. So a search for a tighter one
takes the same steps, and then more.
"""

from collections import Counter

import numpy as np
from scipy import special

from relatum.stats.intervals import Z
from relatum.stats.logistic import Threshold
from relatum.stats.midpoints import PENALTY, Counts, shapes

GROWTH = 0.2  # of a curve's trials, in each round
SMALLEST_ROUND = 18
FIRST_PLACES = 6
FEWEST = 48  # trials before a curve may stop, as an early interval is narrow mostly by luck
PLACES = 2  # that a round's trials are spread over, since each costs a job
FLANK = 2  # present limits. With 1 the slope is too often overrated, and 92% of intervals cover
REUSE = 0.995  # a place that has trials is kept, unless another leaves less of the variance
WIDENING = 1.1  # of the interval, since a search tends to stop when that is narrow by luck
REJECTED = 3.0  # the z beyond which a midpoint is ruled out


def is_precise(fit: Threshold, precision: float) -> bool:
    """Whether both limits of the interval are this near the midpoint."""
    arms = (fit.ml_threshold - fit.ml_ci_low, fit.ml_ci_high - fit.ml_threshold)
    return all(arm <= precision for arm in arms)


def is_done(
    fit: Threshold, precision: float, x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float
) -> bool:
    """A midpoint that was found is within the range."""
    if np.isfinite(fit.ml_threshold):
        return is_precise(fit, precision)
    return is_out_of_range(x, k, n, widening)


def is_out_of_range(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float = 1) -> bool:
    """Whether the counts rule out every midpoint from the least x to the greatest."""
    squares = (each.misfit + _misfit_within(each.counts) for each in shapes(x, k, n))
    return all(each > (REJECTED * widening) ** 2 for each in squares)


def _misfit_within(counts: Counts) -> float:
    """The χ² of the best midpoint from 0 to 1, against the best of all."""
    _, midpoint, height = counts.best(PENALTY)
    if 0 <= midpoint <= 1:
        return 0.0
    return float(2 * (height - counts.profile(np.linspace(0, 1, 21)).max()))


def round_size(so_far: int) -> int:
    """The trials to add to a curve that has so many."""
    return max(SMALLEST_ROUND, round(GROWTH * so_far))


def shares(size: int, parts: int) -> list[int]:
    """Split a whole number into nearly equal parts."""
    return np.diff(np.linspace(0, size, parts + 1).round()).astype(int).tolist()


def place(x: np.ndarray, k: np.ndarray, n: np.ndarray, size: int) -> Counter[int]:
    """So many more trials, by index into the rising `x`. The first are spread evenly.

    A limit of the interval is where the logit is about two standard errors from zero. So each
    part goes where it most lowers the logit's variance somewhat beyond the present limits.
    That favours the midpoint, and its flanks for as long as the slope is in doubt.
    """
    if np.count_nonzero(n) < 2:
        places = np.unique(np.linspace(0, len(x) - 1, min(FIRST_PLACES, size)).round())
        return Counter(
            dict(zip(places.astype(int).tolist(), shares(size, len(places)), strict=False))
        )
    scale, counts, *_ = shapes(x, k, n)[0]
    (slope, midpoint, _), unit = counts.best(PENALTY), scale.unit(x)
    if np.isnan(midpoint):
        slope, midpoint = 0.0, 0.5
    logits = slope * (midpoint - unit)
    each = special.expit(logits) * special.expit(-logits)  # the information in one trial
    weights, centre, added = n * each + 1e-9, np.clip(midpoint, 0, 1), Counter[int]()
    arm = min(FLANK * Z / (abs(slope) * np.sqrt(weights.sum()) + 1e-9), 0.5)
    for part in shares(size, PLACES):
        tried = weights + part * np.diag(each)  # a row for each place
        total = tried.sum(1)
        mean = tried @ unit / total
        spread = (tried * (unit - mean[:, None]) ** 2).sum(1)
        variance = 1 / total + (abs(centre - mean) + arm) ** 2 / spread
        best = int(np.where(n > 0, REUSE * variance, variance).argmin())
        weights = tried[best]
        added[best] += part
    return +added
