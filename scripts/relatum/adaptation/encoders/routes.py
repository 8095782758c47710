"""The routes by which steps flow back from pool 2, through conv3, to pool 1.

Only a pool's winner takes a step, and it passes that through each of its nine taps. A filter is one
tap of one channel. All steps that pass through one filter to one pool 1 id make one route, and are
summed before they are multiplied: one opens the route, and the others join it. Of a batch's 3,500
winners about 5 change in a step, so the routes are listed once and then corrected. Those to the
background are left out.
"""

from typing import NamedTuple, Self

import numpy as np

from relatum.adaptation.encoders.forward import load
from relatum.adaptation.encoders.labelling import BACKGROUND, Labels
from relatum.compute.jit import U32, routine
from relatum.compute.simd import aligned_zeros, lowest_lane, nonzero, store

FILTERS = 32 * 9
WAYS = 4  # places in which the list of joins is read by turns
JOINS, CORRECTIONS = 0, 1  # places in `Routes.counts`
ORIGIN, TARGET, FILTER = 0, 1, 2  # rows of the lists. An origin is a place in `Steps.pool2.flat`


class Routes(NamedTuple):
    """The lists of one batch."""

    routes: np.ndarray  # the origin of one of its steps, and a pool 1 id as the target
    bounds: np.ndarray  # each filter's first route, and the end of the last
    joins: np.ndarray  # the origin of each further step, and its route as the target
    corrections: np.ndarray  # like routes, but in any order, and so each with its filter
    counts: np.ndarray
    by_tap: np.ndarray  # while listing: one channel's steps
    lengths: np.ndarray  # of those
    by_target: np.ndarray  # while listing: first the step that opens a route, and then that route
    winners: np.ndarray  # those that the lists describe

    @classmethod
    def with_room(cls, pool1: int, pool2: int) -> Self:
        most = FILTERS * pool2 + WAYS
        shapes = (2, most), FILTERS + 1, (2, most), (3, 3 * most), 2, (2, 9, pool2), 9, pool1
        return cls._make([*(np.zeros(each, U32) for each in shapes), aligned_zeros(pool2, 32)])


@routine
def _list_filter(r: Routes, number: int, origins: np.ndarray, targets: np.ndarray) -> None:
    """No CPU could guess which steps open a route. So each is written to both lists, and only one
    of the two moves on."""
    route, join = np.uint64(r.bounds[number]), np.uint64(r.counts[JOINS])
    for i in range(len(targets)):
        r.by_target[targets[i]] = i
    for i in range(len(targets)):
        origin, target = origins[i], targets[i]
        opens = np.uint64(r.by_target[target] == i)
        r.routes[ORIGIN, route], r.routes[TARGET, route] = origin, target
        r.joins[ORIGIN, join], r.joins[TARGET, join] = origin, target
        route, join = route + opens, join + np.uint64(1) - opens
    for each in range(r.bounds[number], U32(route)):
        r.by_target[r.routes[TARGET, each]] = each
    for each in range(r.counts[JOINS], U32(join)):
        r.joins[TARGET, each] = r.by_target[r.joins[TARGET, each]]
    r.bounds[number + 1], r.counts[JOINS] = route, join


@routine
def _list_routes(r: Routes, labels: Labels) -> None:
    r.counts[JOINS] = r.counts[CORRECTIONS] = 0
    for out in range(32):
        for tap in range(9):
            r.lengths[tap] = 0
        for i in range(len(labels.pool2)):
            window = U32(r.winners[i, out])
            for tap in range(9):
                target, place = labels.windows[window, tap], r.lengths[tap]
                r.by_tap[ORIGIN, tap, place], r.by_tap[TARGET, tap, place] = 32 * i + out, target
                r.lengths[tap] = place + (target != BACKGROUND)
        for tap in range(9):
            steps = r.by_tap[ORIGIN, tap], r.by_tap[TARGET, tap, : r.lengths[tap]]
            _list_filter(r, 9 * out + tap, *steps)
    while r.counts[JOINS] % WAYS:  # filled up with joins to a route that nothing reads
        r.joins[ORIGIN, r.counts[JOINS]], r.joins[TARGET, r.counts[JOINS]] = 0, r.bounds[FILTERS]
        r.counts[JOINS] += 1


@routine
def _correct(r: Routes, labels: Labels, winners: np.ndarray, i: int, out: np.int64) -> None:
    """A new winner's taps get the step. The former's get its opposite, which cancels theirs."""
    new, former = U32(winners[i, out]), U32(r.winners[i, out])
    for tap in range(9):
        gains, loses = labels.windows[new, tap], labels.windows[former, tap]
        for opposite in range(2 if gains != loses else 0):
            place, target = r.counts[CORRECTIONS], loses if opposite else gains
            r.corrections[ORIGIN, place] = 32 * (opposite * len(labels.pool2) + i) + out
            r.corrections[TARGET, place], r.corrections[FILTER, place] = target, 9 * out + tap
            r.counts[CORRECTIONS] += target != BACKGROUND


@routine
def update_routes(r: Routes, labels: Labels, winners: np.ndarray, is_new_batch: bool) -> None:
    """Routes are listed afresh for a new batch, and once corrections have become many."""
    afresh = is_new_batch or 4 * r.counts[CORRECTIONS] > r.bounds[FILTERS]
    for i in range(len(labels.pool2)):
        changed = np.uint64(0) if afresh else nonzero(load(winners, i) - load(r.winners, i))
        while changed:
            out, changed = lowest_lane(changed)
            _correct(r, labels, winners, i, np.int64(out))
        store(r.winners, i, load(winners, i))
    if afresh:
        _list_routes(r, labels)
