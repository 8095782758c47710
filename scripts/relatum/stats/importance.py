"""Importance sampling for a uniform prior on the unit cube, whose likelihood may be noisy.

A pilot moves a proposal towards the posterior (population Monte Carlo with tempering). Estimates
use only the draws that follow it. Those are independent, so their mean weight is unbiased and its
standard error is the ordinary one. This needs numpy alone, since a model's own job runs it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

# From points by row, to a column for each posterior that the draws must serve.
LogLikelihood = Callable[[np.ndarray], np.ndarray]

FREEDOM = 5  # of a component's t distribution
PRIOR_SHARE, WHOLE_SHARE = 0.1, 0.2  # the rest of a proposal follows the clusters
CLUSTERS = 3
ROUNDS, SMALLEST_ROUND = 16, 128  # a round of the pilot has that part of the draws, or so many
MOST_IN_PILOT = 5 / 8
EDGE = 30  # of logits, beyond which a point would round to the cube's side


def log_sum_exp(values: np.ndarray, axis: int = 0) -> np.ndarray:
    largest = np.nan_to_num(values.max(axis, keepdims=True), neginf=0)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - largest).sum(axis)) + largest.squeeze(axis)


def normalised(log_weights: np.ndarray) -> np.ndarray:
    return np.exp(log_weights - log_sum_exp(log_weights))


def effective_size(weights: np.ndarray) -> float:
    return float(1 / (weights @ weights))


def resample(weights: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Systematically, so that each draw is taken within one of its expected number of times."""
    cumulative = weights.cumsum()
    return cumulative.searchsorted((np.arange(count) + rng.random()) / count * cumulative[-1])


class Component(NamedTuple):
    share: float
    mean: np.ndarray
    root: np.ndarray  # of the scale matrix

    def draw(self, count: int, rng: Generator) -> np.ndarray:
        normal = rng.standard_normal((count, len(self.mean))) @ self.root.T
        return self.mean + normal / np.sqrt(rng.chisquare(FREEDOM, (count, 1)) / FREEDOM)

    def log_density(self, logits: np.ndarray) -> np.ndarray:
        """Times its share."""
        d, square = len(self.mean), (np.linalg.solve(self.root, (logits - self.mean).T) ** 2).sum(0)
        constant = math.lgamma((FREEDOM + d) / 2) - math.lgamma(FREEDOM / 2)
        constant += math.log(self.share) - d / 2 * math.log(FREEDOM * math.pi)
        constant -= np.log(self.root.diagonal()).sum()
        return constant - (FREEDOM + d) / 2 * np.log1p(square / FREEDOM)


@dataclass(frozen=True)
class Proposal:
    """A mixture over logits. The prior has what its components leave, which bounds the weights."""

    dimensions: int
    components: tuple[Component, ...] = ()

    def draw_logits(self, count: int, rng: Generator) -> np.ndarray:
        *counts, rest = rng.multinomial(count, [*(it.share for it in self.components), 0])
        parts = [each.draw(n, rng) for each, n in zip(self.components, counts, strict=True)]
        return np.vstack([*parts, rng.logistic(size=(rest, self.dimensions))])

    def log_ratio(self, logits: np.ndarray) -> np.ndarray:
        """Of its density to the prior's."""
        prior = -(np.logaddexp(0, logits) + np.logaddexp(0, -logits)).sum(1)
        rest = np.full(len(logits), math.log(1 - sum(it.share for it in self.components)))
        return log_sum_exp(
            np.array([rest, *(it.log_density(logits) - prior for it in self.components)])
        )

    def draw(self, count: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """Points, and the log weights that make them a sample of the prior."""
        logits = self.draw_logits(count, rng)
        return _points(logits), -self.log_ratio(logits)


def _points(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-EDGE, EDGE)))


def pilot(
    log_likelihood: LogLikelihood, dimensions: int, draws: int, rng: Generator
) -> tuple[Proposal, int]:
    """A proposal, and how many of the draws are left for it."""
    proposals, size = [Proposal(dimensions)], max(draws // ROUNDS, min(SMALLEST_ROUND, draws // 4))
    if not dimensions:
        return proposals[0], draws
    logits, found, powers = np.empty((0, dimensions)), [], [0.0, 0.0]
    for rounds in range(1, int(MOST_IN_PILOT * draws / size) + 1):
        logits = np.vstack([logits, proposals[-1].draw_logits(size, rng)])
        found.append(log_likelihood(_points(logits[-size:])).reshape(size, -1))
        # All rounds count as one sample, from the mixture of their proposals.
        as_prior = -log_sum_exp(np.array([each.log_ratio(logits) for each in proposals]))
        needed = min(4 * dimensions + 4 * rounds + 8, len(logits) / 4)
        tempered = (_tempered(as_prior, each, needed) for each in np.vstack(found).T)
        targets, reached = zip(*tempered, strict=True)
        proposals.append(_fitted(logits, np.mean(targets, axis=0), rng))
        powers.append(min(reached))
        is_stalled = 0.25 < powers[-1] < 1.25 * powers[-3]  # at 1, or by the likelihood's noise
        if is_stalled or (powers[-1] == 1 and min(map(effective_size, targets)) > 10 * needed):
            break
    return proposals[-1], draws - len(logits)


def _tempered(as_prior: np.ndarray, logs: np.ndarray, needed: float) -> tuple[np.ndarray, float]:
    """Weights for the highest power of the likelihood, up to 1, that leaves this effective size."""
    if np.isfinite(logs).sum() < needed:
        return normalised(as_prior + np.where(np.isfinite(logs), 0, -3)), 0
    for power in np.geomspace(1, 1e-6, 140):
        if effective_size(weights := normalised(as_prior + power * logs)) >= needed:
            break
    return weights, power


def _fitted(logits: np.ndarray, weights: np.ndarray, rng: Generator) -> Proposal:
    """One component over all the draws, and some that EM fits to their bends and clusters."""
    size, dimensions = effective_size(weights), logits.shape[1]
    kept = weights > 1e-4 / len(weights)
    logits, weights = logits[kept], weights[kept] / weights[kept].sum()
    (whole,) = _components(logits, weights[None], size)
    seeds = logits[rng.choice(len(logits), CLUSTERS, p=weights)]
    clusters = [Component(1 / CLUSTERS, seed, whole.root / 2) for seed in seeds]
    for _ in range(12):
        membership = normalised(np.array([each.log_density(logits) for each in clusters]))
        clusters = _components(logits, membership * weights, size)
    rest = 1 - PRIOR_SHARE - WHOLE_SHARE
    scaled = (each._replace(share=rest * each.share) for each in clusters)
    return Proposal(dimensions, (whole._replace(share=WHOLE_SHARE), *scaled))


def _components(logits: np.ndarray, weights: np.ndarray, size: float) -> list[Component]:
    """One for each row of weights. One with few draws leans on the spread of all."""
    weights = weights + 1e-300
    shares, d = weights.sum(1), logits.shape[1]
    means = weights @ logits / shares[:, None]
    sums = [
        (logits - mean).T * own @ (logits - mean) for mean, own in zip(means, weights, strict=True)
    ]
    pooled = np.sum(sums, axis=0)
    pooled += np.diag(pooled.diagonal() * d / size + 1e-10)
    return [
        Component(
            share, mean, np.linalg.cholesky((size * own + 2 * d * pooled) / (size * share + 2 * d))
        )
        for share, mean, own in zip(shares, means, sums, strict=True)
    ]


class Sample(NamedTuple):
    points: np.ndarray
    weights: np.ndarray  # which sum to 1
    log_evidence: float


def sample(log_likelihood: LogLikelihood, dimensions: int, draws: int, rng: Generator) -> Sample:
    proposal, left = pilot(log_likelihood, dimensions, draws, rng)
    points, as_prior = proposal.draw(left, rng)
    log_weights = as_prior + log_likelihood(points)
    return Sample(points, normalised(log_weights), float(log_sum_exp(log_weights)) - math.log(left))


def quantiles(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The central 95% interval."""
    low, high = np.quantile(values, (0.025, 0.975), weights=weights, method="inverted_cdf")
    return float(low), float(high)
