"""Guessing."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values

PARAMETERS: dict[str, Parameter] = {}
COMPILE = False  # with no parameters it runs once for each person


def start(p: Values, n_items: int, n_options: int) -> np.ndarray:
    return np.full(n_options, 1 / n_options)


def choose(even: np.ndarray, p: Values, trial: Trial) -> np.ndarray:
    return even


def learn(even: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> None:
    pass


observe = learn
