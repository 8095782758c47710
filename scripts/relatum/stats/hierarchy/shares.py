"""What the draws of the shares say: which model is the commonest, and whether conditions differ.

Both Bayes factors follow from the drawn counts of followers, whose probability under each prior on
the shares has a closed form.
"""

import numpy as np
from scipy import special

from relatum.stats.importance import log_sum_exp

STEPS = 400  # of the integral in an exceedance probability


def _log_under_dirichlet(counts: np.ndarray) -> np.ndarray:
    """The log probability of one assignment of people to models, under a flat prior."""
    models, people = counts.shape[-1], counts.sum(-1)
    logs = special.gammaln(1 + counts).sum(-1) - special.gammaln(models + people)
    return logs + special.gammaln(models)


def _log_mean(logs: np.ndarray) -> float:
    return float(log_sum_exp(logs) - np.log(len(logs)))


def exceedance(counts: np.ndarray) -> np.ndarray:
    """The probability that each model is the commonest, from one condition's counts by draw and
    model. Given those the shares are gamma variables over their sum, and the largest wins."""
    counts, repeats = np.unique(counts, axis=0, return_counts=True)
    grid = np.linspace(0, np.sqrt(counts.max() + 1) + 4, STEPS) ** 2
    levels, which = np.unique(counts, return_inverse=True)
    below = special.gammainc(1 + levels[:, None], grid)[which.reshape(counts.shape)]
    others = [np.delete(below, model, 1).prod(1) for model in range(counts.shape[1])]
    found = np.trapezoid(np.stack(others, 1), below).T @ repeats
    return found / found.sum()


def omnibus_risk(counts: np.ndarray) -> float:
    """The probability that all models are equally common (Rigoux et al. 2014)."""
    equal = -counts.sum(1) * np.log(counts.shape[1])
    return float(special.expit(_log_mean(equal - _log_under_dirichlet(counts))))


def protected_exceedance(counts: np.ndarray) -> np.ndarray:
    """The exceedance, allowing for that risk."""
    risk = omnibus_risk(counts)
    return (1 - risk) * exceedance(counts) + risk / counts.shape[1]


def log_bayes_factor(counts: np.ndarray) -> float:
    """For shares of each condition's own, against common ones. By draw, condition and model."""
    return -_log_mean(_log_under_dirichlet(counts.sum(1)) - _log_under_dirichlet(counts).sum(1))
