"""The compiled engine: moves weights in and out of the kernels' layout, and owns their memory."""

import numpy as np

from relatum.alignment.networks import kernels
from relatum.alignment.networks.kernels import WIDTH, Direction, Pass, Weights
from relatum.alignment.networks.learners import HIDDEN, Learning, Network
from relatum.compute.jit import numba_setting
from relatum.compute.simd import aligned_zeros
from relatum.modelling.interface import Task


def _zeros(inputs: int, outputs: int) -> Weights:
    bias = np.zeros(outputs, np.float32)
    return Weights(aligned_zeros(inputs + 1, WIDTH), aligned_zeros(outputs, WIDTH), bias)


def _pass(items: int, outputs: int) -> Pass:
    return Pass(aligned_zeros(items, WIDTH), *np.zeros((2, items, outputs), np.float32))


def _direction(
    network: Network, start: np.ndarray, options: np.ndarray, answers: np.ndarray
) -> Direction:
    (items, inputs), outputs = start.shape, len(network.output_bias)
    weights = _zeros(inputs, outputs)
    weights.hidden[:inputs, :HIDDEN] = network.hidden_weight.T
    weights.hidden[inputs, :HIDDEN] = network.hidden_bias
    weights.output[:, :HIDDEN] = network.output_weight
    weights.bias[:] = network.output_bias
    return Direction(
        weights=weights,
        steps=_zeros(inputs, outputs),
        start=np.array(start, np.float32, order="C"),
        end=np.array(options[answers], np.float32, order="C"),
        options=np.array(options, np.float32, order="C"),
        answers=np.array(answers, np.int64),
        there=_pass(items, outputs),
        back=_pass(items, inputs),
        odds=np.zeros(max(items, len(options)), np.float32),
        distances=np.zeros(len(options), np.float32),
    )


@numba_setting("LOOP_VECTORIZE", 0)  # the scalar loops are so short that it only slows them
def train(
    kind: str, task: Task, networks: list[Network], learning: Learning, device: str = "cpu"
) -> tuple[np.ndarray, Network]:
    """Train one learner. Returns its choice probabilities by trial, and F after the last."""
    f = _direction(networks[0], task.features, task.options, task.answers)
    trials = np.stack([task.items, task.feedback], axis=1).astype(np.int64)
    probabilities = np.empty((task.n_trials, task.n_options))
    if kind == "aligner":
        g = _direction(networks[1], f.end, f.start, np.arange(task.n_items))
        kernels.train_aligner(f, g, trials, learning, probabilities)
    else:
        kernels.train_one_network(f, kind == "classifier", trials, learning, probabilities)
    hidden, output = f.weights.hidden[:, :HIDDEN], f.weights.output[:, :HIDDEN]
    return probabilities, Network(hidden[:-1].T, hidden[-1], output, f.weights.bias)
