"""The network's forward pass, once per distinct receptive field.

Every array's last axis is a layer's channels, handled as one vector. A ReLU and the pool after
it are one maximum that starts from zero, and the id that gives that maximum is its winner. Most
of an image is background, so conv3 works with how far each cell of pool 1 differs from that.
"""

from typing import NamedTuple, Self

import numpy as np

from relatum.adaptation.encoders.labelling import BACKGROUND, PADDING, Labels
from relatum.adaptation.encoders.parents import ID, PARENT, grow, mark_members, mark_winners
from relatum.compute.jit import routine
from relatum.compute.simd import (
    aligned_zeros,
    lowest_lane,
    nonzero,
    relu,
    rows_of,
    store,
    total,
    where_greater,
)

load16, full16 = rows_of(16)
load, full = rows_of(32)
# The taps of one row of a kernel, side by side. Three take 12 of the 16 registers of AVX2.
load_two, full_two = rows_of(32, 2)
load_three, _ = rows_of(32, 3)


class Parameters(NamedTuple):
    """A network's weights, in the layout that the kernels read."""

    conv1: np.ndarray  # (tap, out), summed over the three equal input channels
    bias1: np.ndarray  # (1, out), as are the other biases
    conv2: np.ndarray  # (in, tap, out)
    bias2: np.ndarray
    conv3: np.ndarray  # (row, in, column, out)
    filters: np.ndarray  # conv3 again as (out, tap, in), for the backward pass
    bias3: np.ndarray
    linear: np.ndarray  # (cell, in); its bias cancels in ΔZ
    theta: np.ndarray  # (1,)


class Activity(NamedTuple):
    """Each layer's values, by id."""

    conv1: np.ndarray
    taps2: np.ndarray  # each conv1 value times each tap of conv2
    conv2: np.ndarray
    pool1: np.ndarray  # less the background's value, so that the padding's row is minus that
    winner1: np.ndarray
    changes: np.ndarray  # pool 1's value less its parent's, in the tree's order
    changed: np.ndarray  # a bit for each channel in which that is not zero
    taps3: np.ndarray  # each pool 1 value times each tap of conv3
    pool2: np.ndarray
    winner2: np.ndarray
    delta_z: np.ndarray  # by pair

    @classmethod
    def with_room(cls, conv1: int, conv2: int, pool1: int, pool2: int, pairs: int) -> Self:
        return cls(
            conv1=aligned_zeros(conv1, 16),
            taps2=aligned_zeros(conv1, 4, 32),
            conv2=aligned_zeros(conv2, 32),
            pool1=aligned_zeros(pool1, 32),
            winner1=aligned_zeros(pool1, 32),
            changes=aligned_zeros(pool1, 32),
            changed=np.zeros(pool1, np.uint64),
            taps3=aligned_zeros(9 * pool1, 32),
            pool2=aligned_zeros(pool2, 32),
            winner2=aligned_zeros(pool2, 32),
            delta_z=aligned_zeros(pairs),
        )


@routine
def _conv1_conv2(w: Parameters, labels: Labels, a: Activity) -> None:
    for i in range(1, len(labels.conv1)):
        value = load16(w.bias1, 0)
        for tap in range(4):
            value += labels.conv1[i, tap] * load16(w.conv1, tap)
        store(a.conv1, i, relu(value))
    for i in range(1, len(labels.conv1)):
        for row in range(2):
            products, channels = full_two(0), nonzero(load16(a.conv1, i))
            while channels:
                channel, channels = lowest_lane(channels)
                products += a.conv1[i, channel] * load_two(w.conv2, (channel, 2 * row))
            store(a.taps2, (i, 2 * row), products)
    for i in range(1, len(labels.conv2)):
        value = load(w.bias2, 0)
        for tap in range(4):
            value += load(a.taps2, (labels.conv2[i, tap], tap))
        store(a.conv2, i, value)


@routine
def _pool1(sets: np.ndarray, a: Activity) -> None:
    background = relu(load(a.conv2, sets[BACKGROUND, 1]))
    for i in range(len(sets)):
        best, winner = full(0), full(0)
        for place in range(sets[i, 0]):
            member = sets[i, place + 1]
            value = load(a.conv2, member)
            winner = where_greater(value, best, member, winner)
            best = where_greater(value, best, value, best)
        store(a.pool1, i, best - background)
        store(a.winner1, i, winner)


@routine
def _multiply_conv3(weights: np.ndarray, tree: np.ndarray, a: Activity) -> None:
    """An id's products are its parent's, plus those of the few channels that differ. One row of
    the kernel is done at a time, so that its weights stay in the CPU's first cache."""
    for i in range(1, tree.shape[1]):
        change = load(a.pool1, tree[ID, i]) - load(a.pool1, tree[PARENT, i])
        store(a.changes, i, change)
        a.changed[i] = nonzero(change)
    for row in range(3):
        for i in range(1, tree.shape[1]):
            products, channels = load_three(a.taps3, 9 * tree[PARENT, i] + 3 * row), a.changed[i]
            while channels:
                channel, channels = lowest_lane(channels)
                products += a.changes[i, channel] * load_three(weights, (row, channel, 0))
            store(a.taps3, 9 * tree[ID, i] + 3 * row, products)


@routine
def _conv3_pool2(bias: np.ndarray, windows: np.ndarray, sets: np.ndarray, a: Activity) -> None:
    """A window's value is that of an empty one, plus the taps that are off the background. They are
    added in threes, for fewer branches. The background's own rows are zero, and fill the gaps."""
    empty = load(bias, 0)
    for tap in range(9):  # the padding is zero, so its rows are minus the background's products
        empty = empty - load(a.taps3, 9 * PADDING + tap)
    for i in range(len(sets)):
        best, winner = full(0), full(0)
        for place in range(sets[i, 0]):
            window, value = sets[i, place + 1], empty
            for three in range(3):
                if not three or windows[window, 0] > 3 * three:
                    for tap in range(3):
                        value += load(a.taps3, windows[window, 1 + 3 * three + tap])
            winner = where_greater(value, best, window, winner)
            best = where_greater(value, best, value, best)
        store(a.pool2, i, best)
        store(a.winner2, i, winner)


@routine
def forward(
    w: Parameters, labels: Labels, tree: np.ndarray, a: Activity, is_training: bool
) -> None:
    """Leaves each pair's ΔZ in `a.delta_z`. A blank tree is grown on the way."""
    _conv1_conv2(w, labels, a)
    _pool1(labels.pool1, a)
    if not tree[ID, -1]:
        if is_training:
            mark_winners(tree, a.winner1)
        else:
            mark_members(tree, labels.pool1)
        grow(tree)
    _multiply_conv3(w.conv3, tree, a)
    _conv3_pool2(w.bias3, labels.conv3, labels.pool2, a)
    terms = labels.terms
    for pair in range(labels.pairs):
        a.delta_z[pair] = 0
    for i in range(len(terms)):
        change = load(a.pool2, terms[i, 3]) - load(a.pool2, terms[i, 2])
        a.delta_z[terms[i, 0]] += total(load(w.linear, terms[i, 1]) * change)
