"""The delta rule of Rescorla and Wagner, with a softmax (Wilson and Collins, 2019, model 3)."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values, softmax

PARAMETERS = {"rate": Parameter(0, 1), "beta": Parameter(0, 20)}
UNIT_REWARDS = True
State = tuple[np.ndarray, ...]  # values by item and option, and room for a trial's probabilities


def start(p: Values, n_items: int, n_options: int) -> State:
    return np.full((n_items, n_options), 0.5), np.zeros(n_options)


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    values, chances = state
    return softmax(values[trial.item], p.beta, out=chances)


def learn(state: State, p: Values, trial: Trial, outcome: Outcome) -> None:
    values = state[0]
    error = outcome.reward - values[trial.item, outcome.choice]
    if not np.isnan(error):
        values[trial.item, outcome.choice] += p.rate * error


def latents(state: State, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    own = state[0][trial.item]
    chosen = own[outcome.choice]
    return {"value": own, "chosen_value": chosen, "prediction_error": outcome.reward - chosen}
