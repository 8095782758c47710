"""The point at which proportions cross one half: by a curve that fits, and by least squares."""

import warnings
from dataclasses import dataclass, replace
from math import nan

import numpy as np
import scipy  # which loads its slow parts only when they are used
from scipy import special

from relatum.stats.crossing import NO_CROSSING, TOO_FEW, Crossing, find_crossing
from relatum.stats.midpoints import Counts, separation


@dataclass
class Threshold:
    """The plain names are of the least-squares fit of 1 / (1 + exp(c (x - d))). Those with `ml_`
    are from the binomial likelihood of a curve that fits."""

    threshold: float = nan
    ci_low: float = nan
    ci_high: float = nan
    slope: float = nan
    status: str = "ok"
    ml_threshold: float = nan
    ml_ci_low: float = nan
    ml_ci_high: float = nan
    ml_slope: float = nan  # the fall of the logit by x, at the threshold
    reason: str = ""
    separated_low: float = nan  # the grid values between which separated outcomes part
    separated_high: float = nan
    ml_fit_p: float = nan
    ml_power: float = nan  # the curve is logistic in this power of x, with 0 for its logarithm
    ml_from: float = nan  # the range of x that it was fitted to
    ml_to: float = nan
    ml_n: int = 0
    ml_reason: str = ""  # why there is no `ml_threshold`

    def with_crossing(self, found: Crossing) -> "Threshold":
        result = replace(self, ml_fit_p=found.fit_p, ml_n=found.n, ml_reason=found.reason)
        if it := found.midpoint:
            result.ml_threshold, result.ml_slope, result.ml_power = it.value, it.slope, it.power
            result.ml_ci_low, result.ml_ci_high = it.interval()
            result.ml_from, result.ml_to = found.low, found.high
        return result


def logistic(x: np.ndarray, c: float, d: float) -> np.ndarray:
    """The curve that falls through one half at d, with steepness c."""
    return special.expit(-c * (x - d))


def fit_threshold(
    x: np.ndarray, successes: np.ndarray, trials: np.ndarray, widening: float = 1
) -> Threshold:
    """Both fits, of the same counts."""
    found = find_crossing(x, successes, trials, widening)
    return least_squares(x, successes, trials).with_crossing(found)


def least_squares(x: np.ndarray, successes: np.ndarray, trials: np.ndarray) -> Threshold:
    """Only the plain names."""
    x, k, n = (np.asarray(each, float)[trials > 0] for each in (x, successes, trials))
    if len(x) < 2:
        return Threshold(status="too_few_values", reason=TOO_FEW)
    if (k / n).min() >= 0.5 or (k / n).max() <= 0.5:
        return Threshold(status="no_crossing", reason=NO_CROSSING)
    result = Threshold()
    if gap := separation(x, k, n):
        result.status, (low, high) = "separated", gap
        result.separated_low, result.separated_high = gap
        where = f"at {low:g}" if low == high else f"between {low:g} and {high:g}"
        result.reason = f"the outcomes are separated {where}, so least squares has no fit"
    else:
        _add_least_squares(result, x, k, n)
    return result


def _add_least_squares(result: Threshold, x: np.ndarray, k: np.ndarray, n: np.ndarray) -> None:
    origin, span = x.min(), np.ptp(x)
    unit = (x - origin) / span
    slope, midpoint, _ = Counts(unit, k, n).best(0)
    try:
        c, d, error = _least_squares(unit, k / n, (slope, np.clip(np.nan_to_num(midpoint), 0, 1)))
    except RuntimeError:
        result.status, result.reason = "fit_failed", "least squares did not converge"
        return
    if not 0 <= d <= 1:
        result.status = "outside_grid"
        result.reason = f"the fitted midpoint, {origin + span * d:.3g}, lies outside the grid"
        return
    result.threshold, result.slope = origin + span * d, c / span
    if np.isfinite(error):
        half = 1.96 * error * span
        result.ci_low, result.ci_high = result.threshold - half, result.threshold + half
    else:
        result.reason = "least squares leaves no residual error, so use the ML interval"


def _least_squares(
    x: np.ndarray, fractions: np.ndarray, start: tuple[float, float]
) -> tuple[float, float, float]:
    with warnings.catch_warnings(action="ignore", category=scipy.optimize.OptimizeWarning):
        (c, d), covariance = scipy.optimize.curve_fit(logistic, x, fractions, start, maxfev=5000)
    return c, d, np.sqrt(covariance[1, 1])
