"""Find the distinct receptive fields of a batch of two-level images.

Each position of each layer gets the id of its contents. A convolution's id stands for the
tuple of ids under its kernel, and a pool's for the set of ids in its window. The work starts
from the last pool and skips the cells that are equal in both images of a pair, since those
cancel in ΔZ. Id 0 of each convolution stands for nothing: padding, or a pool without a winner.
"""

from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from relatum.adaptation.encoders.numbering import Keys, Sets, key_id, set_id
from relatum.adaptation.stimuli.images import Images
from relatum.compute.jit import U32, kernel, routine

POOL1, POOL2 = 4, 6  # window sides
GRID1, GRID2 = 56, 9  # cells along a side of each pool's output
REGION = POOL2 + 2  # pool 1 cells along a side of all that one pool 2 cell sees

# A patch is the 6 x 6 pixels that one pool 1 cell sees, with a byte for each column. Two more bits
# say that it lies on the top or left edge, and the highest which grey level its pixels have.
TOP_BIT, LEFT_BIT, GREY_SHIFT = 6, 7, 48
OUTSIDE = -1  # the patch beyond the image
BACKGROUND, PADDING = 0, 1  # the pool 1 ids of an empty patch, and of that outside
ID_BITS = 21  # of a pool 1 id in a window's key
CONV1, CONV2, POOL1_IDS, CONV3, POOL2_IDS, TERMS, PATCHES = range(7)  # places in `counts`


class Labels(NamedTuple):
    """The distinct inputs of each layer, so that each is computed once."""

    conv1: np.ndarray  # the 4 pixel values under each kernel
    conv2: np.ndarray  # 4 conv1 ids
    pool1: np.ndarray  # a count, then that many conv2 ids
    conv3: np.ndarray  # a count, then 9 x pool 1 id + tap, for each tap that is off the background
    windows: np.ndarray  # conv3 again, as 9 pool 1 ids
    pool2: np.ndarray  # a count, then that many conv3 ids
    terms: np.ndarray  # pair, cell, left and right pool 2 id, for each cell that differs
    pairs: int


class Tables(NamedTuple):
    """The same as they are being found."""

    counts: np.ndarray  # of the rows that each table has so far
    conv1: np.ndarray
    conv2: np.ndarray
    id_of_field: np.ndarray  # for conv1 and conv2, or 0 if the field is new
    patches: Keys
    pool1_of_patch: np.ndarray
    pool1: Sets
    keys: Keys  # of conv3's windows, with the three pool 1 ids of each row in one number
    windows: np.ndarray
    conv3: np.ndarray
    pool2: Sets
    terms: np.ndarray
    grids: np.ndarray  # one pair's patches, with a row and a column of `OUTSIDE` before them
    triples: np.ndarray  # for each cell of a region, its pool 1 id and the two to its left


@lru_cache(maxsize=2)
def _tables(pairs: int, thread: int) -> Tables:
    """Kept from batch to batch, since new memory would cost as much as the labelling."""
    fields, cells, regions = (2 * pairs * each + 3 for each in (2**11, GRID1**2, GRID2**2))
    return Tables(
        counts=np.zeros(PATCHES + 1, np.int64),
        conv1=np.zeros((fields, 4), np.float32),
        conv2=np.zeros((fields, 4), U32),
        id_of_field=np.zeros((2, fields), U32),
        patches=Keys.with_room(cells, 1),
        pool1_of_patch=np.zeros(cells, U32),
        pool1=Sets.with_room(cells, POOL1**2, fields),
        keys=Keys.with_room(cells, 3),
        windows=np.zeros((cells, 9), U32),
        conv3=np.zeros((cells, 1 + 9), U32),
        pool2=Sets.with_room(regions, POOL2**2, cells),
        terms=np.zeros((regions, 4), U32),
        grids=np.full((2, GRID1 + 1, GRID1 + 1), OUTSIDE),
        triples=np.zeros((REGION, REGION), np.int64),
    )


def label(images: Images) -> Labels:
    """Find the distinct inputs of each layer in some pairs of images."""
    pairs, greys = len(images.masks), images.greys.ravel()
    t = _tables(pairs, get_ident())
    for table in (t.patches, t.keys, t.pool1, t.pool2):
        table.slots.fill(0)
    t.id_of_field[:] = t.pool1.last_met[:] = t.pool2.last_met[:] = 0
    t.counts[:] = 1, 1, 0, 1, 0, 0, 0  # past each convolution's id 0
    levels = (greys == greys[:, None]).argmax(1)  # the first image with the same grey
    _label(images.masks.view("<u4"), levels, greys, t)
    tables = (t.conv1, t.conv2, t.pool1.rows, t.conv3, t.windows, t.pool2.rows, t.terms)
    counts = t.counts[[CONV1, CONV2, POOL1_IDS, CONV3, CONV3, POOL2_IDS, TERMS]].tolist()
    found = (rows[:count].copy() for rows, count in zip(tables, counts, strict=True))
    return Labels._make([*found, pairs])


@routine
def _read_patches(quads: np.ndarray, level: int, grid: np.ndarray) -> None:
    """Fill `grid[1:, 1:]` from one mask, whose rows are read four pixels at a time."""
    for row in range(GRID1):
        for column in range(GRID1):
            grid[row + 1, column + 1] = 0
        for i in range(0 if row else 2, 6):
            for column in range(GRID1):
                grid[row + 1, column + 1] |= quads[U32(POOL1 * row - 2 + i), column] << i
        before = 0
        for column in range(GRID1):
            own = grid[row + 1, column + 1]
            patch, before = before >> 16 | own << 16, own
            grey = level << GREY_SHIFT if patch else 0
            grid[row + 1, column + 1] = patch | grey | (row == 0) << TOP_BIT
        grid[row + 1, 1] |= 1 << LEFT_BIT


@routine
def _conv1_id(t: Tables, pixels: int, level: int, grey: float) -> int:
    """From the corner of a conv2 field."""
    four = pixels & 1 | pixels >> 2 & 2 | pixels << 1 & 4 | pixels >> 1 & 8
    field = four | level << 4 if four else 0
    if not t.id_of_field[CONV1, field]:
        for tap in range(4):
            t.conv1[t.counts[CONV1], tap] = grey if four >> tap & 1 else 0
        t.id_of_field[CONV1, field] = t.counts[CONV1]
        t.counts[CONV1] += 1
    return int(t.id_of_field[CONV1, field])


@routine
def _conv2_id(t: Tables, greys: np.ndarray, patch: int, row: int, column: int) -> int:
    """A conv2 field is 3 x 3 pixels, few enough to look up directly."""
    corner = patch >> (8 * column + row)
    pixels = corner & 0o7 | corner >> 5 & 0o70 | corner >> 10 & 0o700
    top, left = (row == 0) & patch >> TOP_BIT, (column == 0) & patch >> LEFT_BIT
    level = (patch >> GREY_SHIFT) * (pixels != 0)
    field = U32(pixels | top << 9 | left << 10 | level << 11)
    if not t.id_of_field[CONV2, field]:
        for tap in range(4):
            down, across = tap >> 1, tap & 1
            padding = top > down or left > across
            under = 0 if padding else _conv1_id(t, pixels >> 3 * across + down, level, greys[level])
            t.conv2[t.counts[CONV2], tap] = under
        t.id_of_field[CONV2, field] = t.counts[CONV2]
        t.counts[CONV2] += 1
    return int(t.id_of_field[CONV2, field])


@routine
def _pool1_id(t: Tables, greys: np.ndarray, patch: int) -> int:
    index = key_id(t.patches, (patch,), t.counts[PATCHES])
    if index == t.counts[PATCHES]:
        t.counts[PATCHES] += 1
        count = 0 if patch == OUTSIDE else POOL1 * POOL1
        for i in range(count):
            t.pool1.members[i] = _conv2_id(t, greys, patch, i >> 2, i & 3)
        found = t.pool1_of_patch[index] = set_id(t.pool1, count, index + 1, t.counts[POOL1_IDS])
        t.counts[POOL1_IDS] += found == t.counts[POOL1_IDS]
    return int(t.pool1_of_patch[U32(index)])


@routine
def _conv3_id(t: Tables, key: tuple[int, int, int]) -> np.uint32:
    found = U32(key_id(t.keys, key, t.counts[CONV3]))
    if found == t.counts[CONV3]:
        t.counts[CONV3] += 1
        count = 0
        for tap in range(9):
            source = key[tap // 3] >> ID_BITS * (tap % 3) & (1 << ID_BITS) - 1
            t.windows[found, tap], t.conv3[found, tap + 1] = source, BACKGROUND
            t.conv3[found, U32(count + 1)] = 9 * source + tap
            count += source != BACKGROUND
        t.conv3[found, 0] = count
    return found


@routine
def _pool2_id(t: Tables, greys: np.ndarray, side: int, top: int, left: int) -> int:
    """Runs of background and of interior are the rule, so a repeated window is passed over."""
    triple = 0
    for row in range(REGION):
        for column in range(REGION):
            found = _pool1_id(t, greys, t.grids[side, U32(top + row), U32(left + column)])
            triple = t.triples[row, column] = triple >> ID_BITS | found << 2 * ID_BITS
    count, last = 0, (-1, -1, -1)
    for row in range(POOL2):
        for column in range(2, REGION):
            key = t.triples[row, column], t.triples[row + 1, column], t.triples[row + 2, column]
            if key[0] ^ last[0] | key[1] ^ last[1] | key[2] ^ last[2]:
                t.pool2.members[U32(count)] = _conv3_id(t, key)
                count, last = count + 1, key
    found = set_id(t.pool2, count, 2 * t.counts[TERMS] + side + 1, t.counts[POOL2_IDS])
    t.counts[POOL2_IDS] += found == t.counts[POOL2_IDS]
    return found


@routine
def _differ(grids: np.ndarray, top: int, left: int) -> bool:
    different = 0
    for row in range(REGION):
        for column in range(REGION):
            y, x = U32(top + row), U32(left + column)
            different |= grids[0, y, x] ^ grids[1, y, x]
    return different != 0


@kernel
def _label(quads: np.ndarray, levels: np.ndarray, greys: np.ndarray, t: Tables) -> None:
    for patch in range(0, OUTSIDE - 1, -1):  # which get the ids BACKGROUND and PADDING
        _pool1_id(t, greys, patch)
    for pair in range(len(quads)):
        for side in range(2):
            _read_patches(quads[pair, side], levels[2 * pair + side], t.grids[side])
        for cell in range(GRID2 * GRID2):
            top, left, term = POOL2 * (cell // GRID2), POOL2 * (cell % GRID2), t.counts[TERMS]
            if _differ(t.grids, top, left):
                t.terms[term, 0], t.terms[term, 1] = pair, cell
                for side in range(2):
                    t.terms[term, 2 + side] = _pool2_id(t, greys, side, top, left)
                t.counts[TERMS] += 1
