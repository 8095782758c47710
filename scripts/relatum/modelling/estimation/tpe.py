"""The tree-structured Parzen estimator (TPE; Bergstra et al., 2011), with hyperopt's settings.

For each parameter, a mixture of Gaussians describes the few best points so far, and another the
rest. Of some candidates drawn from the first, it proposes the one with the highest ratio of the two
densities. From the same seed, its proposals are those of `hyperopt.fmin`.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from scipy.special import ndtr

from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.spec import Values

RANDOM = 20  # so many proposals are uniform, before there are mixtures
CANDIDATES = 24
BEST = 0.25  # times the square root of the number of points, are the best
RECENT = 25  # so many points have their full weight in a mixture, and older ones fade
NARROWEST = 100  # a component's SD is at least the range over this


def minimise(
    losses: Callable[[list[Values]], Iterable[float]],
    parameters: dict[str, Parameter],
    evaluations: int,
    rng: Generator,
    ahead: int = 1,
) -> list[tuple[float, Values]]:
    """Every loss that the search met, with its values. A failure's loss is infinite.

    A proposal depends on the earlier losses only through which of them are the best, and a new
    loss seldom is. So several can be proposed `ahead`, and evaluated together. Those that rested on
    a wrong guess are dropped before their loss is taken, so `ahead` never changes the result.
    """
    free = sorted((name for name, it in parameters.items() if it.low < it.high), reverse=True)
    axes = [_Axis(ranges.span(parameters[name]), parameters[name].step) for name in free]
    seeds = rng.integers(2**31 - 1, size=evaluations if free else 1)
    points, found = np.empty((len(free), len(seeds))), np.full(len(seeds), np.inf)
    history: list[tuple[float, Values]] = []
    while (done := len(history)) < len(seeds):
        guesses, draws = [], []
        for n in range(done, min(max(done + ahead, RANDOM), len(seeds))):
            guesses.append(is_best := _is_best(found[:n]))
            own = default_rng(seeds[n])
            for axis, row in zip(axes, points, strict=True):
                row[n] = axis.propose(row[:n], is_best, own)
            at = dict(zip(free, points[:, n].tolist(), strict=True))
            draws.append(
                {key: ranges.value_at(it, at.get(key, 0)) for key, it in parameters.items()}
            )
        results = iter(losses(draws))
        for n, (guess, values) in enumerate(zip(guesses, draws, strict=True), done):
            if (guess != _is_best(found[:n])).any():
                break
            found[n] = loss = next(results)
            history.append((loss, values))
    return history


def _is_best(losses: np.ndarray) -> np.ndarray:
    is_best = np.zeros(len(losses), bool)
    if len(losses) >= RANDOM:
        is_best[losses.argsort()[: math.ceil(BEST * math.sqrt(len(losses)))]] = True
    return is_best


class _Mixture(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    sds: np.ndarray


class _Axis(NamedTuple):
    """A parameter's offsets from the low end of its range, and the step of their grid."""

    span: float
    step: float | None

    def propose(self, earlier: np.ndarray, is_best: np.ndarray, rng: Generator) -> float:
        if not is_best.any():
            return self._on_grid(rng.uniform(0, self.span))
        best, rest = self._mixture(earlier[is_best]), self._mixture(earlier[~is_best])
        candidates = np.array(list(dict.fromkeys(self._candidates(best, rng))))
        ratios = self._density(best, candidates) / self._density(rest, candidates)
        return float(candidates[ratios.argmax()])

    def _on_grid(self, offset: float) -> float:
        return round(offset / self.step) * self.step if self.step else offset

    def _mixture(self, points: np.ndarray) -> _Mixture:
        """A component on each point, which is as wide as the larger gap to its neighbours, and one
        in the middle that is as wide as the range."""
        count, order = len(points), points.argsort()
        middle = points[order].searchsorted(self.span / 2)
        order = np.concatenate([order[:middle], [count], order[middle:]])
        means, weights = np.concatenate([points, [self.span / 2]])[order], _fading(count)[order]
        gaps = np.concatenate([[0], means[1:] - means[:-1], [0]])
        sds = np.maximum(np.maximum(gaps[:-1], gaps[1:]), self.span / min(count + 2, NARROWEST))
        sds[middle] = self.span
        return _Mixture(weights / weights.sum(), means, np.minimum(sds, self.span))

    def _candidates(self, mixture: _Mixture, rng: Generator) -> list[float]:
        found: list[float] = []
        means, sds = mixture.means.tolist(), mixture.sds.tolist()
        while len(found) < CANDIDATES:
            component = rng.multinomial(1, mixture.weights).argmax()
            if (
                0
                <= (offset := means[component] + sds[component] * rng.standard_normal())
                < self.span
            ):
                found.append(self._on_grid(offset))
        return found

    def _density(self, mixture: _Mixture, offsets: np.ndarray) -> np.ndarray:
        """Up to a constant. On a grid, it is the mass of all that rounds to each offset."""
        weights, means, sds = mixture
        if not self.step:
            return np.exp(-0.5 * ((offsets[:, None] - means) / sds) ** 2) @ (weights / sds)
        ends = np.add.outer([-self.step / 2, self.step / 2], offsets).clip(0, self.span)
        below, above = ndtr((ends[..., None] - means) / sds) @ weights
        return above - below


@lru_cache(maxsize=256)
def _fading(count: int) -> np.ndarray:
    """The weights of so many points from the oldest on, and last that of the widest component."""
    faded = np.linspace(1 / count, 1, max(count - RECENT, 0))
    return np.concatenate([faded, np.ones(count + 1 - len(faded))])
