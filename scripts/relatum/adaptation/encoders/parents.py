"""Give each distinct cell of pool 1 a parent: another that has the same value in most channels.

conv3 then multiplies only the channels that differ. These are fewest along a minimum spanning tree,
which Prim's algorithm finds. A poor tree costs time, and nothing else.
"""

import numpy as np

from relatum.compute.jit import U32, routine
from relatum.compute.simd import bit_count, nonzero, rows_of

# A tree has a column for each cell. Its first rows are marks, with a bit for each channel, and two
# cells are as far apart as the number of channels in which any of their marks differ.
MARKS = 5
ID, PARENT, NEAREST, ROWS = range(MARKS, MARKS + 4)
# A distance and a column share one number, so that one minimum finds both.
COLUMN_BITS = 24
COLUMN, FARTHEST = 2**COLUMN_BITS - 1, 33 << COLUMN_BITS
ROUNDER = 1.5 * 2**23  # a float32 of this size has no bits for a fraction

load, _ = rows_of(32)


def blank_tree(cells: int) -> np.ndarray:
    """To be marked and then grown."""
    return np.zeros((ROWS, cells), U32)


@routine
def mark_winners(tree: np.ndarray, winners: np.ndarray) -> None:
    """The marks are the lowest bits of each channel's winner."""
    for i in range(tree.shape[1]):
        ids = load(winners, i)
        for bit in range(MARKS):
            halves = 0.5 * ids - 0.25 + ROUNDER - ROUNDER
            tree[bit, i], ids = nonzero(ids - 2 * halves), halves


@routine
def mark_members(tree: np.ndarray, sets: np.ndarray) -> None:
    """Each member of a cell's set has a bit. This tree is poorer, but suits any weights."""
    for i in range(len(sets)):
        for place in range(sets[i, 0]):
            member = sets[i, place + 1]
            tree[member // 32 % MARKS, i] |= 1 << member % 32


@routine
def grow(tree: np.ndarray) -> None:
    """Sorts the columns so that id 0 is first, and every other comes after its parent."""
    count = tree.shape[1]
    for cell in range(count):
        tree[ID, cell], tree[NEAREST, cell] = cell, FARTHEST
    for last in range(count - 1):
        best = U32(FARTHEST)
        for step in range(count - 1 - last):
            i, differing = np.uint64(last + 1 + step), U32(0)
            for mark in range(MARKS):
                differing = U32(differing | tree[mark, i] ^ tree[mark, last])
            offer = U32(bit_count(differing) << COLUMN_BITS | last)
            nearest = tree[NEAREST, i] = offer if offer < tree[NEAREST, i] else tree[NEAREST, i]
            own = U32(nearest & ~COLUMN | U32(i))
            best = own if own < best else best
        for row in range(ROWS):
            chosen = tree[row, best & COLUMN]
            tree[row, best & COLUMN], tree[row, last + 1] = tree[row, last + 1], chosen
        tree[PARENT, last + 1] = tree[ID, tree[NEAREST, last + 1] & COLUMN]
