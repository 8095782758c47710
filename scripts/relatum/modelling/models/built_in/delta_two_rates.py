"""The delta rule, with one rate for each sign of the error (Niv et al., 2012)."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values
from relatum.modelling.models.built_in import delta

PARAMETERS = {
    "rate_positive": Parameter(0, 1),
    "rate_negative": Parameter(0, 1),
    "beta": Parameter(0, 20),
}
UNIT_REWARDS = True
start, choose, latents = delta.start, delta.choose, delta.latents


def learn(state: delta.State, p: Values, trial: Trial, outcome: Outcome) -> None:
    values = state[0]
    error = outcome.reward - values[trial.item, outcome.choice]
    if not np.isnan(error):
        rate = p.rate_positive if error > 0 else p.rate_negative
        values[trial.item, outcome.choice] += rate * error
