"""The delta rule: the chosen option's value moves towards its reward, and choice is a softmax."""

import numpy as np

from relatum.modelling.interface import Parameter, Task

PARAMETERS = {"rate": Parameter(0, 1), "beta": Parameter(0, 20)}


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    values = np.full((task.n_items, task.n_options), 0.5)
    before = np.empty((task.n_trials, task.n_options))
    trials = zip(task.items, task.choices, task.rewards, strict=True)
    for trial, (item, choice, reward) in enumerate(trials):
        before[trial] = values[item]
        if choice >= 0 and not np.isnan(reward):
            values[item, choice] += parameters["rate"] * (reward - values[item, choice])
    odds = np.exp(parameters["beta"] * (before - before.max(1, keepdims=True)))
    return odds / odds.sum(1, keepdims=True)
