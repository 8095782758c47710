"""The point d at which proportions cross one half, on the curve 1 / (1 + exp(c (x - d)))."""

import warnings
from dataclasses import dataclass
from math import nan

import numpy as np
from scipy import optimize, special

from relatum.stats.midpoints import Midpoint, fit_midpoint, separation


@dataclass
class Threshold:
    """The plain names are the least-squares fit; `ml_` is from the binomial likelihood."""

    threshold: float = nan
    ci_low: float = nan
    ci_high: float = nan
    slope: float = nan
    status: str = "ok"
    ml_threshold: float = nan
    ml_ci_low: float = nan
    ml_ci_high: float = nan
    ml_slope: float = nan
    reason: str = ""
    separated_low: float = nan  # the grid values between which separated outcomes part
    separated_high: float = nan
    ml_fit_p: float = nan  # of the deviance: a small one says that the counts are not logistic


def logistic(x: np.ndarray, c: float, d: float) -> np.ndarray:
    return special.expit(-c * (x - d))


def fit_threshold(x: np.ndarray, successes: np.ndarray, trials: np.ndarray) -> Threshold:
    return fit_curve(x, successes, trials)[0]


def fit_curve(
    x: np.ndarray, successes: np.ndarray, trials: np.ndarray, widening: float = 1
) -> tuple[Threshold, Midpoint | None]:
    """Also the likelihood of the midpoint, where that lies within the grid."""
    x, k, n = (np.asarray(each, float)[trials > 0] for each in (x, successes, trials))
    if len(x) < 2:
        reason = "fewer than two grid values have data"
        return Threshold(status="too_few_values", reason=reason), None
    if (k / n).min() >= 0.5 or (k / n).max() <= 0.5:
        return Threshold(status="no_crossing", reason="the fractions never cross one half"), None
    result, midpoint = Threshold(), fit_midpoint(x, k, n, widening)
    if is_inside := x.min() <= midpoint.value <= x.max():
        result.ml_threshold, result.ml_slope = midpoint.value, midpoint.slope
        result.ml_ci_low, result.ml_ci_high = midpoint.interval()
    if gap := separation(x, k, n):
        result.status, (low, high) = "separated", gap
        result.separated_low, result.separated_high = gap
        where = f"at {low:g}" if low == high else f"between {low:g} and {high:g}"
        result.reason = f"the outcomes are separated {where}, so least squares has no fit"
    else:
        _add_least_squares(result, x, k / n, midpoint)
        result.ml_fit_p = _fit_p(x, k, n, midpoint) if is_inside else nan
    return result, midpoint if is_inside else None


def _fit_p(x: np.ndarray, k: np.ndarray, n: np.ndarray, midpoint: Midpoint) -> float:
    expected = n * logistic(x, midpoint.slope, midpoint.value)
    deviance = 2 * (special.rel_entr(k, expected) + special.rel_entr(n - k, n - expected)).sum()
    return float(special.chdtrc(len(x) - 2, deviance)) if len(x) > 2 else nan


def _add_least_squares(
    result: Threshold, x: np.ndarray, fractions: np.ndarray, near: Midpoint
) -> None:
    origin, span = x.min(), np.ptp(x)
    start = near.slope * span, float(np.clip(np.nan_to_num((near.value - origin) / span), 0, 1))
    try:
        c, d, error = _least_squares((x - origin) / span, fractions, start)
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
    with warnings.catch_warnings(action="ignore", category=optimize.OptimizeWarning):
        (c, d), covariance = optimize.curve_fit(logistic, x, fractions, start, maxfev=5000)
    return c, d, np.sqrt(covariance[1, 1])
