"""Each feedback strengthens one item's memory, and every memory fades on every trial."""

import numpy as np

from relatum.modelling.interface import Parameter, Task

PARAMETERS = {
    "rate": Parameter(0, 1),
    "decay": Parameter(0.001, 0.5, log=True),
}


def predict(task: Task, parameters: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    strength = np.zeros(task.n_items)
    probabilities = np.empty((task.n_trials, task.n_options))
    for trial, item in enumerate(task.items):
        probabilities[trial] = (1 - strength[item]) / task.n_options
        probabilities[trial, task.answers[item]] += strength[item]
        strength[item] += parameters["rate"] * (1 - strength[item])
        strength *= 1 - parameters["decay"]
    return probabilities
