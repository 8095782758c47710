"""Random-effects Bayesian model selection (Stephan et al. 2009; Rigoux et al. 2014)."""

from typing import NamedTuple

import numpy as np
from scipy import integrate, special


class Selection(NamedTuple):
    expected_frequency: np.ndarray
    exceedance: np.ndarray  # the probability that a model is the commonest
    protected_exceedance: np.ndarray  # the same, allowing that all may be equally common
    omnibus_risk: float  # the probability that they are


def posterior_counts(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the variational Dirichlet posterior, and each participant's part in them."""
    counts = np.ones(evidence.shape[1])
    for _ in range(100_000):
        membership = special.softmax(evidence + special.digamma(counts), axis=1)
        previous, counts = counts, 1 + membership.sum(0)
        if np.abs(counts - previous).max() < 1e-9:
            break
    return counts, membership


def select(log_evidence: np.ndarray) -> Selection:
    """By participant and model, under a flat Dirichlet prior. -inf rules a model out."""
    evidence = np.maximum(log_evidence - log_evidence.max(1, keepdims=True), -1e6)
    models, (counts, membership) = evidence.shape[1], posterior_counts(evidence)
    # The variational free energy. At the fixed point its terms in E[log frequency] cancel.
    unequal = (membership * evidence + special.entr(membership)).sum()
    unequal += special.gammaln(counts).sum() - special.gammaln(counts.sum())
    unequal += special.gammaln(models)
    equal = (special.logsumexp(evidence, axis=1) - np.log(models)).sum()
    risk = float(special.expit(equal - unequal))
    largest = exceedance(counts)
    return Selection(counts / counts.sum(), largest, (1 - risk) * largest + risk / models, risk)


def exceedance(counts: np.ndarray) -> np.ndarray:
    """A Dirichlet draw is a set of gamma draws: integrate over the quantile of each in turn."""

    def beats_the_rest(quantile: float, model: int) -> float:
        value = special.gammaincinv(counts[model], quantile)
        return special.gammainc(np.delete(counts, model), value).prod()

    found = np.array(
        [
            integrate.quad(beats_the_rest, 0, 1, (model,), epsabs=1e-10, full_output=True)[0]
            for model in range(len(counts))
        ]
    )
    return found / found.sum()
