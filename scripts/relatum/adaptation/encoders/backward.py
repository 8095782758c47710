"""The network's backward pass, once per distinct receptive field.

It passes back steps: -rate x the gradient of the loss. Each weight's is added to `to`, after the
weight's last use, so `to` may be the weights themselves.
"""

from typing import NamedTuple, Self

import numpy as np

from relatum.adaptation.encoders.forward import (
    Activity,
    Parameters,
    full,
    full16,
    full_two,
    load,
    load16,
    load_two,
)
from relatum.adaptation.encoders.labelling import BACKGROUND, PADDING, Labels
from relatum.adaptation.encoders.routes import (
    CORRECTIONS,
    FILTER,
    FILTERS,
    JOINS,
    ORIGIN,
    TARGET,
    WAYS,
    Routes,
)
from relatum.compute.jit import U32, routine
from relatum.compute.simd import add_to, aligned_zeros, store, total, where_equal


class Steps(NamedTuple):
    """The step of each value of an `Activity`, and of each route."""

    conv1: np.ndarray
    taps2: np.ndarray
    conv2: np.ndarray
    pool1: np.ndarray
    routes: np.ndarray
    bias3: np.ndarray
    pool2: np.ndarray  # by id, and then the same again with the opposite sign
    delta_z: np.ndarray

    @classmethod
    def with_room(cls, conv1: int, conv2: int, pool1: int, pool2: int, pairs: int) -> Self:
        lower = (conv1, 16), (conv1, 4, 32), (conv2, 32), (pool1, 32)
        upper = (FILTERS * pool2 + 1,), (1, 32), (2 * pool2, 32), (pairs,)
        return cls._make(aligned_zeros(*each) for each in (*lower, *upper))


@routine
def _linear_pool2(w: Parameters, to: Parameters, labels: Labels, a: Activity, d: Steps) -> None:
    terms = labels.terms
    for i in range(len(labels.pool2)):
        store(d.pool2, i, full(0))
    for i in range(len(terms)):
        step = d.delta_z[terms[i, 0]] * load(w.linear, terms[i, 1])
        add_to(d.pool2, terms[i, 3], step)
        add_to(d.pool2, terms[i, 2], -1 * step)
    for i in range(len(terms)):
        change = load(a.pool2, terms[i, 3]) - load(a.pool2, terms[i, 2])
        add_to(to.linear, terms[i, 1], d.delta_z[terms[i, 0]] * change)
    d_bias = full(0)
    for i in range(len(labels.pool2)):
        store(d.pool2, len(labels.pool2) + i, -1 * load(d.pool2, i))
        d_bias += where_equal(load(a.winner2, i), 0, 0, load(d.pool2, i))
    store(d.bias3, 0, d_bias)
    add_to(to.bias3, 0, d_bias)


@routine
def _sum_routes(origins: np.ndarray, sums: np.ndarray, r: Routes) -> None:
    """Neighbouring joins often share a route, and would wait for each other if read in order."""
    for route in range(r.bounds[FILTERS]):
        sums[route] = origins.flat[r.routes[ORIGIN, route]]
    length = r.counts[JOINS] // WAYS
    for first in range(length):
        for way in range(WAYS):
            i = U32(first + way * length)
            sums[r.joins[TARGET, i]] += origins.flat[r.joins[ORIGIN, i]]


@routine
def _conv3(filters: np.ndarray, to: np.ndarray, pool1: np.ndarray, d: Steps, r: Routes) -> None:
    """A filter's steps add up to that of its bias, so the background needs no routes: all steps are
    first taken as its own, and each route then adds how its target differs."""
    for i in range(r.counts[CORRECTIONS]):
        step = d.pool2.flat[r.corrections[ORIGIN, i]]
        add_to(d.pool1, r.corrections[TARGET, i], step * load(filters, r.corrections[FILTER, i]))
    d_all = full(0)
    for i in range(FILTERS):
        weight, d_bias = load(filters, i), d.bias3[0, i // 9]
        d_weight = -d_bias * load(pool1, PADDING)
        for route in range(r.bounds[i], r.bounds[i + 1]):
            step, target = d.routes[route], r.routes[TARGET, route]
            d_weight += step * load(pool1, target)
            add_to(d.pool1, target, step * weight)
        add_to(to, i, d_weight)
        d_all += d_bias * weight
    store(d.pool1, BACKGROUND, d_all)
    for i in range(r.counts[CORRECTIONS]):
        step = d.pool2.flat[r.corrections[ORIGIN, i]]
        add_to(to, r.corrections[FILTER, i], step * load(pool1, r.corrections[TARGET, i]))


@routine
def _pool1(sets: np.ndarray, winners: np.ndarray, d: Steps) -> None:
    """The background comes last, and its row has the sum of all steps, its own among them."""
    others = full(0)
    for i in range(len(sets) - 1, -1, -1):
        step, winner = load(d.pool1, i), load(winners, i)
        store(d.pool1, i, full(0))
        if i == BACKGROUND:
            step = step - others
        others += step
        for place in range(sets[i, 0]):
            member = sets[i, place + 1]
            add_to(d.conv2, member, where_equal(winner, member, step, 0))


@routine
def _conv2(w: Parameters, to: Parameters, labels: Labels, conv1: np.ndarray, d: Steps) -> None:
    for i in range(len(labels.conv1)):
        for tap in range(4):
            store(d.taps2, (i, tap), full(0))
    d_bias = full(0)
    for i in range(1, len(labels.conv2)):
        step = load(d.conv2, i)
        store(d.conv2, i, full(0))
        d_bias += step
        for tap in range(4):
            add_to(d.taps2, (labels.conv2[i, tap], tap), step)
    add_to(to.bias2, 0, d_bias)
    for i in range(len(labels.conv1)):
        store(d.conv1, i, full16(0))
    for channel in range(16):
        for row in range(2):
            d_weights = full_two(0)
            for i in range(len(labels.conv1)):
                if conv1[i, channel]:
                    steps = load_two(d.taps2, (i, 2 * row))
                    d.conv1[i, channel] += total(steps * load_two(w.conv2, (channel, 2 * row)))
                    d_weights += conv1[i, channel] * steps
            add_to(to.conv2, (channel, 2 * row), d_weights)


@routine
def _conv1(to: Parameters, pixels: np.ndarray, d_conv1: np.ndarray) -> None:
    d_bias = full16(0)
    for i in range(1, len(pixels)):
        d_bias += load16(d_conv1, i)
    add_to(to.bias1, 0, d_bias)
    for tap in range(4):
        d_weight = full16(0)
        for i in range(1, len(pixels)):
            d_weight += pixels[i, tap] * load16(d_conv1, i)
        add_to(to.conv1, tap, 3 * d_weight)  # each of the three input channels takes this step


@routine
def backward(
    w: Parameters, to: Parameters, labels: Labels, a: Activity, d: Steps, routes: Routes
) -> None:
    """From the steps in `d.delta_z`."""
    _linear_pool2(w, to, labels, a, d)
    _sum_routes(d.pool2, d.routes, routes)
    _conv3(w.filters, to.filters, a.pool1, d, routes)
    _pool1(labels.pool1, a.winner1, d)
    _conv2(w, to, labels, a.conv1, d)
    _conv1(to, labels.conv1, d.conv1)
