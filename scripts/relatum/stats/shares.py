"""The shares of a population that follow each model, from each person's evidence.

This is the random-effects model of `bayesian_selection`, with the same prior of 1 a model. Its
posterior is sampled here, since the variational one is far too narrow when people's data are weak.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from relatum.stats import importance

DRAWS = 8192  # for each model but one
KEPT = 4000


class Shares(NamedTuple):
    draws: np.ndarray  # from the posterior, by draw and model
    log_evidence: float  # of the group
    omnibus_risk: float  # the probability that all models are equally common
    ess: float

    @property
    def mean(self) -> np.ndarray:
        return self.draws.mean(0)

    @property
    def exceedance(self) -> np.ndarray:
        return np.bincount(self.draws.argmax(1), minlength=len(self.mean)) / len(self.draws)

    @property
    def protected_exceedance(self) -> np.ndarray:
        return (1 - self.omnibus_risk) * self.exceedance + self.omnibus_risk / len(self.mean)


def _from_cube(points: np.ndarray) -> np.ndarray:
    """Stick-breaking, which makes uniform points into flat Dirichlet shares."""
    left = np.c_[
        np.ones(len(points)), (points ** (1 / np.arange(points.shape[1], 0, -1))).cumprod(1)
    ]
    return -np.diff(left, append=0)


def posterior(log_evidence: np.ndarray, rng: Generator) -> Shares:
    """By participant and model. -inf rules a model out."""
    order = special.softmax(log_evidence, axis=1).sum(0).argsort()  # the rare ones break off first
    best, models = log_evidence.max(1, keepdims=True), len(order)
    relative = np.exp(log_evidence - best)[:, order]

    def log_likelihood(points: np.ndarray) -> np.ndarray:
        parts = np.array_split(_from_cube(points), 1 + len(points) * len(relative) // 10**6)
        return np.hstack([np.log(relative @ each.T + 1e-300).sum(0) for each in parts])

    found = importance.sample(log_likelihood, models - 1, DRAWS * max(models - 1, 1), rng)
    kept = rng.permutation(importance.resample(found.weights, KEPT, rng))
    risk = special.expit(np.log(relative.mean(1)).sum() - found.log_evidence)
    return Shares(
        _from_cube(found.points[kept])[:, order.argsort()],
        found.log_evidence + best.sum(),
        float(risk),
        importance.effective_size(found.weights),
    )


def interval(draws: np.ndarray) -> np.ndarray:
    return np.quantile(draws, (0.025, 0.975), axis=0)
