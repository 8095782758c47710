"""Find the distinct receptive fields of a batch of two-level images.

Each position of each layer gets the id of its contents. A convolution's id stands for the
tuple of ids under its kernel, and a pool's for the set of ids in its window. The work starts
from the last pool and skips the cells that are equal in both images of a pair, since those
cancel in ΔZ. Id 0 of conv1 and of pool 1 is the next layer's zero padding.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from relatum.adaptation.stimuli.images import SIDE, Images
from relatum.compute.jit import kernel, routine
from relatum.compute.simd import bit_count

POOL1, POOL2 = 4, 6  # window sides
GRID1, GRID2 = 56, 9  # cells along a side of each pool's output
REGION = POOL2 + 2  # pool 1 cells along a side of all that one pool 2 cell sees

# A patch is the 6 x 6 pixels that one pool 1 cell sees: 36 bits, row by row. Two more bits say
# that it lies on the top or left edge, and the rest which grey level its pixels have.
TOP_BIT, LEFT_BIT, GREY_SHIFT = 36, 37, 38
PADDING = -1
ID_BITS = 21  # of a pool 1 id in a window's key
CANDIDATES = 256  # the latest pool 1 ids, among which a new one's likest is sought


class Table(NamedTuple):
    """Distinct rows of integers, numbered as they are first met."""

    rows: np.ndarray
    slots: np.ndarray  # an open-addressed hash table of id + 1
    used: np.ndarray  # (1,): the number of rows so far
    key: np.ndarray  # the row to look up next


class Tables(NamedTuple):
    """The distinct inputs of each layer, as they are being found."""

    conv1: Table
    conv2: Table
    conv2_of_field: np.ndarray
    patches: Table
    pool1_of_patch: np.ndarray
    pool1: Table
    windows: Table  # of conv3, with the three pool 1 ids of each row in one number
    conv3: np.ndarray  # the same windows, unpacked
    pool2: Table


class Labels(NamedTuple):
    """The distinct inputs of each layer, so that each is computed once."""

    conv1: np.ndarray  # the 4 pixel values under each kernel
    conv2: np.ndarray  # 4 conv1 ids
    pool1: np.ndarray  # a count, then that many conv2 ids
    conv3: np.ndarray  # 9 pool 1 ids
    pool2: np.ndarray  # a count, then that many conv3 ids
    likest: np.ndarray  # by pool 1 id, an earlier one with nearly the same members
    terms: np.ndarray  # pair, cell, left and right pool 2 id, for each cell that differs
    pairs: int


def _table(most: int, width: int, kind: type = np.uint32) -> Table:
    """Room for the worst case. Rows that are never reached take no physical memory."""
    slots = np.zeros(1 << (most + most // 4).bit_length(), np.int32)
    return Table(np.empty((most, width), kind), slots, np.zeros(1, np.int64), np.zeros(width, kind))


@lru_cache(maxsize=2)
def _tables(pairs: int) -> Tables:
    """Kept from batch to batch, since new memory costs as much as a third of the labelling."""
    cells, greys = 2 * pairs * GRID1**2 + 1, 2 * pairs
    return Tables(
        conv1=_table(2**4 * greys + 1, 2),
        conv2=_table(2**11 * greys, 4),
        conv2_of_field=np.empty(2**11 * greys, np.int32),
        patches=_table(cells, 1, np.int64),
        pool1_of_patch=np.empty(cells, np.uint32),
        pool1=_table(cells, 1 + POOL1**2),
        windows=_table(cells, 3, np.int64),
        conv3=np.empty((cells, 9), np.uint32),
        pool2=_table(2 * pairs * GRID2**2, 1 + POOL2**2),
    )


def label(images: Images) -> Labels:
    """Find the distinct inputs of each layer in some pairs of images."""
    pairs, greys = len(images.masks), images.greys.ravel()
    tables = _tables(pairs)
    levels = (greys == greys[:, None]).argmax(1)  # the first image with the same grey
    terms = _label(images.masks.view("<u4"), levels.reshape(pairs, 2), tables)
    conv1, conv2, pool1, pool2 = (
        table.rows[: table.used[0]].copy()
        for table in (tables.conv1, tables.conv2, tables.pool1, tables.pool2)
    )
    conv3 = tables.conv3[: tables.windows.used[0]].copy()
    pixels = (conv1[:, :1] >> np.arange(4) & 1).astype(np.float32) * greys[conv1[:, 1:]]
    return Labels(pixels, conv2, pool1, conv3, pool2, _likest(pool1), terms, pairs)


@routine
def _clear(table: Table, reserved: int) -> None:
    table.slots[:] = 0
    table.rows[0], table.used[0] = 0, reserved


@routine
def _intern(table: Table, width: int) -> int:
    """The id of the first `width` numbers of `table.key`, which are added if new."""
    mixed = np.uint64(0)
    for i in range(width):
        mixed = (mixed + np.uint64(table.key[i])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    while True:
        slot = mixed & np.uint64(len(table.slots) - 1)
        found: int = table.slots[slot] - 1
        if found < 0:
            found = table.used[0]
            for i in range(width):
                table.rows[found, i] = table.key[i]
            table.slots[slot] = table.used[0] = found + 1
            return found
        equal = True
        for i in range(width):
            equal &= table.rows[np.uint32(found), i] == table.key[i]
        if equal:
            return found
        mixed += np.uint64(1)


@routine
def _include(members: np.ndarray, member: int) -> None:
    """Add to a sorted set whose first number is its size."""
    size = place = members[0]
    while place > 0 and members[place] > member:
        place -= 1
    if place == 0 or members[place] != member:
        for i in range(size, place, -1):
            members[i + 1] = members[i]
        members[place + 1] = member
        members[0] = size + 1


@routine
def _read_patches(quads: np.ndarray, level: int, strips: np.ndarray, patches: np.ndarray) -> None:
    """Fill `patches[1:, 1:]` from one mask, read four pixels at a time."""
    for row in range(SIDE):
        strips[row + 2, 0] = _nibble(quads[row, 0]) << 2
        for column in range(GRID1 - 1):
            before, own = _nibble(quads[row, column]), _nibble(quads[row, column + 1])
            strips[row + 2, column + 1] = before >> 2 | own << 2
    for row in range(GRID1):
        for column in range(GRID1):
            patch = 0
            for i in range(6):
                patch |= strips[POOL1 * row + i, column] << 6 * i
            grey = level << GREY_SHIFT if patch else 0
            edges = (row == 0) << TOP_BIT | (column == 0) << LEFT_BIT
            patches[row + 1, column + 1] = patch | edges | grey


@routine
def _nibble(quad: int) -> int:
    """The low bits of four bytes, side by side."""
    return (quad | quad >> 7 | quad >> 14 | quad >> 21) & 0b1111


@routine
def _conv1_id(tables: Tables, pixels: int, level: int) -> int:
    """From the corner of a conv2 field."""
    four = pixels & 0b11 | (pixels >> 3 & 0b11) << 2
    tables.conv1.key[0], tables.conv1.key[1] = four, level if four else 0
    return _intern(tables.conv1, 2)


@routine
def _conv2_id(tables: Tables, patch: int, row: int, column: int) -> int:
    """A conv2 field is 3 x 3 pixels, few enough to look up directly."""
    corner = patch >> (6 * row + column)
    pixels = corner & 0b111 | (corner >> 6 & 0b111) << 3 | (corner >> 12 & 0b111) << 6
    top, left = (row == 0) & patch >> TOP_BIT, (column == 0) & patch >> LEFT_BIT
    level = patch >> GREY_SHIFT
    field = pixels | top << 9 | left << 10 | level << 11
    if tables.conv2_of_field[field] < 0:
        for tap in range(4):
            down, across = tap // 2, tap % 2
            padding = (top and not down) or (left and not across)
            under = 0 if padding else _conv1_id(tables, pixels >> (3 * down + across), level)
            tables.conv2.key[tap] = under
        tables.conv2_of_field[field] = _intern(tables.conv2, 4)
    found: int = tables.conv2_of_field[field]
    return found


@routine
def _pool1_id(tables: Tables, patch: int) -> int:
    if patch == PADDING:
        return 0
    known = tables.patches.used[0]
    tables.patches.key[0] = patch
    index = _intern(tables.patches, 1)
    if index == known:
        tables.pool1.key[0] = 0
        for row in range(POOL1):
            for column in range(POOL1):
                _include(tables.pool1.key, _conv2_id(tables, patch, row, column))
        tables.pool1_of_patch[index] = _intern(tables.pool1, 1 + tables.pool1.key[0])
    found: int = tables.pool1_of_patch[index]
    return found


@routine
def _conv3_id(tables: Tables) -> int:
    known = tables.windows.used[0]
    found = _intern(tables.windows, 3)
    if found == known:
        for tap in range(9):
            row = tables.windows.key[tap // 3]
            tables.conv3[found, tap] = row >> ID_BITS * (tap % 3) & (1 << ID_BITS) - 1
    return found


@routine
def _pool2_id(tables: Tables, region: np.ndarray, triples: np.ndarray) -> int:
    """Runs of background and of interior are the rule, so a repeat is not looked up again."""
    patch, found, triple = PADDING, 0, 0
    for row in range(REGION):
        for column in range(REGION):
            if region[row, column] != patch:
                patch = region[row, column]
                found = _pool1_id(tables, patch)
            triple = triple >> ID_BITS | found << 2 * ID_BITS
            triples[row, column] = triple  # this cell's id, and the two to its left
    key = tables.windows.key
    tables.pool2.key[0], key[0] = 0, -1
    for row in range(POOL2):
        for column in range(2, REGION):
            repeat = True
            for down in range(3):
                repeat &= key[down] == triples[row + down, column]
                key[down] = triples[row + down, column]
            if not repeat:
                _include(tables.pool2.key, _conv3_id(tables))
    return _intern(tables.pool2, 1 + tables.pool2.key[0])


@routine
def _differ(left: np.ndarray, right: np.ndarray) -> bool:
    different = False
    for row in range(REGION):
        for column in range(REGION):
            different |= left[row, column] != right[row, column]
    return different


@kernel
def _label(quads: np.ndarray, levels: np.ndarray, tables: Tables) -> np.ndarray:
    for table in (tables.conv1, tables.pool1):
        _clear(table, reserved=1)
    for table in (tables.conv2, tables.pool2):
        _clear(table, reserved=0)
    for keyed in (tables.patches, tables.windows):
        _clear(keyed, reserved=0)
    tables.conv2_of_field[:] = -1
    strips = np.zeros((SIDE + 2, GRID1), np.uint8)  # six pixels of one row each
    patches = np.full((2, GRID1 + 1, GRID1 + 1), PADDING, np.int64)
    triples = np.empty((REGION, REGION), np.int64)
    terms = np.empty((len(quads) * GRID2**2, 4), np.int32)
    count = 0
    for pair in range(len(quads)):
        for side in range(2):
            _read_patches(quads[pair, side], levels[pair, side], strips, patches[side])
        for cell in range(GRID2**2):
            top, left = POOL2 * (cell // GRID2), POOL2 * (cell % GRID2)
            regions = patches[:, top : top + REGION, left : left + REGION]
            if _differ(regions[0], regions[1]):
                terms[count, 0], terms[count, 1] = pair, cell
                for side in range(2):
                    terms[count, 2 + side] = _pool2_id(tables, regions[side], triples)
                count += 1
    return terms[:count]


@kernel
def _likest(sets: np.ndarray) -> np.ndarray:
    """Sets are compared by their members modulo 64. A poor choice costs time, and nothing else."""
    marks, likest = np.zeros(len(sets), np.uint64), np.zeros(len(sets), np.uint32)
    for i in range(1, len(sets)):
        for member in sets[i, 1 : 1 + sets[i, 0]]:
            marks[i] |= np.uint64(1) << np.uint64(member % 64)
        first = max(i - CANDIDATES, 0)
        earlier, best = marks[first:i], 65 * CANDIDATES
        for j in range(len(earlier)):
            best = min(best, bit_count(earlier[j] ^ marks[i]) * CANDIDATES + j)
        likest[i] = first + best % CANDIDATES
    return likest
