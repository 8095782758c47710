"""Deals a batch of learners out to the lanes of the kernels, a vector at a time."""

import numpy as np

from relatum.alignment.networks.batches import kernels
from relatum.alignment.networks.batches.kernels import Direction
from relatum.alignment.networks.batches.layers import TILE, UNITS, Pass, Weights
from relatum.alignment.networks.batches.networks import Batch
from relatum.alignment.networks.learners import Network
from relatum.compute.jit import numba_setting
from relatum.compute.lanes import Lanes, by_lane, native_lanes
from relatum.modelling.interface import Task


@numba_setting("LOOP_VECTORIZE", 0)
def train(kind: str, task: Task, batch: Batch, device: str = "cpu") -> tuple[np.ndarray, Network]:
    """Train a batch. Returns the choice probabilities by learner and trial, and each last F."""
    lanes, (count, trials) = native_lanes(), batch.items.shape
    recorded = Lanes(trials * task.n_options, 1, lanes)
    probabilities = np.empty((count, trials, task.n_options), np.float32)
    by_unit = [_by_unit(network) for network in batch.networks]
    alive = [_is_alive(network, task) for network in batch.networks]
    order = np.sum(alive, axis=(0, 2)).argsort()  # so that a vector's lanes need equally many
    for first in range(0, count, lanes):
        these = order[np.minimum(first + np.arange(lanes), count - 1)]  # spare lanes repeat one
        units = [(these[:, None], _living_first(each[these])) for each in alive]
        weights = [_weights(*pair) for pair in zip(by_unit, units, strict=True)]
        _train_lanes(kind, task, batch, these, weights, recorded)
        probabilities[these] = recorded.values.reshape(lanes, trials, task.n_options)
        (hidden, output, bias), f = by_unit[0], weights[0]
        hidden[units[0]], output[units[0]] = f.hidden.values, f.output.values
        bias[these] = f.bias.values
    hidden, output, bias = by_unit[0]
    return probabilities, Network(
        hidden[..., :-1], hidden[..., -1], output.swapaxes(1, 2), bias[:, 0]
    )


def _is_alive(network: Network, task: Task) -> np.ndarray:
    """By learner and unit. Two units in five start inactive on every input that they can meet, so
    they never learn, and the kernels are spared them."""
    points = np.r_[0, 1, task.features.ravel(), task.options.ravel()].astype(np.float32)
    ends = [network.hidden_weight * end for end in (points.min(), points.max())]
    return network.hidden_bias + np.maximum(*ends).sum(2) > -1e-6


def _living_first(alive: np.ndarray) -> np.ndarray:
    """By lane, enough of its units to hold all that live."""
    return np.argsort(~alive, axis=1, kind="stable")[:, : UNITS * -(-alive.sum(1).max() // UNITS)]


def _by_unit(network: Network) -> list[np.ndarray]:
    """Copies, in the layout of `Weights`."""
    hidden = np.concatenate([network.hidden_weight, network.hidden_bias[..., None]], axis=2)
    return [
        hidden,
        network.output_weight.swapaxes(1, 2).copy(),
        network.output_bias[:, None].copy(),
    ]


def _weights(by_unit: list[np.ndarray], units: tuple[np.ndarray, np.ndarray]) -> Weights:
    hidden, output, bias = by_unit
    own = (hidden[units], output[units], bias[units[0][:, 0]], np.zeros((*units[1].shape, 1)))
    return Weights(*map(by_lane, own))


def _direction(w: Weights, start: np.ndarray, options: np.ndarray) -> Direction:
    (items, inputs), (lanes, _, outputs) = start.shape, w.output.values.shape
    back, widths = TILE * -(-items // TILE), (inputs, outputs, outputs, outputs * (inputs + 1))
    activity = Pass(*(Lanes(2 * back, columns, lanes) for columns in widths))
    activity.input.values[:, :items] = start
    odds, shares, distances = (Lanes(n, 1, lanes) for n in (len(options), items, len(options)))
    points = by_lane(np.tile(options, (lanes, 1, 1)))
    return Direction(w, activity, items, back, points, odds, shares, distances)


def _train_lanes(
    kind: str,
    task: Task,
    batch: Batch,
    these: np.ndarray,
    weights: list[Weights],
    probabilities: Lanes,
) -> None:
    f = _direction(weights[0], task.features, task.options)
    learning = by_lane(batch.learning[these, None])
    if kind == "aligner":
        g = _direction(weights[1], task.options[task.answers], task.features)
        trials = np.stack([task.items, task.feedback], axis=1).astype(np.int64)
        kernels.train_aligner(f, g, trials, learning, batch.authors_distribution, probabilities)
    else:
        inputs = by_lane(task.features[batch.items[these]])
        shown = by_lane(batch.feedback[these, :, None])
        kernels.train_one_network(f, kind == "classifier", inputs, shown, learning, probabilities)
