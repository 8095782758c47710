"""The learners of `networks/kernels.py`, with one in each lane. One call runs them through a
participant's whole sequence.

One learner's SGD step must wait for the last, but different learners never wait for each other.
"""

from typing import Any, NamedTuple

import numpy as np

from relatum.alignment.networks.batches import layers
from relatum.alignment.networks.batches.layers import TILE, Pass, Weights, copy
from relatum.alignment.networks.learners import FLOOR, MIXTURE_SD, STEPS
from relatum.compute.functions import exp, sqrt
from relatum.compute.jit import kernel, routine
from relatum.compute.lanes import Lanes
from relatum.compute.simd import where_equal, where_greater

RATE, TEMPERATURE, ALPHA, LAMBDA_CYCLE, LAMBDA_DISTRIBUTION = range(5)  # in a row of `learning`


class Direction(NamedTuple):
    """F or G, with its options and its scratch space."""

    weights: Weights
    activity: Pass  # for each item, and from row `back` on, for what the other network gave
    items: int
    back: int
    options: Lanes  # (option, axis)
    odds: Lanes  # (option, 1): a softmax, as is the next
    shares: Lanes  # (item, 1)
    distances: Lanes  # (option, 1)


@routine
def _sigmoid(p: Pass, i: int) -> None:
    output, d_output = p.output[i], p.d_output[i]
    for o in range(len(output)):
        output[o] = 1 / (1 + exp(0 - output[o]))
        d_output[o] = 0 * output[o]


@routine
def _sigmoid_backward(p: Pass, i: int) -> None:
    output, d_output = p.output[i], p.d_output[i]
    for o in range(len(output)):
        d_output[o] *= output[o] * (1 - output[o])


@routine
def _softmax(values: Lanes) -> None:
    largest = values[0][0]
    for j in range(1, len(values)):
        largest = where_greater(values[j][0], largest, values[j][0], largest)
    whole = 0 * largest
    for j in range(len(values)):
        values[j][0] = exp(values[j][0] - largest)
        whole += values[j][0]
    scale = 1 / whole
    for j in range(len(values)):
        values[j][0] *= scale


@routine
def _squared_distance(a: Any, b: Any) -> Any:
    square = (a[0] - b[0]) * (a[0] - b[0])
    for axis in range(1, len(a)):
        square += (a[axis] - b[axis]) * (a[axis] - b[axis])
    return square


@routine
def _pull(p: Pass, i: int, point: Any, strength: Any) -> None:
    """A step of output i towards a point."""
    output, d_output = p.output[i], p.d_output[i]
    for axis in range(len(point)):
        d_output[axis] += strength * (point[axis] - output[axis])


@routine
def _over(value: Any, distance: Any) -> Any:
    """A distance of zero has no gradient."""
    return where_greater(distance, 0, value / distance, 0)


@routine
def _feedback(odds: Lanes, shown: Any, learning: Any) -> Any:
    """The factor before the usual softmax gradient. It is zero where no option is shown, and
    nothing passes through the floor."""
    right = 0 * shown
    for j in range(len(odds)):
        right = where_equal(shown, j, odds[j][0], right)
    attended = learning[ALPHA] * right
    share = attended / (attended + (1 - learning[ALPHA]) / len(odds))
    return where_greater(right, FLOOR, learning[RATE] / learning[TEMPERATURE] * share, 0)


@routine
def _choose_class(f: Direction, i: int, shown: Any, learning: Any) -> None:
    """Leaves the probabilities in `odds`, and the supervised step at the outputs."""
    output, d_output = f.activity.output[i], f.activity.d_output[i]
    coldness = 1 / learning[TEMPERATURE]
    for j in range(len(output)):
        f.odds[j][0] = output[j] * coldness
    _softmax(f.odds)
    strength = _feedback(f.odds, shown, learning)
    for j in range(len(output)):
        d_output[j] = strength * (where_equal(shown, j, 1, 0) - f.odds[j][0])


@routine
def _choose_location(f: Direction, i: int, shown: Any, learning: Any, weight: float) -> None:
    """As `_choose_class`, by distance."""
    coldness = -1 / learning[TEMPERATURE]
    for j in range(len(f.odds)):
        f.distances[j][0] = sqrt(_squared_distance(f.activity.output[i], f.options[j]))
        f.odds[j][0] = f.distances[j][0] * coldness
    _softmax(f.odds)
    strength = weight * _feedback(f.odds, shown, learning)
    for j in range(len(f.odds)):
        error = where_equal(shown, j, 1, 0) - f.odds[j][0]
        _pull(f.activity, i, f.options[j], _over(strength * error, f.distances[j][0]))


@routine
def _record(f: Direction, trial: int, probabilities: Lanes) -> None:
    for j in range(len(f.odds)):
        probabilities[trial * len(f.odds) + j][0] = f.odds[j][0]


@routine
def _learn_pair(
    f: Direction,
    i: int,
    shown: Any,
    learning: Any,
    weight: float,
    classifier: bool,
    trial: int,
    probabilities: Lanes,
) -> None:
    """A trial's steps, where the supervised term is all of the loss. Trial -1 is not recorded."""
    layers.attend(f.weights, f.activity, i)
    for step in range(STEPS):
        if classifier:
            _choose_class(f, i, shown, learning)
        else:
            _sigmoid(f.activity, i)
            _choose_location(f, i, shown, learning, weight)
            _sigmoid_backward(f.activity, i)
        if step == 0 and trial >= 0:
            _record(f, trial, probabilities)
        layers.step_and_forward(f.weights, f.activity, i)
    layers.settle(f.weights, f.activity.input[i])


@routine
def _cycle(f: Direction, g: Direction, learning: Any) -> None:
    """Items go one stage at a time, so that the CPU can overlap their work."""
    there, back = f.activity, g.activity
    for i in range(f.items):
        copy(back.input[g.back + i], there.output[i])
    for tile in range(0, f.items, TILE):
        layers.forward_as_affine(g.weights, back, g.back + tile)
    for i in range(f.items):
        _sigmoid(back, g.back + i)
    strength = learning[RATE] * learning[LAMBDA_CYCLE] * (0.5 / f.items)
    for i in range(f.items):
        distance = sqrt(_squared_distance(back.output[g.back + i], there.input[i]))
        _pull(back, g.back + i, there.input[i], _over(strength, distance))
        _sigmoid_backward(back, g.back + i)
        layers.backward_to_input(back, g.back + i, there.d_output[i])


@routine
def _distribution(f: Direction, ends: Lanes, learning: Any, swapped: bool) -> None:
    """Each point draws the mixture's centres by their shares of its density, or they draw it."""
    strength = learning[RATE] * learning[LAMBDA_DISTRIBUTION]
    strength *= (1 if swapped else 0.5) / (f.items * MIXTURE_SD**2)
    for point in range(f.items):
        for centre in range(f.items):
            i, j = (centre, point) if swapped else (point, centre)
            square = _squared_distance(f.activity.output[i], ends[j])
            f.shares[centre][0] = square * (-0.5 / MIXTURE_SD**2)
        _softmax(f.shares)
        for centre in range(f.items):
            i, j = (centre, point) if swapped else (point, centre)
            _pull(f.activity, i, ends[j], strength * f.shares[centre][0])


@routine
def _add_direction(
    f: Direction, g: Direction, item: int, shown: Any, learning: Any, swapped: bool
) -> None:
    """The steps of every term of the aligner's loss that starts in f's space."""
    for tile in range(0, f.items, TILE):
        layers.forward(f.weights, f.activity, tile)
    for i in range(f.items):
        _sigmoid(f.activity, i)
    _cycle(f, g, learning)
    _distribution(f, g.activity.input, learning, swapped)
    _choose_location(f, item, shown, learning, 0.5)
    for i in range(f.items):
        _sigmoid_backward(f.activity, i)


@kernel
def train_one_network(
    f: Direction,
    classifier: bool,
    inputs: Lanes,
    feedback: Lanes,
    learning: Lanes,
    probabilities: Lanes,
) -> None:
    """Each lane has its own trials: an item's features, and the option that is shown or -1."""
    for trial in range(len(inputs)):
        copy(f.activity.input[0], inputs[trial])
        _learn_pair(f, 0, feedback[trial][0], learning[0], 1.0, classifier, trial, probabilities)


@kernel
def train_aligner(
    f: Direction,
    g: Direction,
    trials: np.ndarray,
    learning: Lanes,
    swapped: bool,
    probabilities: Lanes,
) -> None:
    """A trial is an item, and the option that its feedback shows or -1, for all lanes alike."""
    own, zero = learning[0], 0 * learning[0][RATE]
    for trial in range(len(trials)):
        item, shown = trials[trial, 0], trials[trial, 1]
        if shown >= 0:
            copy(g.activity.input[item], f.options[shown])
        if shown < 0 or trial < f.items:
            _learn_pair(f, item, zero + shown, own, 0.5, False, trial, probabilities)
            if shown >= 0:
                _learn_pair(g, item, zero + item, own, 0.5, False, -1, probabilities)
            continue
        for step in range(STEPS):
            _add_direction(f, g, item, zero + shown, own, swapped)
            _add_direction(g, f, item, zero + item, own, swapped)
            if step == 0:
                _record(f, trial, probabilities)
            layers.descend(f.weights, f.activity, f.back + f.items)
            layers.descend(g.weights, g.activity, g.back + g.items)
