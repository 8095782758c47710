"""The threshold's interval and the search, on simulated networks. Nothing here is timed."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import special

from relatum.stats import placement
from relatum.stats.logistic import Threshold, fit_threshold

PAPER_SLOPE = 14  # of the archive's curve, over rules from 0.1 to 1
MIDPOINTS = (0.25, 0.55)  # each simulated curve draws one from this range
GRIDS = ((15, 1), (5, 3), (10, 3), (9, 12))  # values, and networks at each
PRECISION, CAP = 0.02, 4000


def _covers(fit: Threshold, truth: float) -> bool:
    """A limit that the data do not set excludes nothing."""
    return not (fit.ml_ci_low > truth or fit.ml_ci_high < truth)


def _on_a_grid(
    values: int, each: int, slope: float, rng: np.random.Generator
) -> tuple[Threshold, float]:
    x, n, truth = np.linspace(0.1, 1, values), np.full(values, each), rng.uniform(*MIDPOINTS)
    return fit_threshold(x, rng.binomial(n, special.expit(slope * (truth - x))), n), truth


def coverage(replicates: int = 1000) -> Iterator[str]:
    for (values, each), slope in product(GRIDS, (7, PAPER_SLOPE, 28)):
        rng = np.random.default_rng(0)
        runs = [_on_a_grid(values, each, slope, rng) for _ in range(replicates)]
        ours = [_covers(*run) for run in runs if np.isfinite(run[0].ml_threshold)]
        theirs = [it.ci_low < truth < it.ci_high for it, truth in runs if np.isfinite(it.ci_low)]
        yield (
            f"{values} values x {each}, slope {slope}: likelihood {np.mean(ours):.1%} of "
            f"{len(ours)}; least squares {np.mean(theirs):.1%} of {len(theirs)}"
        )


def _searched(slope: float, rng: np.random.Generator) -> tuple[bool, int]:
    """The steps of the workflow's rounds."""
    x, truth = np.linspace(0.1, 1, 257), rng.uniform(*MIDPOINTS)
    k, n = np.zeros((2, len(x)), int)
    while True:
        for i, count in placement.place(x, k, n, placement.round_size(n.sum())).items():
            n[i] += count
            k[i] += rng.binomial(count, special.expit(slope * (truth - x[i])))
        if n.sum() >= placement.FEWEST:
            fit = fit_threshold(x, k, n)
            is_done = placement.is_precise(fit, PRECISION) or placement.is_out_of_range(x, k, n)
            if is_done or n.sum() >= CAP:
                return np.isfinite(fit.ml_threshold) and _covers(fit, truth), n.sum()


def _evenly(slope: float, rng: np.random.Generator) -> int:
    """With one more network at each of 18 values until it is as precise, which favours the grid."""
    x, truth = np.linspace(0.1, 1, 18), rng.uniform(*MIDPOINTS)
    each = max(3, int(100 / slope))  # far too few to stop at
    k = rng.binomial(each, chances := special.expit(slope * (truth - x)))
    while 18 * each < CAP and not placement.is_precise(
        fit_threshold(x, k, np.full(18, each)), PRECISION
    ):
        k, each = k + rng.binomial(1, chances), each + 1
    return 18 * each


def search(replicates: int = 300) -> Iterator[str]:
    for slope in (7, PAPER_SLOPE, 28):
        rng = np.random.default_rng(0)
        covered, networks = np.mean([_searched(slope, rng) for _ in range(replicates)], axis=0)
        even = np.mean([_evenly(slope, rng) for _ in range(replicates // 6)])
        yield (
            f"slope {slope}: {networks:.0f} networks, {networks / even:.0%} of an even grid's "
            f"{even:.0f}; {covered:.1%} of {replicates} intervals cover"
        )
