"""Deals a batch of learners out to the lanes of the kernels, a vector at a time."""

import numpy as np

from relatum.alignment.interface import Task
from relatum.alignment.models.batches import kernels
from relatum.alignment.models.batches.kernels import Direction
from relatum.alignment.models.batches.layers import TILE, Pass, Weights
from relatum.alignment.models.batches.networks import Batch
from relatum.alignment.models.networks.learners import HIDDEN, Network
from relatum.compute.jit import numba_setting
from relatum.compute.lanes import Lanes, by_lane, native_lanes


@numba_setting("LOOP_VECTORIZE", 0)
def train(
    kind: str, task: Task, batch: Batch, device: str = "cpu", lanes: int | None = None
) -> tuple[np.ndarray, Network]:
    lanes, (count, trials) = lanes or native_lanes(), batch.items.shape
    weights = [_zeros(network, lanes) for network in batch.networks]
    recorded = Lanes(trials * task.n_options, 1, lanes)
    probabilities = np.empty((count, trials, task.n_options), np.float32)
    after = Network(*map(np.empty_like, batch.networks[0]))
    for first in range(0, count, lanes):
        these = np.minimum(first + np.arange(lanes), count - 1)  # spare lanes repeat the last
        for network, own in zip(batch.networks, weights, strict=True):
            for view, array in zip(_as_network(own), network, strict=True):
                view[:] = array[these]
        _train_lanes(kind, task, batch, these, weights, recorded)
        probabilities[these] = recorded.values.reshape(lanes, trials, task.n_options)
        for array, view in zip(after, _as_network(weights[0]), strict=True):
            array[these] = view
    return probabilities, after


def _zeros(network: Network, lanes: int) -> Weights:
    inputs, outputs = network.hidden_weight.shape[-1], network.output_bias.shape[-1]
    shapes = (HIDDEN, inputs + 1), (HIDDEN, outputs), (1, outputs), (HIDDEN, 1)
    return Weights(*(Lanes(rows, columns, lanes) for rows, columns in shapes))


def _as_network(w: Weights) -> Network:
    """Views, in torch's layout."""
    hidden, output, bias = (each.values for each in w[:3])
    return Network(hidden[..., :-1], hidden[..., -1], output.swapaxes(1, 2), bias[:, 0])


def _direction(w: Weights, start: np.ndarray, options: np.ndarray) -> Direction:
    (items, inputs), (lanes, _, outputs) = start.shape, w.output.values.shape
    back, widths = TILE * -(-items // TILE), (inputs, outputs, outputs, outputs * (inputs + 1))
    activity = Pass(*(Lanes(2 * back, columns, lanes) for columns in widths))
    activity.input.values[:, :items] = start
    odds, shares, distances = (Lanes(n, 1, lanes) for n in (len(options), items, len(options)))
    return Direction(
        w, activity, items, back, by_lane(np.tile(options, (lanes, 1, 1))), odds, shares, distances
    )


def _train_lanes(
    kind: str,
    task: Task,
    batch: Batch,
    these: np.ndarray,
    weights: list[Weights],
    probabilities: Lanes,
) -> None:
    f, learning = (
        _direction(weights[0], task.features, task.options),
        by_lane(batch.learning[these, None]),
    )
    if kind == "aligner":
        g = _direction(weights[1], task.options[task.answers], task.features)
        trials = np.stack([task.items, task.feedback], axis=1).astype(np.int64)
        kernels.train_aligner(f, g, trials, learning, batch.authors_distribution, probabilities)
    else:
        inputs, shown = (
            by_lane(task.features[batch.items[these]]),
            by_lane(batch.feedback[these, :, None]),
        )
        kernels.train_one_network(f, kind == "classifier", inputs, shown, learning, probabilities)
