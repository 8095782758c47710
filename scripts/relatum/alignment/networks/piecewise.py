"""The SGD steps of `layers.Weights` on many inputs at once, which the aligner takes.

A ReLU network is piecewise affine: around an input, it is the affine map of its active units. So
sums over those units give every gradient.

Every input lies in the unit cube. A unit is *bent* if it is active on only a part of the cube, and
*straight* if it is active on all of it or on none. Most units are straight. They add up to one
affine map and share one gradient, so only the bent ones meet each input. Learning bends and
straightens units, so they are sorted before every step.
"""

from typing import Any, NamedTuple

import numpy as np

from relatum.alignment.networks.layers import (
    Row,
    Weights,
    add_times,
    copy,
    own_bias,
    pool,
    with_bias,
)
from relatum.compute.functions import absolute, unless_negative
from relatum.compute.jit import routine
from relatum.compute.lanes import Lanes, scratch
from relatum.compute.simd import nonzero, relu, where_greater

TILE = 3  # inputs that pass through a unit together, with their sums in registers


class Pass(NamedTuple):
    """A network's activity, one row per input. Spare rows fill the last tile."""

    input: Lanes
    output: Lanes
    d_output: Lanes
    affine: Lanes  # a matrix by output and input, with a further input that is always 1
    straight: Lanes  # one row: that matrix for the straight units and the output's bias
    bent: np.ndarray  # one number: from this unit on, every lane's units are straight


@routine
def _central_drive(hidden: Row) -> Any:
    """A unit's drive at the centre of the cube."""
    total = hidden[0]
    for d in range(1, len(hidden) - 1):
        total += hidden[d]
    return hidden[len(hidden) - 1] + 0.5 * total


@routine
def _is_bent(hidden: Row) -> Any:
    """1 where the drive changes its sign between the centre and some corner, and else 0."""
    reach = absolute(hidden[0])
    for d in range(1, len(hidden) - 1):
        reach += absolute(hidden[d])
    return where_greater(0.5 * reach, absolute(_central_drive(hidden)), 1, 0)


@routine
def _swap(a: Row, b: Row, lanes: Any) -> None:
    for d in range(len(a)):
        a[d], b[d] = where_greater(lanes, 0, b[d], a[d]), where_greater(lanes, 0, a[d], b[d])


@routine
def sort_units(w: Weights, p: Pass, try_fewer: bool) -> None:
    """Each unit that has bent swaps places with a straight one of its lane among the first. Where
    there is none, one more counts as bent. To `try_fewer` is to take back the last of those."""
    bent = p.bent[0] - (try_fewer and p.bent[0] > 0)
    for unit in range(bent, len(w.hidden)):
        place = bent
        while place >= 0 and nonzero(_is_bent(w.hidden[unit])):
            place -= 1
            other = place if place >= 0 else bent
            lanes = _is_bent(w.hidden[unit]) - _is_bent(w.hidden[other])
            _swap(w.hidden[other], w.hidden[unit], lanes)
            _swap(w.output[other], w.output[unit], lanes)
        bent += place < 0
    p.bent[0] = bent


@routine
def _add_outer(to: Row, drive: Any, column: Row, row: Row) -> None:
    """Add an outer product where a unit is active. A row that is one too short ends in a 1."""
    width = len(to) // len(column)
    for o in range(len(column)):
        factor = unless_negative(drive, column[o])
        for d in range(len(row)):
            to[o * width + d] += factor * row[d]
        if len(row) < width:
            to[o * width + len(row)] += factor


@routine
def sum_straight_units(w: Weights, p: Pass) -> None:
    """Leaves their map in `straight`."""
    sums, inputs = scratch(1, p.affine)[0], len(w.hidden[0])
    for o in range(len(w.bias[0])):
        sums[o * inputs + inputs - 1] = own_bias(w, o)
    for unit in range(p.bent[0], len(w.hidden)):
        _add_outer(sums, _central_drive(w.hidden[unit]), w.output[unit], w.hidden[unit])
    copy(p.straight[0], sums)


@routine
def _apply(affine: Row, x: Row, output: Row) -> None:
    for o in range(len(output)):
        output[o] = with_bias(affine, o * (len(x) + 1), x)


@routine
def forward(w: Weights, p: Pass, rows: int) -> None:
    """For the first rows."""
    for first in range(0, rows, TILE):
        sums = scratch(TILE, p.output)
        for i in range(TILE):
            _apply(p.straight[0], p.input[first + i], sums[i])
        for unit in range(p.bent[0]):
            for i in range(TILE):
                drive = with_bias(w.hidden[unit], 0, p.input[first + i])
                add_times(sums[i], relu(drive), w.output[unit])
        for i in range(TILE):
            pool(w, sums[i])
            copy(p.output[first + i], sums[i])


@routine
def forward_as_affine(w: Weights, p: Pass, start: int, stop: int) -> None:
    """As `forward`, and leaves the map around each input in `affine`."""
    for i in range(start, stop):
        sums = scratch(1, p.affine)[0]
        copy(sums, p.straight[0])
        for unit in range(p.bent[0]):
            drive = with_bias(w.hidden[unit], 0, p.input[i])
            _add_outer(sums, drive, w.output[unit], w.hidden[unit])
        pool(w, sums)
        copy(p.affine[i], sums)
        _apply(sums, p.input[i], p.output[i])


@routine
def backward_to_input(p: Pass, i: int, d_input: Row) -> None:
    """Adds to `d_input`, after `forward_as_affine`."""
    for o in range(len(p.output[i])):
        for d in range(len(d_input)):
            d_input[d] += p.d_output[i][o] * p.affine[i][o * (len(d_input) + 1) + d]


@routine
def descend(w: Weights, p: Pass, rows: int) -> None:
    """One SGD step, on the terms of the first rows. Each is a step of the map around its input."""
    whole, always = scratch(1, p.affine)[0], 1 + 0 * w.bias[0][0]
    for i in range(rows):
        _add_outer(whole, always, p.d_output[i], p.input[i])
        add_times(w.bias[0], always, p.d_output[i])
    for unit in range(p.bent[0], len(w.hidden)):
        step, drive = scratch(1, p.affine)[0], _central_drive(w.hidden[unit])
        for d in range(len(step)):
            step[d] = unless_negative(drive, whole[d])
        _step_unit(w, unit, step)
    for unit in range(p.bent[0]):
        step = scratch(1, p.affine)[0]
        for i in range(rows):
            _add_outer(step, with_bias(w.hidden[unit], 0, p.input[i]), p.d_output[i], p.input[i])
        _step_unit(w, unit, step)


@routine
def _step_unit(w: Weights, unit: int, step: Row) -> None:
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
