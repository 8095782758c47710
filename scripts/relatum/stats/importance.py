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
POWERS = np.geomspace(1, 1e-6, 140)  # of the likelihood, in tempering
EDGE = 30  # of logits, beyond which a point would round to the cube's side


def log_sum_exp(values: np.ndarray, axis: int = 0) -> np.ndarray:
    largest = values.max(axis, keepdims=True)
    largest = np.where(np.isfinite(largest), largest, 0)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - largest).sum(axis)) + largest.squeeze(axis)


def log_logistic(columns: np.ndarray) -> np.ndarray:
    """The log density of logits under the prior. Points are columns."""
    return -(abs(columns) + 2 * np.log(1 + np.exp(-abs(columns)))).sum(0)


def normalised(log_weights: np.ndarray) -> np.ndarray:
    odds = np.exp(log_weights - log_weights.max(0))
    return odds / odds.sum(0)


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


class Mixture(NamedTuple):
    """Several components, stacked so that numpy takes them at once."""

    shares: np.ndarray
    means: np.ndarray
    roots: np.ndarray

    def components(self) -> list[Component]:
        return [Component(*each) for each in zip(*self, strict=True)]

    def log_densities(self, columns: np.ndarray) -> np.ndarray:
        """By component and point, the log of its density times its share. Points are columns."""
        d, whitened = len(columns), np.linalg.inv(self.roots) @ (columns - self.means[..., None])
        constant = math.lgamma((FREEDOM + d) / 2) - math.lgamma(FREEDOM / 2)
        constant += FREEDOM / 2 * math.log(FREEDOM) - d / 2 * math.log(math.pi)
        scales = np.log(self.shares) - np.log(self.roots.diagonal(0, 1, 2)).sum(1) + constant
        squares = np.einsum("cdn,cdn->cn", whitened, whitened)
        return scales[:, None] - (FREEDOM + d) / 2 * np.log(FREEDOM + squares)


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
        if not self.components:
            return np.zeros(len(logits))
        columns, mixture = (
            logits.T.copy(),
            Mixture(*map(np.array, zip(*self.components, strict=True))),
        )
        prior = log_logistic(columns)
        rest = prior + math.log(1 - mixture.shares.sum())
        return log_sum_exp(np.vstack([rest, mixture.log_densities(columns)])) - prior

    def log_density(self, logits: np.ndarray) -> np.ndarray:
        return self.log_ratio(logits) + log_logistic(logits.T)

    def draw(self, count: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """Points, and the log weights that make them a sample of the prior."""
        logits = self.draw_logits(count, rng)
        return points_of(logits), -self.log_ratio(logits)


def points_of(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-EDGE, EDGE)))


def pilot(
    log_likelihood: LogLikelihood, dimensions: int, draws: int, rng: Generator
) -> tuple[Proposal, int]:
    """A proposal, and how many of the draws are left for it."""
    proposals, size = [Proposal(dimensions)], max(draws // ROUNDS, min(SMALLEST_ROUND, draws // 4))
    if not dimensions:
        return proposals[0], draws
    logits, found, powers = np.empty((0, dimensions)), [], [0.0, 0.0]
    ratios = np.empty((0, 0))  # by proposal and draw
    for rounds in range(1, int(MOST_IN_PILOT * draws / size) + 1):
        logits = np.vstack([logits, proposals[-1].draw_logits(size, rng)])
        found.append(log_likelihood(points_of(logits[-size:])).reshape(size, -1))
        # All rounds count as one sample, from the mixture of their proposals.
        earlier = np.reshape(
            [each.log_ratio(logits[-size:]) for each in proposals[:-1]], (-1, size)
        )
        ratios = np.vstack([np.hstack([ratios, earlier]), proposals[-1].log_ratio(logits)])
        as_prior = -log_sum_exp(ratios)
        needed = min(4 * dimensions + 4 * rounds + 8, len(logits) / 4)
        softened = (tempered(as_prior, each, needed) for each in np.vstack(found).T)
        targets, reached = zip(*softened, strict=True)
        proposals.append(fitted(logits, np.mean(targets, axis=0), rng))
        powers.append(min(reached))
        is_stalled = 0.25 < powers[-1] < 1.25 * powers[-3]  # at 1, or by the likelihood's noise
        if is_stalled or (powers[-1] == 1 and min(map(effective_size, targets)) > 10 * needed):
            break
    return proposals[-1], draws - len(logits)


def tempered(as_prior: np.ndarray, logs: np.ndarray, needed: float) -> tuple[np.ndarray, float]:
    """Weights for the highest power of the likelihood, up to 1, that leaves this effective size."""
    if np.isfinite(logs).sum() < needed:
        return normalised(as_prior + np.where(np.isfinite(logs), 0, -3)), 0
    for power in POWERS:
        if effective_size(weights := normalised(as_prior + power * logs)) >= needed:
            break
    return weights, power


def fitted(logits: np.ndarray, weights: np.ndarray, rng: Generator) -> Proposal:
    """One component over all the draws, and some that EM fits to their bends and clusters."""
    size, dimensions = effective_size(weights), logits.shape[1]
    kept = weights > 1e-4 / len(weights)
    logits, weights = logits[kept], weights[kept] / weights[kept].sum()
    columns = logits.T.copy()
    (whole,) = _mixture(columns, weights[None], size).components()
    seeds = logits[rng.choice(len(logits), CLUSTERS, p=weights)]
    clusters = Mixture(
        np.full(CLUSTERS, 1 / CLUSTERS), seeds, np.array([whole.root / 2] * CLUSTERS)
    )
    for _ in range(12):
        clusters = _mixture(columns, normalised(clusters.log_densities(columns)) * weights, size)
    scaled = clusters._replace(shares=(1 - PRIOR_SHARE - WHOLE_SHARE) * clusters.shares)
    return Proposal(dimensions, (whole._replace(share=WHOLE_SHARE), *scaled.components()))


def _mixture(columns: np.ndarray, weights: np.ndarray, size: float) -> Mixture:
    """A component for each row of weights. One with few draws leans on the spread of all."""
    weights = weights + 1e-300
    shares, d = weights.sum(1), len(columns)
    means = weights @ columns.T / shares[:, None]
    centred = columns - means[..., None]
    sums = centred * weights[:, None] @ centred.swapaxes(1, 2)
    pooled = sums.sum(0)
    pooled.flat[:: d + 1] += pooled.diagonal() * d / size + 1e-10
    scales = (size * sums + 2 * d * pooled) / (size * shares + 2 * d)[:, None, None]
    return Mixture(shares, means, np.linalg.cholesky(scales))


def quantiles(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The central 95% interval."""
    low, high = np.quantile(values, (0.025, 0.975), weights=weights, method="inverted_cdf")
    return float(low), float(high)
