"""The learners with their gradients written out. One call runs a participant's whole sequence.

One learner's SGD step must wait for the last, but different learners never wait for each other.
So each lane of a vector holds a learner. A `d_` row holds the step -rate x d(loss)/d(that value).
"""

from typing import Any, NamedTuple

import numpy as np

from relatum.alignment.networks import layers, piecewise
from relatum.alignment.networks.layers import Row, Weights, add_times, copy
from relatum.alignment.networks.learners import FLOOR, MIXTURE_SD, STEPS
from relatum.alignment.networks.piecewise import Pass
from relatum.compute.functions import LOG2_E, exp2, sqrt
from relatum.compute.jit import kernel, routine
from relatum.compute.lanes import Lanes, scratch
from relatum.compute.simd import nonzero, where_equal, where_greater

RATE, TEMPERATURE, ALPHA, LAMBDA_CYCLE, LAMBDA_DISTRIBUTION = range(5)  # in a row of `learning`
ODDS, DISTANCE = range(2)  # in a row of `ratings`


class Choice(NamedTuple):
    """What a network chooses among. Each table has a row for each option."""

    options: Lanes  # their positions
    ratings: Lanes  # the odds are a softmax that has yet to be divided by its sum


class Direction(NamedTuple):
    """The aligner's F or G, with its scratch space."""

    weights: Weights
    choice: Choice
    activity: Pass  # for each item, and from row `back` on, for what the other network gave
    items: int
    back: int
    shares: Lanes  # (item, 1): of a mixture's density


@routine
def _sigmoid(output: Row, d_output: Row) -> None:
    for o in range(len(output)):
        output[o] = 1 / (1 + exp2(-LOG2_E * output[o]))
        d_output[o] = 0 * output[o]


@routine
def _sigmoid_backward(output: Row, d_output: Row) -> None:
    for o in range(len(output)):
        d_output[o] *= output[o] * (1 - output[o])


@routine
def _squared_distance(a: Row, b: Row) -> Any:
    square = (a[0] - b[0]) * (a[0] - b[0])
    for axis in range(1, len(a)):
        square += (a[axis] - b[axis]) * (a[axis] - b[axis])
    return square


@routine
def _pull(d_output: Row, output: Row, point: Row, strength: Any) -> None:
    """A step of an output towards a point."""
    for axis in range(len(point)):
        d_output[axis] += strength * (point[axis] - output[axis])


@routine
def _over(value: Any, distance: Any) -> Any:
    """A distance of zero has no gradient."""
    return where_greater(distance, 0, value / distance, 0)


@routine
def _feedback(right: Any, whole: Any, options: int, learning: Row) -> Any:
    """The factor before the usual softmax gradient, from the odds of the option that is shown and
    the sum of all odds. It is zero where none is shown, and nothing passes through the floor."""
    attended = learning[ALPHA] * right
    share = attended / (attended + (1 - learning[ALPHA]) / options * whole)
    return where_greater(right, FLOOR * whole, learning[RATE] / learning[TEMPERATURE] * share, 0)


@routine
def _choose_class(ratings: Lanes, output: Row, d_output: Row, shown: Any, learning: Row) -> None:
    """Leaves the odds in `ratings`, and the supervised step in `d_output`."""
    largest, right, whole = output[0], 0 * shown, 0 * shown
    for j in range(1, len(output)):
        largest = where_greater(output[j], largest, output[j], largest)
    for j in range(len(output)):
        ratings[j][ODDS] = odds = exp2((output[j] - largest) * (LOG2_E / learning[TEMPERATURE]))
        right, whole = where_equal(shown, j, odds, right), whole + odds
    strength = _feedback(right, whole, len(output), learning)
    for j in range(len(output)):
        d_output[j] = strength * (where_equal(shown, j, 1, 0) - ratings[j][ODDS] * (1 / whole))


@routine
def _choose_location(c: Choice, output: Row, d_output: Row, shown: Any, learning: Row) -> None:
    """The same by distance. It adds a step towards the right option, and away from the expected."""
    nearest, right, whole = np.inf + shown, 0 * shown, 0 * shown
    for j in range(len(c.options)):
        c.ratings[j][DISTANCE] = distance = sqrt(_squared_distance(output, c.options[j]))
        nearest = where_greater(nearest, distance, distance, nearest)
    towards, expected = scratch(1, c.options)[0], scratch(1, c.options)[0]
    coldness = LOG2_E / learning[TEMPERATURE]
    for j in range(len(c.options)):
        distance = c.ratings[j][DISTANCE]
        c.ratings[j][ODDS] = odds = exp2((nearest - distance) * coldness)
        right, whole = where_equal(shown, j, odds, right), whole + odds
        inverse = _over(1, distance)
        _pull(towards, output, c.options[j], where_equal(shown, j, inverse, 0))
        _pull(expected, output, c.options[j], odds * inverse)
    strength = _feedback(right, whole, len(c.options), learning)
    for axis in range(len(output)):
        d_output[axis] += strength * (towards[axis] - expected[axis] / whole)


@routine
def _record(ratings: Lanes, trial: int, probabilities: Lanes) -> None:
    whole = ratings[0][ODDS]
    for j in range(1, len(ratings)):
        whole += ratings[j][ODDS]
    for j in range(len(ratings)):
        probabilities[trial * len(ratings) + j][0] = ratings[j][ODDS] / whole


@routine
def _steps(shown: Any) -> int:
    """Where no lane has feedback, a step changes nothing, and one gives the probabilities."""
    return STEPS if nonzero(shown + 1) else 1


@kernel
def train_classifier(
    w: Weights, c: Choice, drives: Lanes, inputs: Lanes, feedback: Lanes, learning: Lanes, to: Lanes
) -> None:
    """Each lane has its own trials: an item's features, and the option that is shown or -1. The
    probabilities go `to` a row for each trial and option."""
    output, d_output = scratch(1, w.output)[0], scratch(1, w.output)[0]
    for trial in range(len(inputs)):
        x, shown = inputs[trial], feedback[trial][0]
        layers.attend(w, x, drives, output)
        for step in range(_steps(shown)):
            _choose_class(c.ratings, output, d_output, shown, learning[0])
            if step == 0:
                _record(c.ratings, trial, to)
            layers.step_and_forward(w, x, drives, output, d_output)
        layers.settle(w, x, drives)


@kernel
def train_regression(
    w: Weights, c: Choice, drives: Lanes, inputs: Lanes, feedback: Lanes, learning: Lanes, to: Lanes
) -> None:
    """As `train_classifier`, with a location for an output."""
    output, d_output = scratch(1, w.output)[0], scratch(1, w.output)[0]
    for trial in range(len(inputs)):
        x, shown = inputs[trial], feedback[trial][0]
        layers.attend(w, x, drives, output)
        for step in range(_steps(shown)):
            _sigmoid(output, d_output)
            _choose_location(c, output, d_output, shown, learning[0])
            _sigmoid_backward(output, d_output)
            if step == 0:
                _record(c.ratings, trial, to)
            layers.step_and_forward(w, x, drives, output, d_output)
        layers.settle(w, x, drives)


@routine
def _cycle(f: Direction, g: Direction, learning: Row) -> None:
    """Items go one stage at a time, so that the CPU can overlap their work."""
    there, back = f.activity, g.activity
    for i in range(f.items):
        copy(back.input[g.back + i], there.output[i])
    piecewise.forward_as_affine(g.weights, back, g.back, g.back + f.items)
    for i in range(g.back, g.back + f.items):
        _sigmoid(back.output[i], back.d_output[i])
    strength = learning[RATE] * learning[LAMBDA_CYCLE] / f.items
    for i in range(f.items):
        output, d_output = back.output[g.back + i], back.d_output[g.back + i]
        distance = sqrt(_squared_distance(output, there.input[i]))
        _pull(d_output, output, there.input[i], _over(strength, distance))
        _sigmoid_backward(output, d_output)
        piecewise.backward_to_input(back, g.back + i, there.d_output[i])


@routine
def _distribution(f: Direction, ends: Lanes, learning: Row, swapped: bool) -> None:
    """A mixture's centres draw each point by their shares of its density. The points are the
    outputs and the centres are the `ends`, unless they are `swapped`."""
    p, strength = f.activity, learning[RATE] * learning[LAMBDA_DISTRIBUTION]
    strength *= (2 if swapped else 1) / (f.items * MIXTURE_SD**2)
    points, centres = (ends, p.output) if swapped else (p.output, ends)
    for point in range(f.items):
        nearest, whole, drawn = np.inf + strength, 0 * strength, scratch(1, ends)[0]
        for centre in range(f.items):
            f.shares[centre][0] = square = _squared_distance(points[point], centres[centre])
            nearest = where_greater(nearest, square, square, nearest)
        for centre in range(f.items):
            share = exp2((nearest - f.shares[centre][0]) * (LOG2_E / (2 * MIXTURE_SD**2)))
            f.shares[centre][0], whole = share, whole + share
            _pull(drawn, points[point], centres[centre], share)
        if swapped:
            for i in range(f.items):
                _pull(p.d_output[i], p.output[i], ends[point], strength / whole * f.shares[i][0])
        else:
            add_times(p.d_output[point], strength / whole, drawn)


@routine
def _add_direction(
    f: Direction, g: Direction, item: int, shown: Any, learning: Row, swapped: bool
) -> None:
    """The steps of every term of the aligner's loss that starts in f's space."""
    p = f.activity
    piecewise.forward(f.weights, p, f.items)
    for i in range(f.items):
        _sigmoid(p.output[i], p.d_output[i])
    _cycle(f, g, learning)
    _distribution(f, g.activity.input, learning, swapped)
    _choose_location(f.choice, p.output[item], p.d_output[item], shown, learning)
    for i in range(f.items):
        _sigmoid_backward(p.output[i], p.d_output[i])


@kernel
def train_aligner(
    f: Direction, g: Direction, trials: np.ndarray, swapped: bool, learning: Lanes, to: Lanes
) -> None:
    """The trials after the first round. Each is an item, and the option that is shown or -1, for
    all lanes alike. The loss is the mean of two directions, so the rate comes halved."""
    own, zero = learning[0], 0 * learning[0][RATE]
    for trial in range(len(trials)):
        item, shown = trials[trial, 0], trials[trial, 1]
        if shown >= 0:
            copy(g.activity.input[item], f.choice.options[shown])
        for step in range(STEPS if trial >= f.items else 0):
            piecewise.sort_units(f.weights, f.activity, step == 0)
            piecewise.sort_units(g.weights, g.activity, step == 0)
            piecewise.sum_straight_units(f.weights, f.activity)
            piecewise.sum_straight_units(g.weights, g.activity)
            _add_direction(f, g, item, zero + shown, own, swapped)
            if step == 0:
                _record(f.choice.ratings, trial, to)
            if shown < 0:
                break
            _add_direction(g, f, item, zero + item, own, swapped)
            piecewise.descend(f.weights, f.activity, f.back + f.items)
            piecewise.descend(g.weights, g.activity, g.back + g.items)
