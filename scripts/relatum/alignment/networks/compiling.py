"""Compile the networks' kernels ahead of the jobs that use them."""

import numpy as np

from relatum.alignment.networks import compiled_engine, learners
from relatum.alignment.networks.batches import KINDS
from relatum.modelling.interface import Task


def compile_network(model: str, features: int, axes: int, options: int) -> None:
    """Compile all that a network's fits, evidence and simulations need, by training it briefly.
    The classifier's kernel depends on the numbers of features and options, and the others' on
    those of features and axes. The aligner uses regression's too, in both directions."""
    kind, trials = KINDS.get(model, model), np.zeros(2, int)
    task = Task(np.zeros((1, features)), np.zeros((options, axes)), trials[:1], trials, trials == 0)
    values = {name: each.low for name, each in learners.PARAMETERS.items()}
    networks = learners.initial_networks(kind, task, np.random.default_rng(0))
    compiled_engine.train(kind, task, networks, learners.learning_of(kind, values, "paper")[0])
