"""Memories that fade, with a helper beside the file."""

import numpy as np
from recall import choice

from relatum.alignment.interface import Parameter

PARAMETERS = {"rate": Parameter(0, 1), "decay": Parameter(0.001, 0.5, log=True)}


def predict(task, parameters, rng, floor):
    strength, rows = np.zeros(task.n_items), []
    for item in task.items:
        rows.append(choice((1 - floor) * strength[item], task.answers[item], task.n_options))
        strength[item] += parameters["rate"] * (1 - strength[item])
        strength *= 1 - parameters["decay"]
    return np.array(rows)
