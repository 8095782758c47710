"""A network of one hidden layer in every lane: its forward pass, and its SGD steps.

A `d_` table holds the step -rate x d(loss)/d(that value). Two facts save most of the arithmetic:

- Steps on one input move a unit's input weights only along that input. So they need to keep just
  the unit's drive, which is its value before the ReLU.
- Around an input, the network is the affine map of its active units. So sums over those units give
  every gradient, and they are additions, which have execution units of their own.
"""

from typing import Any, NamedTuple

from relatum.compute.jit import routine
from relatum.compute.lanes import Lanes, scratch
from relatum.compute.simd import relu, where_greater

TILE = 3  # items that pass through a unit together, with their sums in registers
UNITS = 2  # units that an item's gradient passes through together


class Weights(NamedTuple):
    """The weights of one network for each vector lane."""

    hidden: Lanes  # (unit, input), and the bias as one more column
    output: Lanes  # (unit, output)
    bias: Lanes  # (1, output)
    drives: Lanes  # (unit, 1), during the steps on one input


class Pass(NamedTuple):
    """A network's activity, one row per item. Spare rows fill the last tile."""

    input: Lanes
    output: Lanes
    d_output: Lanes
    affine: Lanes  # a matrix by output and input, with a further input that is always 1


@routine
def copy(to: Any, row: Any) -> None:
    """Copy one array of lanes into another."""
    for d in range(len(to)):
        to[d] = row[d]


@routine
def _add_times(to: Any, factor: Any, row: Any) -> None:
    for d in range(len(to)):
        to[d] += factor * row[d]


@routine
def _add_if_active(to: Any, drive: Any, row: Any) -> None:
    for d in range(len(to)):
        to[d] = where_greater(drive, 0, to[d] + row[d], to[d])


@routine
def _dot(a: Any, b: Any) -> Any:
    total = a[0] * b[0]
    for d in range(1, len(a)):
        total += a[d] * b[d]
    return total


@routine
def _with_bias(weights: Any, first: int, x: Any) -> Any:
    """The weights from `first` on, times the input and a 1."""
    total = weights[first + len(x)]
    for d in range(len(x)):
        total += x[d] * weights[first + d]
    return total


# Steps on one input


@routine
def attend(w: Weights, p: Pass, i: int) -> None:
    """The forward pass that comes before them."""
    sums = scratch(1, p.output)[0]
    copy(sums, w.bias[0])
    for unit in range(len(w.hidden)):
        w.drives[unit][0] = drive = _with_bias(w.hidden[unit], 0, p.input[i])
        _add_times(sums, relu(drive), w.output[unit])
    copy(p.output[i], sums)


@routine
def step_and_forward(w: Weights, p: Pass, i: int) -> None:
    """Take a gradient step, and compute the outputs with the new weights."""
    sums, d_output, output = scratch(1, p.output)[0], scratch(1, p.output)[0], scratch(1, p.output)
    gain = 1 + _dot(p.input[i], p.input[i])
    copy(d_output, p.d_output[i])
    _add_times(w.bias[0], 1, d_output)
    copy(sums, w.bias[0])
    for unit in range(len(w.hidden)):
        copy(output[0], w.output[unit])
        before = w.drives[unit][0]
        drive = where_greater(before, 0, before + gain * _dot(d_output, output[0]), before)
        _add_times(output[0], relu(before), d_output)
        _add_times(sums, relu(drive), output[0])
        copy(w.output[unit], output[0])
        w.drives[unit][0] = drive
    copy(p.output[i], sums)


@routine
def settle(w: Weights, x: Any) -> None:
    """After them, the input weights catch up with the drives."""
    scale = 1 / (1 + _dot(x, x))
    for unit in range(len(w.hidden)):
        weights = w.hidden[unit]
        step = scale * (w.drives[unit][0] - _with_bias(weights, 0, x))
        for d in range(len(x)):
            weights[d] += step * x[d]
        weights[len(x)] += step


# Steps on many inputs


@routine
def forward(w: Weights, p: Pass, first: int) -> None:
    """For a tile of items."""
    sums = scratch(TILE, p.output)
    for i in range(TILE):
        copy(sums[i], w.bias[0])
    for unit in range(len(w.hidden)):
        for i in range(TILE):
            drive = _with_bias(w.hidden[unit], 0, p.input[first + i])
            _add_times(sums[i], relu(drive), w.output[unit])
    for i in range(TILE):
        copy(p.output[first + i], sums[i])


@routine
def forward_as_affine(w: Weights, p: Pass, first: int) -> None:
    """As `forward`, and leaves the map around each input in `affine`."""
    sums, own = scratch(TILE, p.affine), scratch(1, p.affine)[0]
    outputs, inputs = len(w.output[0]), len(w.hidden[0])
    for unit in range(len(w.hidden)):
        for o in range(outputs):
            for d in range(inputs):
                own[o * inputs + d] = w.output[unit][o] * w.hidden[unit][d]
        for i in range(TILE):
            _add_if_active(sums[i], _with_bias(w.hidden[unit], 0, p.input[first + i]), own)
    for i in range(TILE):
        copy(p.affine[first + i], sums[i])
    for i in range(first, first + TILE):
        for o in range(outputs):
            p.output[i][o] = w.bias[0][o] + _with_bias(p.affine[i], o * inputs, p.input[i])


@routine
def backward_to_input(p: Pass, i: int, d_input: Any) -> None:
    """Adds to `d_input`, after `forward_as_affine`."""
    for o in range(len(p.output[i])):
        for d in range(len(d_input)):
            d_input[d] += p.d_output[i][o] * p.affine[i][o * (len(d_input) + 1) + d]


@routine
def descend(w: Weights, p: Pass, rows: int) -> None:
    """One SGD step, on the terms of the first rows. `affine` takes each one's step of the map."""
    outputs, inputs = len(w.output[0]), len(w.hidden[0])
    for i in range(rows):
        _add_times(w.bias[0], 1, p.d_output[i])
        for o in range(outputs):
            for d in range(inputs - 1):
                p.affine[i][o * inputs + d] = p.d_output[i][o] * p.input[i][d]
            p.affine[i][o * inputs + inputs - 1] = p.d_output[i][o]
    for first in range(0, len(w.hidden), UNITS):
        sums = scratch(UNITS, p.affine)
        for i in range(rows):
            for u in range(UNITS):
                _add_if_active(sums[u], _with_bias(w.hidden[first + u], 0, p.input[i]), p.affine[i])
        for u in range(UNITS):
            _step_unit(w, first + u, sums[u])


@routine
def _step_unit(w: Weights, unit: int, step: Any) -> None:
    """From the step of its share of the map, which is the product of its two sets of weights."""
    hidden, output = scratch(1, w.hidden)[0], scratch(1, w.output)[0]
    copy(hidden, w.hidden[unit])
    copy(output, w.output[unit])
    for o in range(len(output)):
        for d in range(len(hidden)):
            hidden[d] += step[o * len(hidden) + d] * w.output[unit][o]
            output[o] += step[o * len(hidden) + d] * w.hidden[unit][d]
    copy(w.hidden[unit], hidden)
    copy(w.output[unit], output)
