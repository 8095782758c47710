"""Rote memory: each feedback moves an item's ties towards the option shown."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values

PARAMETERS = {"rate": Parameter(0, 1), "alpha": Parameter(0, 1)}


def start(p: Values, n_items: int, n_options: int) -> np.ndarray:
    return np.zeros((n_items, n_options))


def choose(ties: np.ndarray, p: Values, trial: Trial) -> np.ndarray:
    """Someone who attends (α) and recalls an option chooses it, and otherwise guesses."""
    chances, guess = np.empty(ties.shape[1]), 1.0
    for option in range(len(chances)):
        guess -= p.alpha * ties[trial.item, option]
    for option in range(len(chances)):
        chances[option] = p.alpha * ties[trial.item, option] + max(guess, 0) / len(chances)
    return chances


def learn(ties: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> None:
    if outcome.answer >= 0:
        for option in range(ties.shape[1]):
            ties[trial.item, option] *= 1 - p.rate
        ties[trial.item, outcome.answer] += p.rate


observe = learn


def latents(ties: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    return {"recall": ties[trial.item].sum()}
