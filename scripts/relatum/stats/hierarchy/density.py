"""The posterior density of shares and populations, with each person's own values summed out.

Each logit of a model's followers is normal, about a mean that is linear in their predictors. The
shares of each condition have a flat Dirichlet prior: they are exponential variables over their sum.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

CACHED = 2**16  # numbers that are worked on at a time
NARROWEST = -5  # a log SD far beyond its prior, under which single precision would give nonsense
RULED_OUT = -1e9  # a log likelihood


@dataclass(frozen=True)
class Population:
    """One model's regression. A position has its coefficients, and then its log SDs."""

    predictors: np.ndarray  # by person, dimension and coefficient
    prior_mean: np.ndarray  # of independent normal priors on a position
    prior_sd: np.ndarray

    @classmethod
    def without_parameters(cls, people: int) -> "Population":
        return cls(np.empty((people, 0, 0)), np.empty(0), np.empty(0))

    @property
    def dimensions(self) -> int:
        return self.predictors.shape[1]

    @cached_property
    def _flat(self) -> np.ndarray:
        return self.predictors.reshape(-1, self.predictors.shape[2])

    def normals(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Means by person, position and dimension, and log SDs by the last two."""
        count = self.predictors.shape[2]
        means = (self._flat @ positions[:, :count].T).reshape(-1, self.dimensions, len(positions))
        return means.swapaxes(1, 2), np.maximum(positions[:, count:], NARROWEST)

    def gradient(self, of_means: np.ndarray, of_log_sds: np.ndarray) -> np.ndarray:
        """From gradients in the form of `normals`."""
        by_position = of_means.swapaxes(0, 1).reshape(len(of_log_sds), -1)
        return np.hstack([by_position @ self._flat, of_log_sds])


def log_normals(logits: np.ndarray, means: np.ndarray, log_sds: np.ndarray) -> np.ndarray:
    """The log density of each draw under each of some populations, by population and draw."""
    precisions = np.exp(-2 * log_sds)
    return (
        (means * precisions) @ logits.T
        - precisions @ (logits**2).T / 2
        + _constant(means, log_sds, precisions)[:, None]
    )


def _constant(means: np.ndarray, log_sds: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    squares = np.einsum("...d,...d->...", means * precisions, means)
    return -squares / 2 - (log_sds + math.log(2 * math.pi) / 2).sum(-1)


class Marginal:
    """Everyone's likelihood under one model's population, from pools of one size."""

    def __init__(self, population: Population, logits: np.ndarray, log_weights: np.ndarray) -> None:
        """By person and draw. Someone whose weights are `RULED_OUT` says nothing of it."""
        self.population, self.logits, self.log_weights = population, logits, log_weights
        self.offsets = log_weights.max(1, keepdims=True)
        self.counts = self.offsets > RULED_OUT
        # A normal log density is linear in x and its square, so matrix products do all the sums.
        relative, ones = (log_weights - self.offsets)[..., None], np.ones((*log_weights.shape, 1))
        self.powers = np.concatenate([logits, logits**2, ones], 2, dtype=np.float32)
        terms = np.concatenate([logits, logits**2, ones, relative], 2, dtype=np.float32)
        self.terms = terms.swapaxes(1, 2).copy()

    def half(self, second: bool) -> "Marginal":
        """The same estimate from half of each pool."""
        parts = (np.array_split(it, 2, 1)[second] for it in (self.logits, self.log_weights))
        return Marginal(self.population, next(parts), next(parts) + math.log(2) * self.counts)

    @np.errstate(over="ignore", invalid="ignore")  # matmul now and then reports these of sane input
    def __call__(self, positions: np.ndarray) -> tuple[np.ndarray, ...]:
        """By person and position: the log likelihood, and its gradients in mean and log SD."""
        (means, log_sds), d = self.population.normals(positions), self.population.dimensions
        precisions = np.exp(-2 * log_sds)
        factors = np.ones((*means.shape[:2], 2 * d + 2), np.float32)
        factors[..., :d], factors[..., d:-2] = means * precisions, -precisions / 2
        factors[..., -2] = _constant(means, log_sds, precisions)
        sums, shifts = np.empty_like(factors[..., 1:]), np.empty(means.shape[:2], np.float32)
        people = max(CACHED // (len(positions) * self.terms.shape[2]), 1)
        for first in range(0, len(means), people):
            some = slice(first, first + people)
            logs = factors[some] @ self.terms[some]
            logs -= logs.max(2, out=shifts[some])[..., None]
            np.matmul(np.exp(logs, out=logs), self.powers[some], out=sums[some])
        moments = sums[..., :-1] / sums[..., -1:]
        gaps = moments[..., :d] - means
        squares = moments[..., d:] - means * (means + 2 * gaps)
        logs = np.log(sums[..., -1], dtype=float) + shifts
        return logs * self.counts + self.offsets, gaps * precisions, squares * precisions - 1


class Posterior:
    """A position has each model's own, and then the logs of each condition's exponentials."""

    def __init__(self, models: list[Marginal | np.ndarray], conditions: np.ndarray) -> None:
        """A model with no parameter is each person's log likelihood."""
        self.models, self.conditions = models, conditions
        populations = [it.population for it in models if isinstance(it, Marginal)]
        self.prior_mean = np.hstack([[], *(it.prior_mean for it in populations)])
        self.prior_sd = np.hstack([[], *(it.prior_sd for it in populations)])
        sizes = [len(it.population.prior_sd) if isinstance(it, Marginal) else 0 for it in models]
        ends = np.cumsum(sizes)
        self.slices = [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]
        self.members = (conditions == np.arange(conditions.max() + 1)[:, None]).astype(float)
        self.n_shares = len(models) * len(self.members) if len(models) > 1 else 0

    def half(self, second: bool) -> "Posterior":
        halves = [it.half(second) if isinstance(it, Marginal) else it for it in self.models]
        return Posterior(halves, self.conditions)

    def shares(self, positions: np.ndarray) -> np.ndarray:
        """By model, condition and position."""
        shape = len(self.models), len(self.members), len(positions)
        if not self.n_shares:
            return np.ones(shape)
        odds = np.exp(positions[:, -self.n_shares :].T).reshape(shape)
        return odds / odds.sum(0)

    def people(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """By person and position, the log likelihood; by model too, the probability that she
        follows it; and the gradient of the likelihood in each population."""
        logs, found = np.log(self.shares(positions))[:, self.conditions], []
        for number, (model, own) in enumerate(zip(self.models, self.slices, strict=True)):
            if isinstance(model, Marginal):
                own_logs, *slopes = model(positions[:, own])
                logs[number] += own_logs
                found.append((number, model, slopes))
            else:
                logs[number] += model[:, None]
        peaks = logs.max(0)
        follows = np.exp(logs - peaks)
        follows /= (totals := follows.sum(0))
        gradients = []
        for number, marginal, (of_means, of_sds) in found:
            weights = (follows[number] * marginal.counts)[..., None]
            gradients.append(
                marginal.population.gradient(weights * of_means, (weights * of_sds).sum(0))
            )
        return peaks + np.log(totals), follows, gradients

    def __call__(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log density, and its gradient."""
        logs, follows, gradients = self.people(positions)
        own, log_odds = positions[:, : len(self.prior_sd)], positions[:, len(self.prior_sd) :]
        scores, odds = (own - self.prior_mean) / self.prior_sd, np.exp(log_odds)
        if self.n_shares:
            expected = self.members.sum(1, keepdims=True) * self.shares(positions)
            gradients.append((self.members @ follows - expected).reshape(self.n_shares, -1).T)
        height = logs.sum(0) - (scores**2).sum(1) / 2 + (log_odds - odds).sum(1)
        return height, np.hstack(gradients) + np.hstack([-scores / self.prior_sd, 1 - odds])
