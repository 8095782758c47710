"""A population's parameters, from each person's posterior under a uniform prior.

In the population each parameter's place in its range has a beta distribution, whose mean has a
uniform prior and whose concentration a log-uniform one. A person's draws are weighed by that
distribution, which gives their likelihood with no further run of the model. Those draws'
noise adds up over people, and passes for knowledge of a parameter that their data hardly inform.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from relatum.stats import importance

LOOSEST, TIGHTEST = 2, 500  # concentrations: from uniform, to an SD of a fiftieth of the range
DRAWS = 4096  # for each parameter
KEPT = 2000


class Population(NamedTuple):
    a: np.ndarray  # the beta distributions' shapes, by posterior draw and parameter
    b: np.ndarray
    ess: float


def information(places: np.ndarray, membership: np.ndarray) -> np.ndarray:
    """By parameter, people's mean Kolmogorov distance of posterior from prior."""
    even = (np.arange(places.shape[1]) + 0.5)[:, None] / places.shape[1]
    return np.average(abs(np.sort(places, axis=1) - even).max(1), 0, membership)


def _shapes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, tightness = np.hsplit(points, 2)
    concentration = LOOSEST * (TIGHTEST / LOOSEST) ** tightness
    return mean * concentration, (1 - mean) * concentration


def posterior(places: np.ndarray, membership: np.ndarray, rng: Generator) -> Population:
    """`places` is by person, draw and parameter. `membership` is the probability that a person
    follows this model under its uniform prior; otherwise they tell nothing of its parameters."""
    places, membership = places[membership > 1e-6], membership[membership > 1e-6, None]
    people, draws, parameters = places.shape
    logs = np.concatenate([np.log(places), np.log1p(-places)], 2, dtype=np.float32)
    with np.errstate(divide="ignore"):
        follows, does_not = np.log(membership), np.log1p(-membership)

    def of_part(points: np.ndarray) -> np.ndarray:
        a, b = _shapes(points)
        densities = np.hstack([a - 1, b - 1], dtype=np.float32) @ logs.swapaxes(1, 2)
        own = importance.log_sum_exp(densities, 2) - np.log(draws) - special.betaln(a, b).sum(1)
        return np.logaddexp(follows + own, does_not).sum(0)

    def log_likelihood(points: np.ndarray) -> np.ndarray:
        parts = min(1 + len(points) * people * draws // 10**6, len(points))
        return np.hstack([of_part(each) for each in np.array_split(points, parts)])

    found = importance.sample(log_likelihood, 2 * parameters, DRAWS * max(parameters, 2), rng)
    kept = found.points[importance.resample(found.weights, KEPT, rng)]
    return Population(*_shapes(kept), importance.effective_size(found.weights))
