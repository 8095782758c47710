"""Hash tables that number distinct keys, and distinct sets, as they are first met.

Each has room for the worst case. Rows that are never reached take no physical memory.
"""

from typing import NamedTuple, Self

import numpy as np

from relatum.compute.jit import U32, routine

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # times 2⁶⁴


class Keys(NamedTuple):
    """Distinct tuples of integers."""

    rows: np.ndarray
    slots: np.ndarray  # by hash, with open addressing: the id + 1, or 0 where free

    @classmethod
    def with_room(cls, keys: int, length: int) -> Self:
        return cls(np.zeros((keys, length), np.int64), _slots(keys))


class Sets(NamedTuple):
    """Distinct sets of ids."""

    rows: np.ndarray  # a count, then that many members
    slots: np.ndarray
    last_met: np.ndarray  # by member, the `token` of the last set that had it
    members: np.ndarray  # of the set to look up next, in any order and with repeats

    @classmethod
    def with_room(cls, sets: int, size: int, ids: int) -> Self:
        rows = np.zeros((sets, 1 + size), U32)
        return cls(rows, _slots(sets), np.zeros(ids, U32), np.zeros(size, U32))


def _slots(most: int) -> np.ndarray:
    """A power of two of them, of which at least a fifth stay free."""
    return np.zeros(1 << (most + most // 4).bit_length(), U32)


@routine
def _mixed(number: int | np.uint64) -> np.uint64:
    product = np.uint64(number) * GOLDEN_RATIO
    return product ^ product >> np.uint64(32)


@routine
def key_id(keys: Keys, key: tuple[int, ...], unused: int) -> int:
    """The id of a key. A new one gets `unused`."""
    hashed = np.uint64(0)
    for part in key:
        hashed = _mixed(hashed + np.uint64(part))
    slot = U32(hashed * GOLDEN_RATIO >> np.uint64(32))
    while True:
        slot = U32(slot + 1 & len(keys.slots) - 1)
        if not keys.slots[slot]:
            keys.slots[slot] = unused + 1
            for i in range(len(key)):
                keys.rows[U32(unused), i] = key[i]
            return unused
        found, equal = U32(keys.slots[slot] - 1), True
        for i in range(len(key)):
            equal &= keys.rows[found, i] == key[i]
        if equal:
            return int(found)


@routine
def set_id(sets: Sets, count: int, token: int, unused: int) -> int:
    """The id of `sets.members[:count]`. A new set gets `unused`. No `token` may come twice."""
    size, hashed, row = 0, np.uint64(0), U32(unused)
    for i in range(count):  # with no branch, since a CPU cannot guess which are repeats
        member = sets.members[i]
        sets.rows[row, U32(size + 1)] = member
        size += sets.last_met[member] != token
        sets.last_met[member] = token
    sets.rows[row, 0] = size
    for i in range(size):
        hashed += _mixed(_mixed(sets.rows[row, i + 1]))
    slot = U32(hashed)
    while True:
        slot = U32(slot + 1 & len(sets.slots) - 1)
        if not sets.slots[slot]:
            sets.slots[slot] = unused + 1
            return unused
        found = U32(sets.slots[slot] - 1)
        equal = sets.rows[found, 0] == size
        for i in range(size if equal else 0):
            equal &= sets.last_met[sets.rows[found, i + 1]] == token
        if equal:
            return int(found)
