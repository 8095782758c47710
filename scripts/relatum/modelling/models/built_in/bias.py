"""Guessing, with a bias towards the first option (Wilson and Collins, 2019, model 1)."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values

PARAMETERS = {"bias": Parameter(0, 1)}  # the probability of the first option


def start(p: Values, n_items: int, n_options: int) -> np.ndarray:
    chances = np.full(n_options, (1 - p.bias) / (n_options - 1))
    chances[0] = p.bias
    return chances


def choose(chances: np.ndarray, p: Values, trial: Trial) -> np.ndarray:
    return chances


def learn(chances: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> None:
    pass


observe = learn
