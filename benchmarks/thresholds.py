"""The threshold's interval and the search, on simulated networks. Nothing here is timed."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy import special

from relatum.stats import placement
from relatum.stats.crossing import NO_FIT, SEVERAL, find_crossing
from relatum.stats.logistic import Threshold, fit_threshold

Chances = Callable[[np.ndarray, float, float], np.ndarray]  # from x, the midpoint and its slope
CURVES: dict[str, Chances] = {
    "logistic in α": lambda x, d, slope: special.expit(slope * (d - x)),
    "logistic in log α": lambda x, d, slope: special.expit(slope * d * np.log(d / x)),
}
OTHER_CURVES: dict[str, Chances] = {  # which no power of α makes logistic
    "normal in α": lambda x, d, slope: special.ndtr(slope * (d - x) / 1.6),
    "Weibull": lambda x, d, slope: 0.5 ** ((x / d) ** (slope * d / np.log(4))),
    "with 10% guesses": lambda x, d, slope: 0.05 + 0.9 * special.expit(slope * (d - x)),
}
PAPER_SLOPE = 14  # of the archive's logit at its threshold, over rules from 0.1 to 1
SLOPES = (7, PAPER_SLOPE, 28)
MIDPOINTS = (0.25, 0.55)  # each simulated curve draws one from this range
GRIDS = ((15, 1), (5, 3), (10, 3), (9, 12), (18, 100))  # values, and networks at each
PRECISION, CAP = 0.02, 4000


def _covers(fit: Threshold, truth: float) -> bool:
    """A limit that the data do not set excludes nothing."""
    return not (fit.ml_ci_low > truth or fit.ml_ci_high < truth)


def _on_a_grid(
    values: int, each: int, chances: Chances, slope: float, rng: np.random.Generator
) -> tuple[Threshold, float]:
    x, n, truth = np.linspace(0.1, 1, values), np.full(values, each), rng.uniform(*MIDPOINTS)
    return fit_threshold(x, rng.binomial(n, chances(x, truth, slope)), n), truth


def coverage(replicates: int = 600) -> Iterator[str]:
    cases = [*product(CURVES, GRIDS, SLOPES), *product(OTHER_CURVES, GRIDS[-2:], [PAPER_SLOPE])]
    for name, (values, each), slope in cases:
        rng, chances = np.random.default_rng(0), (CURVES | OTHER_CURVES)[name]
        runs = [_on_a_grid(values, each, chances, slope, rng) for _ in range(replicates)]
        ours = [_covers(*run) for run in runs if np.isfinite(run[0].ml_threshold)]
        theirs = [it.ci_low < truth < it.ci_high for it, truth in runs if np.isfinite(it.ci_low)]
        rejected = sum(it.ml_reason in (NO_FIT, SEVERAL) for it, _ in runs)
        yield (
            f"{name}, {values} values x {each}, slope {slope}: likelihood {np.mean(ours):.1%} of "
            f"{len(ours)}, and {rejected} with no curve; least squares {np.mean(theirs):.1%} of "
            f"{len(theirs)}"
        )


def _fit(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float = 1) -> Threshold:
    return Threshold().with_crossing(find_crossing(x, k, n, widening))


def searched(
    chances: Chances, slope: float, rng: np.random.Generator, precision: float = PRECISION
) -> tuple[bool, int]:
    """The steps of the workflow's rounds: whether they end on the truth, and their networks."""
    x, truth = np.linspace(0.1, 1, 257), rng.uniform(*MIDPOINTS)
    k, n = np.zeros((2, len(x)), int)
    while True:
        for i, count in placement.place(x, k, n, placement.round_size(n.sum())).items():
            n[i] += count
            k[i] += rng.binomial(count, chances(x[i], truth, slope))
        if n.sum() >= placement.FEWEST:
            fit = _fit(x, k, n, placement.WIDENING)
            if placement.is_done(fit, precision, x, k, n, placement.WIDENING) or n.sum() >= CAP:
                return np.isfinite(fit.ml_threshold) and _covers(fit, truth), n.sum()


def _evenly(chances: Chances, slope: float, rng: np.random.Generator) -> int:
    """With a twentieth more at each of 18 values until it is as precise."""
    x, truth = np.linspace(0.1, 1, 18), rng.uniform(*MIDPOINTS)
    each = max(3, int(100 / slope))  # far too few to stop at
    k = rng.binomial(each, p := chances(x, truth, slope))
    while 18 * each < CAP and not placement.is_precise(_fit(x, k, np.full(18, each)), PRECISION):
        more = 1 + each // 20
        k, each = k + rng.binomial(more, p), each + more
    return 18 * each


def search(replicates: int = 200) -> Iterator[str]:
    for (name, chances), slope in product(CURVES.items(), SLOPES):
        rng = np.random.default_rng(0)
        covered, networks = np.mean([searched(chances, slope, rng) for _ in range(replicates)], 0)
        even = np.mean([_evenly(chances, slope, rng) for _ in range(replicates // 10)])
        yield (
            f"{name}, slope {slope}: {networks:.0f} networks, {networks / even:.0%} of an even "
            f"grid's {even:.0f}; {covered:.1%} of {replicates} intervals cover"
        )
