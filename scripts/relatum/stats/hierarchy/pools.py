"""One person's likelihood under one model, as a pool of weighted draws of her parameters.

A draw is a vector of logits. Summing weight times density over a pool gives the probability of her
choices under any population, with no further run of the model.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from relatum.stats import importance
from relatum.stats.importance import effective_size, normalised

OfLogits = Callable[[np.ndarray], np.ndarray]  # a logarithm for each row
KEPT = 8  # times the effective size that is wanted: the most draws that a pool keeps
HOLE = 4  # a half whose log likelihood is so far below the other's adds nothing, however far
ELSEWHERE = 0.2  # of a person's draws suit a broad population, whatever they aim at


def broad(logits: np.ndarray) -> np.ndarray:
    """The log density, but for a constant, of a population that spans the whole ranges."""
    return -(logits**2).sum(1) / 8


def _guarded(aim: OfLogits, logits: np.ndarray, log_weights: np.ndarray) -> np.ndarray:
    """At these draws, the aim mixed with a broad one. Otherwise a stray draw would get a huge
    weight, and a population that wandered onto it would find a false peak there."""
    parts = np.array([aim(logits), broad(logits)])
    parts -= importance.log_sum_exp(parts + log_weights, 1)[:, None]
    return np.logaddexp(parts[0] + math.log(1 - ELSEWHERE), parts[1] + math.log(ELSEWHERE))


@dataclass(frozen=True)
class Pool:
    """Distinct draws, in no order. `aim` is always the log density of a population."""

    logits: np.ndarray
    log_weights: np.ndarray
    is_guess: bool = False  # it only shows where to draw
    spent: int = 0  # runs of the model, on this pool and on those that it replaced

    @classmethod
    def from_posterior(cls, quantiles: np.ndarray, log_evidence: float, rng: Generator) -> "Pool":
        """From a sample of the posterior under a uniform prior on the quantiles."""
        distinct, counts = np.unique(quantiles, axis=0, return_counts=True)
        logits, order = np.log(distinct / (1 - distinct)), rng.permutation(len(counts))
        logs = log_evidence + np.log(counts / len(quantiles)) - importance.log_logistic(logits.T)
        return cls(logits[order], logs[order])

    def widened(self, more: int, sd: float, rng: Generator) -> "Pool":
        """With further dimensions, of which nothing is known yet."""
        normal = rng.standard_normal((len(self.logits), more))
        logs = self.log_weights + (normal**2 / 2 + math.log(sd * math.sqrt(2 * math.pi))).sum(1)
        return Pool(np.c_[self.logits, sd * normal], logs, True) if more else self

    def effective_size(self, aim: OfLogits) -> float:
        """How many independent draws of her posterior it is worth."""
        if self.is_guess:
            return 0
        return effective_size(normalised(self.log_weights + aim(self.logits)))

    def thinned(self, aim: OfLogits, size: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """Logits and log weights of exactly this size, whose two halves share no draw."""
        logs, halves = _guarded(aim, self.logits, self.log_weights), []
        whole = np.arange(len(logs))
        for own in (whole[::2], whole[1::2] if len(logs) > 1 else whole):
            mass = self.log_weights[own] + logs[own]
            chosen = own[importance.resample(normalised(mass), size // 2, rng)]
            total = importance.log_sum_exp(mass) - math.log(size // 2 * (1 + (len(logs) == 1)))
            halves.append((self.logits[chosen], total - logs[chosen]))
        logits, log_weights = map(np.concatenate, zip(*halves, strict=True))
        return logits, log_weights

    def redrawn(
        self, log_likelihood: OfLogits, aim: OfLogits, wanted: float, most: int, rng: Generator
    ) -> "Pool | None":
        """Ever larger pools, each drawn where the last two point, until one has the effective size
        that is `wanted`, or `most` runs are spent, when the best stays. None if every run
        failed."""
        earlier: list[Pool] = []
        pool, best, count = self, self, max(round(3 * wanted), 128)
        while pool.effective_size(aim) < wanted and pool.spent + count <= most:
            guides, dimensions = [*earlier, pool], pool.logits.shape[1]
            logits = np.vstack([it.logits for it in guides])
            logs = np.hstack([it.log_weights for it in guides])
            logs += _guarded(aim, logits, logs)
            needed = min(8 * dimensions + 8, len(logs) / 4)
            weights = importance.tempered(np.zeros(len(logs)), logs, needed)[0]
            proposal = importance.fitted(logits, weights, rng)
            logits = proposal.draw_logits(count, rng).clip(-importance.EDGE, importance.EDGE)
            logs = log_likelihood(logits) - proposal.log_density(logits) - math.log(count)
            if np.isinf(logs).all():
                return None
            earlier = [] if pool.is_guess else [pool]
            pool = Pool(*_lightened(logits, logs, aim, wanted, rng), spent=pool.spent + count)
            size = pool.effective_size(aim)
            best = pool if size >= best.effective_size(aim) else best
            count = round(count * np.clip(1.5 * wanted / size, 1.5, 3))
        return self if pool is self else replace(best, spent=pool.spent)


def _lightened(
    logits: np.ndarray, logs: np.ndarray, aim: OfLogits, wanted: float, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of little weight are dropped at random, and those that stay make up for them."""
    weights = normalised(logs + _guarded(aim, logits, logs))
    chances = np.minimum(KEPT * max(wanted, 64) * weights, 1)
    kept = rng.permutation(np.flatnonzero(rng.random(len(logs)) < chances))
    return logits[kept], logs[kept] - np.log(chances[kept])


class Precision(NamedTuple):
    """Parts of each quantity's posterior precision. Noise in the pools acts like further data."""

    noise: np.ndarray
    real: np.ndarray


def precision(halves: np.ndarray, values: np.ndarray) -> Precision:
    """`halves` has log likelihoods by half of the pool, person and posterior draw. `values` is by
    draw and quantity. What both halves show of a quantity is real, and their gap is noise."""
    halves = np.maximum(halves, halves.max(0) - HOLE)
    halves -= halves.mean(2, keepdims=True)
    scores = (values - values.mean(0)) / (values.std(0) + 1e-12)
    shapes = np.array([scores, (scores**2 - scores.var(0)) / math.sqrt(2)])  # slope and curvature
    # Products are of two sets of draws, since the square of one would add that one's own error.
    (a, b), (c, d) = (
        halves[:, None, :, part::2] @ shapes[:, part::2] / (len(values) / 2) for part in (0, 1)
    )
    return Precision(((a - b) * (c - d)).sum((0, 1)) / 4, (a * d + b * c).sum((0, 1)) / 2)
