"""The network's forward pass and gradients, once per distinct receptive field.

Every array's last axis is a layer's channels, handled as one vector. A ReLU and the pool after
it are one maximum that starts from zero, and only that maximum's winner carries gradient.
"""

from typing import NamedTuple

import numpy as np

from relatum.adaptation.encoders.labelling import Labels
from relatum.compute.jit import kernel, routine
from relatum.compute.simd import (
    add_to,
    lowest_lane,
    nonzero,
    relu,
    rows_of,
    store,
    total,
    where_equal,
    where_greater,
)

load16, full16 = rows_of(16)
load, full = rows_of(32)
load64, full64 = rows_of(64)
NO_WINNER = -1


class Parameters(NamedTuple):
    """A network's weights, in the layout that the kernels read."""

    conv1: np.ndarray  # (tap, out), summed over the three equal input channels
    bias1: np.ndarray  # (1, out), as are the other biases
    conv2: np.ndarray  # (in, tap, out)
    bias2: np.ndarray
    conv3: np.ndarray  # (in, tap, out)
    filters: np.ndarray  # conv3 again as (out, tap, in), for the backward pass
    bias3: np.ndarray
    linear: np.ndarray  # (cell, in); its bias cancels in ΔZ
    theta: np.ndarray  # (1,)


class Activity(NamedTuple):
    """Scratch space, one row per id. A `d_` array holds the step -rate x d(loss)/d(that value)."""

    conv1: np.ndarray
    taps2: np.ndarray  # each conv1 value times each tap of conv2
    conv2: np.ndarray
    pool1: np.ndarray
    winner1: np.ndarray
    taps3: np.ndarray  # each pool 1 value times each tap of conv3
    pool2: np.ndarray
    winner2: np.ndarray
    d_conv1: np.ndarray
    d_taps2: np.ndarray
    d_conv2: np.ndarray
    d_pool1: np.ndarray
    d_pool2: np.ndarray
    change: np.ndarray  # (1, channel): one row of pool 1, less its likest
    winning: np.ndarray  # the pool 2 ids that have a winner in one channel
    d_taps3: np.ndarray  # (tap, pool 1 id), in that channel
    d_blocks3: np.ndarray  # the same memory, in blocks of 64 ids
    delta_z: np.ndarray  # by pair
    d_delta_z: np.ndarray


@routine
def _forward_conv1_conv2(w: Parameters, labels: Labels, a: Activity) -> None:
    for i in range(1, len(labels.conv1)):
        value = load16(w.bias1, 0)
        for tap in range(4):
            value += labels.conv1[i, tap] * load16(w.conv1, tap)
        store(a.conv1, i, relu(value))
    store(a.conv1, 0, full16(0))
    for i in range(len(labels.conv1)):
        for tap in range(4):
            product = full(0)
            for channel in range(16):
                product += a.conv1[i, channel] * load(w.conv2, (channel, tap))
            store(a.taps2, (i, tap), product)
    for i in range(len(labels.conv2)):
        value = load(w.bias2, 0)
        for tap in range(4):
            value += load(a.taps2, (labels.conv2[i, tap], tap))
        store(a.conv2, i, value)


@routine
def _forward_pool1(labels: Labels, a: Activity) -> None:
    for i in range(len(labels.pool1)):
        best, winner = full(0), full(NO_WINNER)
        for place in range(1, 1 + labels.pool1[i, 0]):
            member = labels.pool1[i, place]
            value = load(a.conv2, member)
            winner = where_greater(value, best, member, winner)
            best = where_greater(value, best, value, best)
        store(a.pool1, i, best)
        store(a.winner1, i, winner)


@routine
def _multiply_conv3(w: Parameters, labels: Labels, a: Activity) -> None:
    """The product pool1 x conv3. Like patches have the same winner in most channels, so a row is
    its likest one's plus the few channels that differ. Row 0 is the padding's, and stays zero."""
    for i in range(1, len(labels.pool1)):
        like = labels.likest[i]
        change = load(a.pool1, i) - load(a.pool1, like)
        store(a.change, 0, change)
        for tap in range(0, 9, 3):
            left, middle = load(a.taps3, (like, tap)), load(a.taps3, (like, tap + 1))
            right, channels = load(a.taps3, (like, tap + 2)), nonzero(change)
            while channels:
                channel, channels = lowest_lane(channels)
                left += a.change[0, channel] * load(w.conv3, (channel, tap))
                middle += a.change[0, channel] * load(w.conv3, (channel, tap + 1))
                right += a.change[0, channel] * load(w.conv3, (channel, tap + 2))
            store(a.taps3, (i, tap), left)
            store(a.taps3, (i, tap + 1), middle)
            store(a.taps3, (i, tap + 2), right)


@routine
def _forward_pool2(w: Parameters, labels: Labels, a: Activity) -> None:
    for i in range(len(labels.pool2)):
        best, winner = full(0), full(NO_WINNER)
        for place in range(1, 1 + labels.pool2[i, 0]):
            window = labels.pool2[i, place]
            value = load(w.bias3, 0)
            for tap in range(9):
                value += load(a.taps3, (labels.conv3[window, tap], tap))
            winner = where_greater(value, best, window, winner)
            best = where_greater(value, best, value, best)
        store(a.pool2, i, best)
        store(a.winner2, i, winner)


@kernel
def forward(w: Parameters, labels: Labels, a: Activity) -> None:
    """Leaves each pair's ΔZ in `a.delta_z`."""
    _forward_conv1_conv2(w, labels, a)
    _forward_pool1(labels, a)
    _multiply_conv3(w, labels, a)
    _forward_pool2(w, labels, a)
    a.delta_z[:] = 0
    for i in range(len(labels.terms)):
        pair, cell, left, right = labels.terms[i]
        change = load(a.pool2, right) - load(a.pool2, left)
        a.delta_z[pair] += total(load(w.linear, cell) * change)


@routine
def _backward_linear(w: Parameters, to: Parameters, labels: Labels, a: Activity) -> None:
    for i in range(len(labels.pool2)):
        store(a.d_pool2, i, full(0))
    for i in range(len(labels.terms)):
        pair, cell, left, right = labels.terms[i]
        step = a.d_delta_z[pair] * load(w.linear, cell)
        add_to(a.d_pool2, right, step)
        add_to(a.d_pool2, left, -1 * step)
    for i in range(len(labels.terms)):
        pair, cell, left, right = labels.terms[i]
        add_to(to.linear, cell, a.d_delta_z[pair] * (load(a.pool2, right) - load(a.pool2, left)))


@routine
def _backward_pool2(labels: Labels, out: int, a: Activity) -> np.float32:
    """One channel's steps, summed by tap and pool 1 id. Returns the step of its bias."""
    count, d_bias = 0, np.float32(0)
    for i in range(len(labels.pool2)):
        a.winning[count] = i
        count += a.winner2[i, out] != NO_WINNER
    for i in a.winning[:count]:
        window, step = np.uint32(a.winner2[i, out]), a.d_pool2[i, out]
        d_bias += step
        for tap in range(9):
            a.d_taps3[tap, labels.conv3[window, tap]] += step
    return d_bias


@routine
def _backward_conv3(w: Parameters, to: Parameters, labels: Labels, a: Activity) -> None:
    for i in range(len(labels.pool1)):
        store(a.d_pool1, i, full(0))
    for out in range(32):
        to.bias3[0, out] += _backward_pool2(labels, out, a)
        for tap in range(9):
            weight, d_weight = load(w.filters, (out, tap)), full(0)
            for block in range((len(labels.pool1) + 63) // 64):
                sources = nonzero(load64(a.d_blocks3, (tap, block)))
                while sources:
                    lane, sources = lowest_lane(sources)
                    source = np.uint64(64 * block) + lane
                    step = a.d_taps3[tap, source]
                    add_to(a.d_pool1, source, step * weight)
                    d_weight += step * load(a.pool1, source)
                store(a.d_blocks3, (tap, block), full64(0))
            add_to(to.filters, (out, tap), d_weight)


@routine
def _backward_pool1(labels: Labels, a: Activity) -> None:
    for i in range(len(labels.conv2)):
        store(a.d_conv2, i, full(0))
    for i in range(len(labels.pool1)):
        step, winner = load(a.d_pool1, i), load(a.winner1, i)
        for place in range(1, 1 + labels.pool1[i, 0]):
            member = labels.pool1[i, place]
            add_to(a.d_conv2, member, where_equal(winner, member, step, 0))


@routine
def _backward_conv2(w: Parameters, to: Parameters, labels: Labels, a: Activity) -> None:
    for i in range(len(labels.conv1)):
        for tap in range(4):
            store(a.d_taps2, (i, tap), full(0))
    d_bias = full(0)
    for i in range(len(labels.conv2)):
        step = load(a.d_conv2, i)
        d_bias += step
        for tap in range(4):
            add_to(a.d_taps2, (labels.conv2[i, tap], tap), step)
    add_to(to.bias2, 0, d_bias)
    for channel in range(16):
        for i in range(len(labels.conv1)):
            product = full(0)
            for tap in range(4):
                product += load(a.d_taps2, (i, tap)) * load(w.conv2, (channel, tap))
            a.d_conv1[i, channel] = total(product) if a.conv1[i, channel] > 0 else 0
        for tap in range(4):
            d_weight = full(0)
            for i in range(len(labels.conv1)):
                d_weight += a.conv1[i, channel] * load(a.d_taps2, (i, tap))
            add_to(to.conv2, (channel, tap), d_weight)


@routine
def _backward_conv1(to: Parameters, labels: Labels, a: Activity) -> None:
    d_bias = full16(0)
    for i in range(len(labels.conv1)):
        d_bias += load16(a.d_conv1, i)
    add_to(to.bias1, 0, d_bias)
    for tap in range(4):
        d_weight = full16(0)
        for i in range(len(labels.conv1)):
            d_weight += labels.conv1[i, tap] * load16(a.d_conv1, i)
        add_to(to.conv1, tap, 3 * d_weight)  # each of the three input channels takes this step


@routine
def copy_filters(w: Parameters) -> None:
    """Bring `conv3` up to date with `filters`."""
    for tap in range(9):
        for channel in range(32):
            for out in range(32):
                w.conv3[channel, tap, out] = w.filters[out, tap, channel]


@kernel
def descend(
    w: Parameters,
    to: Parameters,
    labels: Labels,
    a: Activity,
    rates: tuple[float, float],
    ring_weight: float,
    r_squared: float,
) -> None:
    """Add -rate x the gradient of mean((ΔZ - θ)²) + λ (mean(ΔZ)² + θ² - r²)² to `to`, which may be
    `w` itself. The rates are θ's and the encoder's."""
    forward(w, labels, a)
    theta, mean = w.theta[0], 0.0
    for pair in range(labels.pairs):
        mean += a.delta_z[pair] / labels.pairs
    ring = 4 * ring_weight * (mean**2 + theta**2 - r_squared)
    for pair in range(labels.pairs):
        gradient = (2 * (a.delta_z[pair] - theta) + ring * mean) / labels.pairs
        a.d_delta_z[pair] = -rates[1] * gradient
    to.theta[0] -= rates[0] * (2 * (theta - mean) + ring * theta)
    _backward_linear(w, to, labels, a)
    _backward_conv3(w, to, labels, a)
    _backward_pool1(labels, a)
    _backward_conv2(w, to, labels, a)
    _backward_conv1(to, labels, a)
