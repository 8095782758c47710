"""The compiled engine: deals learners out to the lanes of the kernels, a vector at a time."""

import math
from collections.abc import Callable

import numpy as np

from relatum.alignment.networks import kernels
from relatum.alignment.networks.kernels import RATE, TEMPERATURE, Choice, Direction
from relatum.alignment.networks.layers import Weights
from relatum.alignment.networks.learners import HIDDEN, Batch, Learning, Network
from relatum.alignment.networks.piecewise import TILE, Pass
from relatum.compute.jit import numba_setting
from relatum.compute.lanes import WIDTH, Lanes, deal, zeros
from relatum.compute.simd import aligned_zeros
from relatum.modelling.interface import Task

AT_ONCE = WIDTH  # so many learners of a batch cost little more than one does
BENDING = 200  # times rate / √temperature, is roughly how many units an aligner's learning bends


def train(
    kind: str, task: Task, networks: list[Network], learning: Learning, device: str = "cpu"
) -> tuple[np.ndarray, Network]:
    """Train one learner. Returns its choice probabilities by trial, and F after the last.

    It would leave all lanes but one idle, so each lane takes a share of its hidden units.
    """
    parts = [_in_parts(each) for each in networks]
    given = learning[:-1], task.items, task.feedback
    numbers, *trials = (np.tile(each, (WIDTH, 1)) for each in given)
    batch = Batch(parts, numbers, learning.authors_distribution, *trials)
    probabilities, f = train_batch(kind, task, batch, shared=True)
    whole = np.vstack([*f.hidden_weight]), f.hidden_bias.ravel(), np.hstack([*f.output_weight])
    return probabilities[0].astype(float), Network(*whole, f.output_bias[0])


def _in_parts(network: Network) -> Network:
    """A part for each lane. Units of zeros, which stay so, make the parts equal."""
    inputs = network.hidden_weight.shape[1]
    units = np.zeros((WIDTH * -(-HIDDEN // WIDTH), inputs + 1 + len(network.output_bias)), "f")
    units[:HIDDEN] = np.c_[network.hidden_weight, network.hidden_bias, network.output_weight.T]
    units = units.reshape(WIDTH, -1, units.shape[1])
    hidden, output = units[..., :inputs], units[..., inputs + 1 :].swapaxes(1, 2)
    return Network(hidden, units[..., inputs], output, np.tile(network.output_bias, (WIDTH, 1)))


@numba_setting("LOOP_VECTORIZE", 0)  # the loops are over vectors already
def train_batch(
    kind: str, task: Task, batch: Batch, device: str = "cpu", shared: bool = False
) -> tuple[np.ndarray, Network]:
    """The same by learner, unless the batch is the `shared` parts of one. The hidden units of F
    come back in another order."""
    if any(np.any((each < 0) | (each > 1)) for each in (task.features, task.options)):
        raise ValueError("a network's features and options must be scaled to [0, 1]")
    drives = [_drives(each) for each in batch.networks]
    order = _by_work(drives, batch.learning)
    places = np.pad(order, (0, -len(order) % WIDTH), "edge").reshape(-1, WIDTH)  # learners, by lane
    f, *g = (
        _Dealt(each, high > 0, places, shared)
        for each, (_, high) in zip(batch.networks, drives, strict=True)
    )
    learning = deal(batch.learning[places, None])
    probabilities = aligned_zeros(len(places), batch.items.shape[1] * task.n_options, 1, WIDTH)
    if g:
        _align(f, g[0], task, batch.authors_distribution, learning, probabilities)
    else:
        kernel = kernels.train_classifier if kind == "classifier" else kernels.train_regression
        inputs, feedback = task.features.take(batch.items[places], axis=0), batch.feedback[places]
        _learn_pairs(kernel, f, task.options, inputs, feedback, learning, probabilities)
    vectors, lanes = np.divmod(order.argsort(), WIDTH)
    probabilities, hidden, output, bias = (
        each[vectors, :, :, lanes] for each in (probabilities, f.hidden, f.output, f.bias)
    )
    after = Network(hidden[..., :-1], hidden[..., -1], output.swapaxes(1, 2), bias[:, 0])
    return probabilities.reshape(len(order), -1, task.n_options), after


def _drives(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """By learner and unit, its lowest and its highest drive in the unit cube."""
    weights, halves = network.hidden_weight, np.full(network.hidden_weight.shape[2], 0.5, "f")
    centre, reach = network.hidden_bias + weights @ halves, abs(weights) @ halves
    return centre - reach, centre + reach


def _by_work(drives: list[tuple[np.ndarray, np.ndarray]], learning: np.ndarray) -> np.ndarray:
    """An order that puts like learners together, since a vector takes as long as its slowest lane.
    Aligners are put into bands by F's bent units, and each band is sorted by G's."""
    if len(drives) == 1:
        return (drives[0][1] > 0).sum(1).argsort(kind="stable")
    later = BENDING * learning[:, RATE] / np.sqrt(learning[:, TEMPERATURE])
    f, g = (((low < 0) & (high > 0)).sum(1) + later for low, high in drives)
    band = WIDTH * math.ceil(math.sqrt(len(f) / WIDTH))
    return np.lexsort((g, f.argsort(kind="stable").argsort() // band))


class _Dealt:
    """The weights of F or G by vector. Two units in five start inactive on every input, so they
    never learn. Those come last, and the kernels are spared them."""

    def __init__(
        self, network: Network, alive: np.ndarray, places: np.ndarray, shared: bool
    ) -> None:
        units = places[..., None] * alive.shape[1] + np.argsort(~alive[places], kind="stable")
        hidden = np.concatenate([network.hidden_weight, network.hidden_bias[..., None]], axis=2)
        self.hidden, self.output = (
            deal(each.reshape(-1, each.shape[2]).take(units, axis=0))
            for each in (hidden, network.output_weight.swapaxes(1, 2))
        )
        self.bias, self.shared = deal(network.output_bias[places, None]), shared
        self.living = alive.sum(1)[places].max(1).clip(1)

    def weights(self, vector: int) -> Weights:
        hidden, output = (it[vector, : self.living[vector]] for it in (self.hidden, self.output))
        return Weights(Lanes(hidden), Lanes(output), Lanes(self.bias[vector]), self.shared)


def _choice(options: np.ndarray) -> Choice:
    choice = Choice(zeros(*options.shape), zeros(len(options), 2))
    choice.options.array[:] = options[..., None]
    return choice


def _learn_pairs(
    kernel: Callable[..., None],
    f: _Dealt,
    options: np.ndarray,
    inputs: np.ndarray,
    feedback: np.ndarray,
    learning: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """Supervised learning. The inputs and the feedback are by vector, lane and trial."""
    choice, drives = _choice(options), zeros(HIDDEN, 1)
    tables = zip(deal(inputs), deal(feedback[..., None]), learning, probabilities, strict=True)
    for vector, own in enumerate(tables):
        kernel(f.weights(vector), choice, drives, *map(Lanes, own))


def _align(
    f: _Dealt, g: _Dealt, task: Task, swapped: bool, learning: np.ndarray, probabilities: np.ndarray
) -> None:
    """In the first round, the aligner is two regressions, each with half of the loss."""
    learning[:, 0, RATE] /= 2
    trials = np.stack([task.items, task.feedback], axis=1).astype(np.int64)
    items, shown = np.tile(trials[: task.n_items].T[:, None, None], (len(learning), WIDTH, 1))
    x, y, regression = task.features, task.options, kernels.train_regression
    unused = aligned_zeros(len(learning), task.n_items**2, 1, WIDTH)  # G's probabilities
    _learn_pairs(regression, f, y, x[items], shown, learning, probabilities)
    _learn_pairs(regression, g, x, y[shown], np.where(shown < 0, -1, items), learning, unused)
    for vector, (own, recorded) in enumerate(zip(learning, probabilities, strict=True)):
        there = _direction(f.weights(vector), x, y)
        back = _direction(g.weights(vector), y[task.answers], x)
        kernels.train_aligner(there, back, trials, swapped, Lanes(own), Lanes(recorded))


def _direction(w: Weights, start: np.ndarray, options: np.ndarray) -> Direction:
    (items, inputs), outputs = start.shape, options.shape[1]
    back, affine = TILE * -(-items // TILE), outputs * (inputs + 1)
    tables = [zeros(2 * back, columns) for columns in (inputs, outputs, outputs, affine)]
    tables[0].array[:items] = start[..., None]
    activity = Pass._make([*tables, zeros(1, affine), np.zeros(1, np.int64)])
    return Direction(w, _choice(options), activity, items, back, zeros(items, 1))
