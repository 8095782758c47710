"""Stay after a win and shift after a loss, with noise (Wilson and Collins, 2019, model 2)."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values

PARAMETERS = {"noise": Parameter(0, 1)}  # the probability of a guess
UNIT_REWARDS = True


def start(p: Values, n_items: int, n_options: int) -> np.ndarray:
    return np.full((n_items, n_options), 1 / n_options)


def choose(chances: np.ndarray, p: Values, trial: Trial) -> np.ndarray:
    return chances[trial.item]


def learn(chances: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> None:
    """A win is a reward in the upper half of the range."""
    if not np.isnan(outcome.reward):
        n_options, stays = chances.shape[1], 1.0 if outcome.reward > 0.5 else 0.0
        guess = p.noise / n_options
        chances[trial.item] = guess + (1 - p.noise) * (1 - stays) / (n_options - 1)
        chances[trial.item, outcome.choice] = guess + (1 - p.noise) * stays
