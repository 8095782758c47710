"""Rote memory, which guesses only among the options that it does not know to be taken."""

import numpy as np

from relatum import Trial, Values
from relatum.modelling.models.built_in import memory

PARAMETERS = memory.PARAMETERS
start, learn, observe, latents = memory.start, memory.learn, memory.learn, memory.latents


def choose(ties: np.ndarray, p: Values, trial: Trial) -> np.ndarray:
    """A guess weighs each option by the chance that no other item is recalled to have it."""
    own, free = ties[trial.item], np.ones(ties.shape[1])
    for other in range(len(ties)):
        if other != trial.item:
            for option in range(len(free)):
                free[option] *= 1 - ties[other, option]
    forgotten, total = max(1 - own.sum(), 0), free.sum() + 1e-12 * len(free)
    return p.alpha * (own + forgotten * (free + 1e-12) / total) + (1 - p.alpha) / len(own)
