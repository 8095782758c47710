"""Each feedback strengthens one item's memory, and every memory fades on every trial."""

import numpy as np

from relatum import Parameter

PARAMETERS = {"rate": Parameter(0, 1), "decay": Parameter(0.001, 0.5, log=True)}


def start(p, n_items, n_options):
    return np.zeros((n_items, n_options))


def choose(memory, p, trial):
    recalled = memory[trial.item]
    return recalled + (1 - recalled.sum()) / len(recalled)


def learn(memory, p, trial, outcome):
    if outcome.answer >= 0:
        memory[trial.item] *= 1 - p.rate
        memory[trial.item, outcome.answer] += p.rate
    memory *= 1 - p.decay


observe = learn  # a study trial teaches as much
