"""`rlwm`, where the slow process is a habit: it strengthens a choice whatever its reward (after
Collins's WMH model)."""

from relatum import Outcome, Trial, Values
from relatum.modelling.models.built_in import rlwm

PARAMETERS, UNIT_REWARDS = rlwm.PARAMETERS, True
start, choose, latents = rlwm.start, rlwm.choose, rlwm.latents


def learn(state: rlwm.State, p: Values, trial: Trial, outcome: Outcome) -> None:
    rlwm.update(state, p, trial, outcome, 1.0)
