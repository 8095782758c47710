"""What binomial counts say of the midpoint of a curve that is logistic in some power of x.

All of it is read from the signed root z of the profile likelihood ratio, against the midpoint. The
slope and the power are both profiled out, so doubt about the curve's shape widens the interval.
With few trials the plain likelihood favours slopes that are too steep, and its 95% interval covers
about 90% of the time. So it is multiplied by a power of Jeffreys's prior, which also gives
separated outcomes an estimate.
"""

from dataclasses import dataclass
from math import nan
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow parts only when they are used
from numpy.typing import ArrayLike
from scipy import special

from relatum.stats.intervals import Z
from relatum.stats.scales import Scale, derivative, raised, scales

PENALTY = 0.4  # that power, from the simulation in benchmarks/thresholds.py. Firth's is 1
TIE = 1.0  # scales this near to the best in χ² count as its equals in an interval
REJECTED = 0.01  # the level at which a test of fit rejects a curve
REACH = 16.0  # how far from the estimate a limit is sought, in ranges of x
SIDE = np.geomspace(1e-3, REACH, 32)  # the distances at which z is tabulated


class Counts(NamedTuple):
    """With x from 0 to 1."""

    x: np.ndarray
    successes: np.ndarray
    trials: np.ndarray

    def log_likelihood(self, logits: np.ndarray, penalty: float) -> np.ndarray:
        """The last axis of the logits runs along x."""
        x, k, n = self
        log_p = special.log_expit(logits)
        weights = n * np.exp(2 * log_p - logits) + 1e-150
        total = weights.sum(-1, keepdims=True)
        spread = (weights * (x - (weights * x).sum(-1, keepdims=True) / total) ** 2).sum(-1)
        jeffreys = np.log(total[..., 0] * spread) / 2
        return (n * log_p - (n - k) * logits).sum(-1) + penalty * jeffreys

    def best(self, penalty: float) -> "Line":
        """By Fisher's scoring, with steps halved until they gain."""
        x, k, n = self
        logits, slope = np.zeros(len(x)), 0.0
        height = float(self.log_likelihood(logits, penalty))
        for _ in range(100):
            p = special.expit(logits)
            weights = n * p * special.expit(-logits) + 1e-150
            total = weights.sum()
            centred = x - weights @ x / total
            spread = weights @ centred**2
            leverage = weights * (1 / total + centred**2 / spread)
            score = k - n * p + penalty * leverage * (0.5 - p)
            shift, turn = score.sum() / total, score @ centred / spread
            if shift**2 * total + turn**2 * spread < 1e-11:
                break
            for share in 0.5 ** np.arange(30):
                tried = logits + share * (shift + turn * centred)
                if (reached := float(self.log_likelihood(tried, penalty))) > height:
                    break
            else:
                break
            logits, slope, height = tried, slope - share * turn, reached
        return Line(slope, x[0] + logits[0] / slope if abs(slope) > 1e-6 else nan, height)

    def profile(self, midpoints: np.ndarray) -> np.ndarray:
        """At each midpoint the best penalised log likelihood, on ever finer grids of slopes and
        then at the top of a parabola."""
        gaps = midpoints[:, None, None] - self.x
        gaps /= np.abs(gaps).max(-1, keepdims=True)
        centres = np.zeros((len(midpoints), 1))
        for width in 9 / 3.0 ** np.arange(6):
            tried = centres + np.linspace(-width, width, 7)
            heights = self.log_likelihood(np.sinh(tried)[..., None] * gaps, PENALTY)
            highest = heights.argmax(1)[:, None]
            centres = np.take_along_axis(tried, highest, 1)
        left, middle, right = np.take_along_axis(heights, highest.clip(1, 5) + np.r_[-1:2], 1).T
        bend = 2 * middle - left - right + 1e-12
        is_peak = middle >= np.maximum(left, right)
        return np.where(is_peak, middle + (right - left) ** 2 / (8 * bend), heights.max(1))


class Line(NamedTuple):
    """The logit is slope × (midpoint − x). With no slope at all, the midpoint is NaN."""

    slope: float
    midpoint: float
    log_likelihood: float


class Shape(NamedTuple):
    """The curve that fits best on one scale."""

    scale: Scale
    counts: Counts  # on that scale, as are the lines
    line: Line  # by plain maximum likelihood, unless the outcomes are separated
    misfit: float  # its χ² against the best scale's


def shapes(x: np.ndarray, k: np.ndarray, n: np.ndarray) -> list[Shape]:
    """The best comes first. Separated outcomes are fitted perfectly on every scale."""
    is_separated, found = bool(separation(x, k, n)), []
    for scale in scales(x):
        counts = Counts(scale.unit(x[n > 0]), k[n > 0], n[n > 0])
        line = counts.best(PENALTY if is_separated else 0)
        found.append(Shape(scale, counts, line, 0 if is_separated else -2 * line.log_likelihood))
    least = min(each.misfit for each in found)
    found = [each._replace(misfit=round(each.misfit - least, 6)) for each in found]
    return sorted(found, key=lambda it: it.misfit)


def curve(x: np.ndarray, slope: float, midpoint: float, power: float) -> np.ndarray:
    """The chance of success. `slope` is the fall of its logit by x, at the midpoint."""
    distance = (raised(x, power) - raised(midpoint, power)) / derivative(midpoint, power)
    return special.expit(-slope * distance)


@dataclass(frozen=True)
class Midpoint:
    """In the units of x. Where the counts show no slope at all, the value is NaN."""

    value: float  # by plain maximum likelihood, unless the outcomes are separated
    slope: float  # at the midpoint
    places: np.ndarray  # in rising order
    scores: np.ndarray  # z at each of them, which never falls
    power: float = 1.0  # of x, in which the best curve is logistic

    def z(self, midpoint: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(midpoint, float), self.places, self.scores)

    def at(self, z: ArrayLike) -> np.ndarray:
        """The midpoint with this score, or NaN where the counts set no such limit."""
        return np.interp(np.asarray(z, float), self.scores, self.places, nan, nan)

    def interval(self) -> tuple[float, float]:
        low, high = self.at([-Z, Z])
        return float(low), float(high)


def separation(x: np.ndarray, k: np.ndarray, n: np.ndarray) -> tuple[float, float] | None:
    """The values between which successes and failures part with no overlap, if they do."""
    for below, above in ((x[k > 0], x[k < n]), (x[k < n], x[k > 0])):
        if (low := below.max(initial=-np.inf)) <= (high := above.min(initial=np.inf)):
            return float(low), float(high)
    return None


def _scores(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Rising values of x, and z at each, if the curve is logistic on this scale."""
    _, centre, height = shape.counts.best(PENALTY)
    around = np.clip(np.nan_to_num(centre, nan=REACH), -REACH, REACH)
    places = np.r_[around - SIDE[::-1], around, around + SIDE]
    roots = np.sqrt(2 * (height - shape.counts.profile(places)).clip(0))
    below, above = (
        np.maximum.accumulate(it) for it in (roots[len(SIDE) :: -1], roots[len(SIDE) :])
    )
    return shape.scale.x(places), np.r_[-below[:0:-1], 0, above[1:]]


def fit_midpoint(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float = 1) -> Midpoint:
    """From two or more values of x that have trials. `widening` divides every z."""
    found = shapes(x, k, n)
    tables = [_scores(each) for each in found]
    low, high = np.clip(separation(x, k, n) or (x.min(), x.min()), x.min(), x.max())
    reach, gap = 2 * REACH * np.ptp(x), low + (high - low) * np.array([0, 1e-9, 1 - 1e-9, 1])
    places = np.hstack([gap, *(own for own, _ in tables)])
    places = np.unique(places.clip(x.min() - reach, x.max() + reach))
    squares = [
        np.interp(places, *table) ** 2 + max(it.misfit - TIE, 0)
        for it, table in zip(found, tables, strict=True)
    ]
    roots = np.sqrt(np.min(squares, axis=0))
    roots[(low < places) & (places < high)] = 0  # a step anywhere in the gap fits perfectly
    # A place between two that fit, each on its own scale, fits on some scale between those.
    centre = int(roots.argmin())
    below = np.minimum.accumulate(roots[:centre])
    above = np.minimum.accumulate(roots[:centre:-1])[::-1]
    scale, _, line, _ = found[0]
    value = float(scale.x(line.midpoint))
    with np.errstate(divide="ignore", over="ignore"):  # a midpoint far off the grid may round to 0
        slope = line.slope * derivative(value, scale.power) / scale.length
    return Midpoint(value, slope, places, np.r_[-below, 0, above] / widening, scale.power)


def widening_for_repeats(x: np.ndarray, outcomes: np.ndarray, subjects: np.ndarray) -> float:
    """Where each subject is tried at several x: how much wider the midpoint's cluster-robust
    interval is than the binomial one. It is never taken to be narrower."""
    values, place = np.unique(x, return_inverse=True)
    _, subject = np.unique(subjects, return_inverse=True)
    if len(values) < 2 or not (count := subject.max()):
        return 1.0
    counts = shapes(values, np.bincount(place, outcomes), np.bincount(place))[0].counts
    slope, midpoint, _ = counts.best(PENALTY)
    if np.isnan(midpoint):
        return 1.0
    design = np.c_[np.ones(len(x)), counts.x[place] - midpoint]
    p = special.expit(-slope * design[:, 1])
    influence = design @ np.linalg.pinv(design.T * p * (1 - p) @ design)[0]
    robust = (np.bincount(subject, influence * (outcomes - p)) ** 2).sum() * (count + 1) / count
    ratio = np.sqrt(robust / (influence**2 * p * (1 - p)).sum())
    return max(1.0, float(ratio * special.stdtrit(count, 0.975) / Z))


class Difference(NamedTuple):
    """Between two midpoints, with its interval and test."""

    difference: float
    ci_low: float
    ci_high: float
    statistic: float  # the likelihood ratio's χ², with one degree of freedom
    p: float


def difference(first: Midpoint, second: Midpoint) -> Difference:
    """Of independent curves, each with a slope of its own."""
    common = np.linspace(first.at(0), second.at(0), 401)
    statistic = float((first.z(common) ** 2 + second.z(common) ** 2).min())
    angles = np.linspace(0, np.pi / 2, 46)
    one, other = Z * np.cos(angles), Z * np.sin(angles)
    low, high = (first.at(-one) - second.at(other)).min(), (first.at(one) - second.at(-other)).max()
    p = float(special.chdtrc(1, statistic))
    return Difference(first.value - second.value, float(low), float(high), statistic, p)


class PowerLaw(NamedTuple):
    """A midpoint as a power of a setting, with the test of that fit."""

    exponent: float
    ci_low: float
    ci_high: float
    coefficient: float  # the midpoint where the setting is 1
    fit_statistic: float  # χ² against a free midpoint for each setting
    fit_df: int
    fit_p: float


def power_law(settings: np.ndarray, midpoints: list[Midpoint]) -> PowerLaw:
    """Fit midpoint = coefficient × setting ** exponent to two or more positive midpoints. Where
    they reject that law, there is no exponent."""
    centre = np.log(settings).mean()
    logs, heights = np.log(settings) - centre, np.log([each.value for each in midpoints])

    def misfit(exponent: float) -> tuple[float, float]:
        """The least χ² with this exponent, and the log height that gives it."""
        ends = heights - exponent * logs
        tried = np.linspace(ends.min() - 0.1, ends.max() + 0.1, 2001)
        curves = zip(midpoints, logs, strict=True)
        total = np.sum([it.z(np.exp(tried + exponent * log)) ** 2 for it, log in curves], axis=0)
        return float(total.min()), float(tried[total.argmin()])

    start = np.polyfit(logs, heights, 1)[0]
    found = scipy.optimize.minimize_scalar(lambda it: misfit(it)[0], bounds=(start - 1, start + 1))
    exponent, (least, height), df = float(found.x), misfit(found.x), len(midpoints) - 2
    p = float(special.chdtrc(df, least)) if df else nan
    if p < REJECTED:
        return PowerLaw(nan, nan, nan, nan, least, df, p)
    allowed = least + Z**2

    def limit(direction: int) -> float:
        for end in exponent + direction * 2.0 ** np.arange(-3, 4):
            if misfit(end)[0] > allowed:
                return scipy.optimize.brentq(
                    lambda it: misfit(it)[0] - allowed, exponent, end, xtol=1e-6
                )
        return nan

    coefficient = float(np.exp(height - exponent * centre))
    return PowerLaw(exponent, limit(-1), limit(1), coefficient, least if df else nan, df, p)
