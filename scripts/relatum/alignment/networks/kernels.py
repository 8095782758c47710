"""The learners with their gradients written out. One call runs a participant's whole sequence.

A layer's hidden units are one vector, padded with units that stay at zero. A `d_` array holds
the step -rate x d(loss)/d(that value).
"""

import math
from typing import NamedTuple

import numpy as np

from relatum.alignment.networks.learners import FLOOR, HIDDEN, MIXTURE_SD, STEPS, Learning
from relatum.compute.jit import kernel, routine
from relatum.compute.simd import add_to, relu, rows_of, store, total, where_greater

WIDTH = 2 ** math.ceil(math.log2(HIDDEN))  # LLVM splits other widths into single numbers
load, full = rows_of(WIDTH)


class Weights(NamedTuple):
    """A network's weights, or their gradients, as the kernels lay them out."""

    hidden: np.ndarray  # (input, unit), and the bias as one more row
    output: np.ndarray  # (output, unit)
    bias: np.ndarray  # (output,)


class Pass(NamedTuple):
    """A network's activity, one row per item."""

    hidden: np.ndarray
    output: np.ndarray
    d_output: np.ndarray


class Direction(NamedTuple):
    """F or G, with the points that it maps between and its scratch space."""

    weights: Weights
    steps: Weights  # the sum of a loss's terms, not yet applied
    start: np.ndarray  # (item, axis)
    end: np.ndarray  # (item, axis): where each item belongs
    options: np.ndarray  # (option, axis)
    answers: np.ndarray  # (item,)
    there: Pass  # of this network on `start`
    back: Pass  # of the other network on what this one gave
    odds: np.ndarray  # one softmax
    distances: np.ndarray


@routine
def _forward(w: Weights, x: np.ndarray, i: int, p: Pass) -> None:
    inputs = x.shape[1]
    hidden = load(w.hidden, inputs)
    for d in range(inputs):
        hidden += x[i, d] * load(w.hidden, d)
    hidden = relu(hidden)
    store(p.hidden, i, hidden)
    for o in range(len(w.bias)):
        p.output[i, o] = total(hidden * load(w.output, o)) + w.bias[o]


@routine
def _backward(
    w: Weights, steps: Weights, x: np.ndarray, i: int, p: Pass, d_x: np.ndarray | None
) -> None:
    """Adds to `steps`. That may be `w` itself where a loss has this one term."""
    hidden, d_hidden = load(p.hidden, i), full(0)
    for o in range(len(w.bias)):
        step = p.d_output[i, o]
        d_hidden += step * load(w.output, o)
        add_to(steps.output, o, step * hidden)
        steps.bias[o] += step
    d_hidden = where_greater(hidden, 0, d_hidden, 0)
    inputs = x.shape[1]
    add_to(steps.hidden, inputs, d_hidden)
    for d in range(inputs):
        if d_x is not None:
            d_x[i, d] += total(d_hidden * load(w.hidden, d))
        add_to(steps.hidden, d, x[i, d] * d_hidden)


@routine
def _apply(w: Weights, steps: Weights) -> None:
    for d in range(len(w.hidden)):
        add_to(w.hidden, d, load(steps.hidden, d))
        store(steps.hidden, d, full(0))
    for o in range(len(w.bias)):
        add_to(w.output, o, load(steps.output, o))
        store(steps.output, o, full(0))
        w.bias[o] += steps.bias[o]
        steps.bias[o] = 0


@routine
def _sigmoid(p: Pass, i: int) -> None:
    for o in range(p.output.shape[1]):
        p.output[i, o] = 1 / (1 + math.exp(-p.output[i, o]))
        p.d_output[i, o] = 0


@routine
def _sigmoid_backward(p: Pass, i: int) -> None:
    for o in range(p.output.shape[1]):
        p.d_output[i, o] *= p.output[i, o] * (1 - p.output[i, o])


@routine
def _softmax(values: np.ndarray, n: int) -> None:
    largest = values[0]
    for j in range(1, n):
        largest = max(largest, values[j])
    whole = np.float32(0)
    for j in range(n):
        values[j] = math.exp(values[j] - largest)
        whole += values[j]
    for j in range(n):
        values[j] /= whole


@routine
def _squared_distance(a: np.ndarray, i: int, b: np.ndarray, j: int) -> np.float32:
    square = np.float32(0)
    for axis in range(a.shape[1]):
        square += (a[i, axis] - b[j, axis]) ** 2
    return square


@routine
def _pull(p: Pass, i: int, points: np.ndarray, j: int, strength: float) -> None:
    """A step of output i towards point j."""
    for axis in range(points.shape[1]):
        p.d_output[i, axis] += np.float32(strength) * (points[j, axis] - p.output[i, axis])


@routine
def _feedback(right: float, n: int, learning: Learning) -> float:
    """The factor before the usual softmax gradient. Nothing passes through the floor."""
    if right < FLOOR:
        return 0.0
    alpha = learning.alpha_in_loss
    return learning.rate / learning.temperature * alpha * right / (alpha * right + (1 - alpha) / n)


@routine
def _choose_class(f: Direction, item: int, learning: Learning) -> None:
    """Leaves the probabilities in `odds`, and the supervised step at the outputs."""
    n, answer = len(f.options), f.answers[item]
    for j in range(n):
        f.odds[j] = f.there.output[item, j] / learning.temperature
    _softmax(f.odds, n)
    strength = _feedback(f.odds[answer], n, learning)
    for j in range(n):
        f.there.d_output[item, j] = strength * ((j == answer) - f.odds[j])


@routine
def _choose_location(f: Direction, item: int, learning: Learning, weight: float) -> None:
    """As `_choose_class`, by distance. A distance of zero has no gradient."""
    n, answer = len(f.options), f.answers[item]
    for j in range(n):
        f.distances[j] = math.sqrt(_squared_distance(f.there.output, item, f.options, j))
        f.odds[j] = -f.distances[j] / learning.temperature
    _softmax(f.odds, n)
    strength = weight * _feedback(f.odds[answer], n, learning)
    for j in range(n):
        if f.distances[j] > 0:
            pull = strength * ((j == answer) - f.odds[j]) / f.distances[j]
            _pull(f.there, item, f.options, j, pull)


@routine
def _cycle(f: Direction, g: Direction, learning: Learning) -> None:
    """Items go one stage at a time, so that the CPU can overlap their work."""
    n = len(f.start)
    for i in range(n):
        _forward(g.weights, f.there.output, i, f.back)
    for i in range(n):
        _sigmoid(f.back, i)
    strength = learning.rate * learning.lambda_cycle / (2 * n)
    for i in range(n):
        distance = math.sqrt(_squared_distance(f.back.output, i, f.start, i))
        if distance > 0:
            _pull(f.back, i, f.start, i, strength / distance)
        _sigmoid_backward(f.back, i)
    for i in range(n):
        _backward(g.weights, g.steps, f.there.output, i, f.back, f.there.d_output)


@routine
def _distribution(f: Direction, learning: Learning) -> None:
    """Each point draws the mixture's centres by their shares of its density, or they draw it."""
    n, swapped = len(f.start), learning.authors_distribution
    strength = learning.rate * learning.lambda_distribution / (n * MIXTURE_SD**2)
    strength *= 1 if swapped else 0.5
    for point in range(n):
        for centre in range(n):
            i, j = (centre, point) if swapped else (point, centre)
            f.odds[centre] = _squared_distance(f.there.output, i, f.end, j) * (-0.5 / MIXTURE_SD**2)
        _softmax(f.odds, n)
        for centre in range(n):
            i, j = (centre, point) if swapped else (point, centre)
            _pull(f.there, i, f.end, j, strength * f.odds[centre])


@routine
def _add_direction(
    f: Direction, g: Direction, item: int, unsupervised: bool, learning: Learning
) -> None:
    """Every term of the aligner's loss that starts in f's space."""
    first, last = (0, len(f.start)) if unsupervised else (item, item + 1)
    for i in range(first, last):
        _forward(f.weights, f.start, i, f.there)
    for i in range(first, last):
        _sigmoid(f.there, i)
    if unsupervised:
        _cycle(f, g, learning)
        _distribution(f, learning)
    _choose_location(f, item, learning, 0.5)
    for i in range(first, last):
        _sigmoid_backward(f.there, i)
    for i in range(first, last):
        _backward(f.weights, f.steps, f.start, i, f.there, None)


@routine
def _record(f: Direction, trial: int, probabilities: np.ndarray) -> None:
    for j in range(len(f.options)):
        probabilities[trial, j] = f.odds[j]


@kernel
def train_one_network(
    f: Direction,
    classifier: bool,
    trials: np.ndarray,
    learning: Learning,
    probabilities: np.ndarray,
) -> None:
    """A trial is an item, and the option that its feedback shows or -1."""
    for trial in range(len(trials)):
        item, shown = trials[trial, 0], trials[trial, 1]
        f.answers[item] = max(shown, 0)
        for step in range(STEPS):
            _forward(f.weights, f.start, item, f.there)
            if classifier:
                _choose_class(f, item, learning)
            else:
                _sigmoid(f.there, item)
                _choose_location(f, item, learning, 1.0)
                _sigmoid_backward(f.there, item)
            if step == 0:
                _record(f, trial, probabilities)
                if shown < 0:
                    break
            _backward(f.weights, f.weights, f.start, item, f.there, None)


@kernel
def train_aligner(
    f: Direction, g: Direction, trials: np.ndarray, learning: Learning, probabilities: np.ndarray
) -> None:
    """Train F and G together on all trials, and record each trial's choice probabilities."""
    for trial in range(len(trials)):
        item, shown = trials[trial, 0], trials[trial, 1]
        if shown < 0:
            _forward(f.weights, f.start, item, f.there)
            _sigmoid(f.there, item)
            _choose_location(f, item, learning, 0.0)
            _record(f, trial, probabilities)
            continue
        f.answers[item] = shown
        for axis in range(f.end.shape[1]):
            f.end[item, axis] = g.start[item, axis] = f.options[shown, axis]
        unsupervised = trial >= len(f.start)
        for step in range(STEPS):
            _add_direction(f, g, item, unsupervised, learning)
            _add_direction(g, f, item, unsupervised, learning)
            if step == 0:
                _record(f, trial, probabilities)
            _apply(f.weights, f.steps)
            _apply(g.weights, g.steps)
