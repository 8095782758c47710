"""The threshold's interval and the search, on simulated networks. Nothing here is timed."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy import special

from relatum.stats import placement
from relatum.stats.crossing import NO_FIT, SEVERAL, find_crossing
from relatum.stats.intervals import Z
from relatum.stats.logistic import Threshold, fit_threshold
from relatum.stats.midpoints import shapes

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


def _covered(runs: list[tuple[Threshold, float]]) -> str:
    ours = [_covers(*run) for run in runs if np.isfinite(run[0].ml_threshold)]
    theirs = [it.ci_low < truth < it.ci_high for it, truth in runs if np.isfinite(it.ci_low)]
    rejected = sum(it.ml_reason in (NO_FIT, SEVERAL) for it, _ in runs)
    return (
        f"likelihood {np.mean(ours):.1%} of {len(ours)}, and {rejected} with no curve; least "
        f"squares {np.mean(theirs):.1%} of {len(theirs)}"
    )


def coverage(replicates: int = 200) -> Iterator[str]:
    """So many for each curve, grid and slope. They are summed by grid, and by slope."""
    rng = np.random.default_rng(0)
    for name, chances in CURVES.items():
        runs = {
            (grid, slope): [_on_a_grid(*grid, chances, slope, rng) for _ in range(replicates)]
            for grid, slope in product(GRIDS, SLOPES)
        }
        for grid in GRIDS:
            own = [run for slope in SLOPES for run in runs[grid, slope]]
            yield f"{name}, {grid[0]} values x {grid[1]}: {_covered(own)}"
        for slope in SLOPES:
            own = [run for grid in GRIDS for run in runs[grid, slope]]
            yield f"{name}, slope {slope}: {_covered(own)}"
    for name, chances in OTHER_CURVES.items():
        own = [_on_a_grid(*GRIDS[-1], chances, PAPER_SLOPE, rng) for _ in range(replicates)]
        yield f"{name}, on the largest grid: {_covered(own)}"


def _is_far_from_precise(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float) -> bool:
    """By a standard error that takes the curve's shape and slope as known. This saves most fits."""
    scale, counts, (slope, midpoint, _), _ = shapes(x, k, n)[0]
    if not 0 < midpoint < 1:
        return False
    p = special.expit(slope * (midpoint - counts.x))
    arm = widening * Z / (abs(slope) * np.sqrt(counts.trials @ (p * (1 - p))))
    return bool(scale.x(midpoint + arm) - scale.x(midpoint) > 1.2 * PRECISION)


def _fit(x: np.ndarray, k: np.ndarray, n: np.ndarray, widening: float = 1) -> Threshold:
    return Threshold().with_crossing(find_crossing(x, k, n, widening))


def _searched(chances: Chances, slope: float, rng: np.random.Generator) -> tuple[bool, int]:
    """The steps of the workflow's rounds: whether they end on the truth, and their networks."""
    x, truth = np.linspace(0.1, 1, 257), rng.uniform(*MIDPOINTS)
    k, n = np.zeros((2, len(x)), int)
    while True:
        for i, count in placement.place(x, k, n, placement.round_size(n.sum())).items():
            n[i] += count
            k[i] += rng.binomial(count, chances(x[i], truth, slope))
        is_early = n.sum() < placement.FEWEST or _is_far_from_precise(x, k, n, placement.WIDENING)
        if not is_early or n.sum() >= CAP:
            fit = _fit(x, k, n, placement.WIDENING)
            if placement.is_done(fit, PRECISION, x, k, n, placement.WIDENING) or n.sum() >= CAP:
                return np.isfinite(fit.ml_threshold) and _covers(fit, truth), n.sum()


def _evenly(chances: Chances, slope: float, rng: np.random.Generator) -> int:
    """With a twentieth more at each of 18 values until it is as precise."""
    x, truth = np.linspace(0.1, 1, 18), rng.uniform(*MIDPOINTS)
    each = max(3, int(100 / slope))  # far too few to stop at
    k = rng.binomial(each, p := chances(x, truth, slope))
    while 18 * each < CAP and (
        _is_far_from_precise(x, k, n := np.full(18, each), 1)
        or not placement.is_precise(_fit(x, k, n), PRECISION)
    ):
        more = 1 + each // 20
        k, each = k + rng.binomial(more, p), each + more
    return 18 * each


def search(replicates: int = 200) -> Iterator[str]:
    rng = np.random.default_rng(0)
    for slope, (name, chances) in product(SLOPES[::-1], CURVES.items()):
        covered, networks = np.mean([_searched(chances, slope, rng) for _ in range(replicates)], 0)
        even = np.mean([_evenly(chances, slope, rng) for _ in range(replicates // 10)])
        yield (
            f"{name}, slope {slope}: {networks:.0f} networks, {networks / even:.0%} of an even "
            f"grid's {even:.0f}; {covered:.1%} of {replicates} intervals cover"
        )
