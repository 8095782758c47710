"""What binomial counts say of the midpoint d of the curve 1 / (1 + exp(c (x - d))).

All of it is read from one curve: the signed root z of the profile likelihood ratio, against d.
With few trials the plain likelihood favours slopes that are too steep, and its 95% interval covers
about 90% of the time. So it is multiplied by a power of Jeffreys's prior, which also gives
separated outcomes an estimate.
"""

from dataclasses import dataclass
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from relatum.stats.intervals import Z

PENALTY = 0.4  # that power, from the simulation in benchmarks/thresholds.py. Firth's is 1
REACH = 16.0  # how far from the estimate a limit is sought, in ranges of x
SIDE = np.geomspace(1e-4, REACH, 60)  # the distances at which z is tabulated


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

    def best(self, penalty: float) -> tuple[float, float, float]:
        """The slope, the midpoint, and the log likelihood there."""

        def loss(line: np.ndarray) -> float:
            return -float(self.log_likelihood(line[0] - line[1] * self.x, penalty))

        found = optimize.minimize(loss, np.zeros(2), jac="3-point", options={"gtol": 1e-7})
        intercept, slope = found.x
        return slope, intercept / slope if abs(slope) > 1e-6 else nan, -found.fun

    def profile(self, midpoints: np.ndarray) -> np.ndarray:
        """At each midpoint the best penalised log likelihood, on ever finer grids of slopes."""
        centres, gaps = np.zeros((len(midpoints), 1)), midpoints[:, None, None] - self.x
        for width in 9 / 6.0 ** np.arange(5):
            tried = centres + np.linspace(-width, width, 13)
            heights = self.log_likelihood(np.sinh(tried)[..., None] * gaps, PENALTY)
            centres = np.take_along_axis(tried, heights.argmax(1)[:, None], 1)
        return heights.max(1)


@dataclass(frozen=True)
class Midpoint:
    """In the units of x. Where the counts show no slope at all, the value is NaN."""

    value: float  # by plain maximum likelihood, unless the outcomes are separated
    slope: float
    places: np.ndarray  # in rising order
    scores: np.ndarray  # z at each of them, which never falls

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


def fit_midpoint(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float = 1) -> Midpoint:
    """From two or more values of x that have trials. `widening` divides every z."""
    origin, span = x.min(), np.ptp(x)  # so that learning rates do as well as rules
    counts = Counts((x - origin) / span, k, n)
    slope, centre, height = counts.best(PENALTY)
    around = np.clip(np.nan_to_num(centre, nan=REACH), -REACH, REACH)
    places = np.r_[around - SIDE[::-1], around, around + SIDE]
    roots = np.sqrt(2 * (height - counts.profile(places)).clip(0))
    below, above = (
        np.maximum.accumulate(it) for it in (roots[len(SIDE) :: -1], roots[len(SIDE) :])
    )
    if not separation(x, k, n):
        slope, centre, _ = counts.best(0)
    scores = np.r_[-below[:0:-1], 0, above[1:]] / widening
    return Midpoint(origin + span * centre, slope / span, origin + span * places, scores)


def widening_for_repeats(x: np.ndarray, outcomes: np.ndarray, subjects: np.ndarray) -> float:
    """Where each subject is tried at several x: how much wider the midpoint's cluster-robust
    interval is than the binomial one. It is never taken to be narrower."""
    values, place = np.unique(x, return_inverse=True)
    _, subject = np.unique(subjects, return_inverse=True)
    if len(values) < 2 or not (count := subject.max()):
        return 1.0
    unit = (values - values.min()) / np.ptp(values)
    slope, midpoint, _ = Counts(unit, np.bincount(place, outcomes), np.bincount(place)).best(
        PENALTY
    )
    if np.isnan(midpoint):
        return 1.0
    design = np.c_[np.ones(len(x)), unit[place] - midpoint]
    p = special.expit(-slope * design[:, 1])
    influence = design @ np.linalg.pinv(design.T * p * (1 - p) @ design)[0]
    robust = (np.bincount(subject, influence * (outcomes - p)) ** 2).sum() * (count + 1) / count
    ratio = np.sqrt(robust / (influence**2 * p * (1 - p)).sum())
    return max(1.0, float(ratio * special.stdtrit(count, 0.975) / Z))


class Difference(NamedTuple):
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
    exponent: float
    ci_low: float
    ci_high: float
    coefficient: float  # the midpoint where the setting is 1
    fit_statistic: float  # χ² against a free midpoint for each setting
    fit_df: int
    fit_p: float


def power_law(settings: np.ndarray, midpoints: list[Midpoint]) -> PowerLaw:
    """Fit midpoint = coefficient × setting ** exponent to two or more positive midpoints. Where
    they scatter significantly about it, the interval widens by the usual heterogeneity factor."""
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
    found = optimize.minimize_scalar(lambda it: misfit(it)[0], bounds=(start - 1, start + 1))
    exponent, (least, height), df = float(found.x), misfit(found.x), len(midpoints) - 2
    p = float(special.chdtrc(df, least)) if df else nan
    allowed = least + (special.stdtrit(df, 0.975) ** 2 * least / df if p < 0.05 else Z**2)

    def limit(direction: int) -> float:
        for end in exponent + direction * 2.0 ** np.arange(-3, 4):
            if misfit(end)[0] > allowed:
                return optimize.brentq(lambda it: misfit(it)[0] - allowed, exponent, end, xtol=1e-6)
        return nan

    coefficient = float(np.exp(height - exponent * centre))
    return PowerLaw(exponent, limit(-1), limit(1), coefficient, least if df else nan, df, p)
