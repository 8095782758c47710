"""A network of one hidden layer in every lane, and its SGD steps on one input.

Steps on one input move a unit's input weights only along that input. So they need to keep just the
unit's drive, which is its value before the ReLU.
"""

from typing import Any, NamedTuple

from relatum.compute.functions import sum_of_lanes
from relatum.compute.jit import routine
from relatum.compute.lanes import WIDTH, Lanes
from relatum.compute.simd import relu, where_greater

Row = Any  # of a `Lanes`


class Weights(NamedTuple):
    """The weights of one network for each vector lane."""

    hidden: Lanes  # (unit, input), and the bias as one more column
    output: Lanes  # (unit, output)
    bias: Lanes  # (1, output)
    shared: bool  # the lanes hold the units of one network, and all have its bias


@routine
def copy(to: Row, row: Row) -> None:
    """`to[:] = row`."""
    for d in range(len(to)):
        to[d] = row[d]


@routine
def add_times(to: Row, factor: Any, row: Row) -> None:
    """`to += factor * row`."""
    for d in range(len(to)):
        to[d] += factor * row[d]


@routine
def _dot(a: Row, b: Row) -> Any:
    total = a[0] * b[0]
    for d in range(1, len(a)):
        total += a[d] * b[d]
    return total


@routine
def with_bias(weights: Row, first: int, x: Row) -> Any:
    """The weights from `first` on, times the input and a 1."""
    total = weights[first + len(x)]
    for d in range(len(x)):
        total += x[d] * weights[first + d]
    return total


@routine
def own_bias(w: Weights, o: int) -> Any:
    """A lane's share of an output's bias."""
    return w.bias[0][o] * (1 / WIDTH if w.shared else 1.0)


@routine
def pool(w: Weights, sums: Row) -> None:
    """Add up the lanes' sums over their units, if they share a network."""
    if w.shared:
        for d in range(len(sums)):
            sums[d] = sum_of_lanes(sums[d])


@routine
def attend(w: Weights, x: Row, drives: Lanes, output: Row) -> None:
    """The forward pass that comes before the steps."""
    for o in range(len(output)):
        output[o] = own_bias(w, o)
    for unit in range(len(w.hidden)):
        drives[unit][0] = drive = with_bias(w.hidden[unit], 0, x)
        add_times(output, relu(drive), w.output[unit])
    pool(w, output)


@routine
def step_and_forward(w: Weights, x: Row, drives: Lanes, output: Row, d_output: Row) -> None:
    """Take a gradient step, and compute the output with the new weights."""
    gain = 1 + _dot(x, x)
    for o in range(len(output)):
        w.bias[0][o] += d_output[o]
        output[o] = own_bias(w, o)
    for unit in range(len(w.hidden)):
        before, weights = drives[unit][0], w.output[unit]
        drive = where_greater(before, 0, before + gain * _dot(d_output, weights), before)
        for o in range(len(output)):
            weights[o] = weight = weights[o] + relu(before) * d_output[o]
            output[o] += relu(drive) * weight
        drives[unit][0] = drive
    pool(w, output)


@routine
def settle(w: Weights, x: Row, drives: Lanes) -> None:
    """After the steps, the input weights catch up with the drives."""
    scale = 1 / (1 + _dot(x, x))
    for unit in range(len(w.hidden)):
        weights = w.hidden[unit]
        step = scale * (drives[unit][0] - with_bias(weights, 0, x))
        for d in range(len(x)):
            weights[d] += step * x[d]
        weights[len(x)] += step
