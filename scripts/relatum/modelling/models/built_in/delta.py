"""The delta rule of Rescorla and Wagner, with a softmax (Wilson and Collins, 2019, model 3)."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values, softmax

PARAMETERS = {"rate": Parameter(0, 1), "beta": Parameter(0, 20)}
UNIT_REWARDS = True


def start(p: Values, n_items: int, n_options: int) -> np.ndarray:
    return np.full((n_items, n_options), 0.5)


def choose(values: np.ndarray, p: Values, trial: Trial) -> np.ndarray:
    return softmax(values[trial.item], p.beta)


def learn(values: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> None:
    error = outcome.reward - values[trial.item, outcome.choice]
    if not np.isnan(error):
        values[trial.item, outcome.choice] += p.rate * error


def latents(values: np.ndarray, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    own = values[trial.item]
    chosen = own[outcome.choice]
    return {"value": own, "chosen_value": chosen, "prediction_error": outcome.reward - chosen}
