"""The delta rule, and a tendency to repeat recent choices (Wilson and Collins, 2019, model 5)."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values, softmax
from relatum.modelling.models.built_in import delta

PARAMETERS = delta.PARAMETERS | {"choice_rate": Parameter(0, 1), "choice_beta": Parameter(0, 20)}
UNIT_REWARDS = True
State = tuple[np.ndarray, np.ndarray]  # values and the choice kernel, by item and option


def start(p: Values, n_items: int, n_options: int) -> State:
    return np.full((n_items, n_options), 0.5), np.zeros((n_items, n_options))


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    values, kernel = state
    return softmax(p.beta * values[trial.item] + p.choice_beta * kernel[trial.item])


def learn(state: State, p: Values, trial: Trial, outcome: Outcome) -> None:
    kernel = state[1]
    delta.learn(state, p, trial, outcome)
    for option in range(kernel.shape[1]):
        kernel[trial.item, option] *= 1 - p.choice_rate
    kernel[trial.item, outcome.choice] += p.choice_rate


def latents(state: State, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    return delta.latents(state, p, trial, outcome) | {"choice_kernel": state[1][trial.item]}
