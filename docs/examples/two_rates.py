"""The model and priors of Zorowitz, Solis, Niv and Bennett (2023)."""

import numpy as np
from scipy import stats

from relatum import Parameter, softmax

# Their prior on a rate is Φ(√2 z), for a standard normal z. This beta has its mean and variance.
RATE = Parameter(0, 1, prior=stats.beta(0.576, 0.576))
PARAMETERS = {"beta": Parameter(-40, 40, prior=stats.norm(0, 10)), "eta_p": RATE, "eta_n": RATE}


def start(p, n_items, n_options):
    return np.full(n_options, 0.5)


def choose(values, p, trial):
    return softmax(values, p.beta)


def learn(values, p, trial, outcome):
    error = outcome.reward - values[outcome.choice]
    values[outcome.choice] += (p.eta_p if error > 0 else p.eta_n) * error


def latents(values, p, trial, outcome):
    return {"value": values, "prediction_error": outcome.reward - values[outcome.choice]}
