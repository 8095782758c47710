"""Whether an estimate by importance sampling can be trusted, and what to do if it cannot."""

import math

import numpy as np
from arviz_stats.base import array_stats

from relatum.modelling.estimation.evidence_records import MOST_DRAWS, Estimate

AMPLE, LEAST = 50, 20  # effective draws: under the first, the tail must be light too
HEAVY = 0.7  # Pareto's k, from which on a mean converges too slowly (Vehtari et al. 2024)


def pareto_k(estimate: Estimate) -> float:
    """NaN where the largest weights are too few or too alike to have a tail."""
    tail = np.array(estimate.largest)
    if estimate.count < 25 or len(np.unique(tail)) < 0.8 * len(tail):
        return math.nan
    weights = np.r_[np.zeros(estimate.count - len(tail)), tail]
    with np.errstate(all="ignore"):
        return float(array_stats.pareto_khat(weights[None], r_eff=1.0, tail="right"))


def diagnosed(estimate: Estimate, draws: int) -> dict[str, object]:
    """An estimate's status, its diagnostics, and the reason if it does not hold."""
    if math.isnan(estimate.value):
        reason = "the model gave NaN in every run. Look at its code and its `ranges`"
        return {"status": "failed", "ess": 0, "pareto_k": math.nan, "reason": reason}
    k, ess = pareto_k(estimate), estimate.ess
    is_exact = estimate.se < 1e-9 and ess > 1.5
    if is_exact or ess >= AMPLE or (ess >= LEAST and k < HEAVY):
        return {"status": "ok", "ess": ess, "pareto_k": k, "reason": ""}
    reason = f"its draws are worth only {ess:.0f}. {advice(draws, ess)}"
    return {"status": "unreliable", "ess": ess, "pareto_k": k, "reason": reason}


def advice(draws: int, ess: float) -> str:
    """What to change so that an estimate with so few effective draws holds."""
    if draws >= MOST_DRAWS:
        return "`evidence.draws` is at its limit, so narrow `ranges` or fix a parameter there"
    enough = 2 ** math.ceil(math.log2(max(draws * min(2 * AMPLE / ess, 16), 1024)))
    return f"Raise `evidence.draws` to {min(enough, MOST_DRAWS)}"
