"""Memories that form by chance, with a file of data beside the model."""

from pathlib import Path

import numpy as np

from relatum.alignment.interface import Parameter

PARAMETERS = {"rate": Parameter(0, 1)}
DATA_FILES = ["lapse.txt"]
LAPSE = float(Path(__file__).with_name("lapse.txt").read_text())


def predict(task, parameters, rng):
    known, rows = np.zeros(task.n_items), []
    for item in task.items:
        sure = (1 - LAPSE) * known[item]
        rows.append(sure * np.eye(task.n_options)[task.answers[item]] + (1 - sure) / task.n_options)
        known[item] = max(known[item], rng.random() < parameters["rate"])
    return np.array(rows)
