"""Blocks, and the numbers of trials."""

from collections import Counter
from functools import partial

import numpy as np

from relatum.alignment.data import limits
from relatum.alignment.drafting import words
from relatum.alignment.drafting.draft import Draft, some
from relatum.alignment.drafting.screens import Selection
from relatum.alignment.drafting.table import (
    Codes,
    Rows,
    Table,
    combined,
    for_most,
    levels,
    per_person,
    starts,
)

SHORTEST_BLOCK = 3


def guess_blocks(selection: Selection, trials: Rows, draft: Draft) -> Codes:
    """Returns each row's block, where a column has it."""
    table, who = selection.table, selection.who
    free = [it for it in table.headers if it not in draft.headers()]
    found = [it for it in free if _is_outer(table, who, it, trials)]
    header = max(found, key=lambda it: _preference(table, it, trials), default=None)
    if header:
        why = "by its name, and " * (header in words.BLOCK) + "it holds for a stretch of trials"
    elif (header := table.spelt("block")) in free and header:
        why = "by its name alone, as its values do not come in stretches"
    else:
        _guess_size(who[trials], selection.item[trials], draft)
        return np.zeros_like(who)
    blocks = table.codes[header]
    draft.map("block", header, f"{why}: {some(table.values(header, trials))}")
    if (blocks[trials] == 0).any() and len(np.unique(who[trials & (blocks == 0)])) > 1:
        _settle_blockless(selection, header, trials, draft)
    else:
        _offer_to_drop_first(table, header, trials, draft)
    return blocks


def _settle_blockless(selection: Selection, header: str, trials: Rows, draft: Draft) -> None:
    """Before the blocks they are practice, and after them a test. Others are left to the user."""
    table, people = selection.table, selection.who[trials]
    inside = (table.codes[header][trials] > 0).astype(int)
    if for_most(people, inside, lambda own: (np.diff(own) >= 0).all()):
        why = "leaves out the trials before the first block, which look like practice"
        selection.keep(header, table.codes[header] > 0, why)
    elif for_most(people, inside, lambda own: (np.diff(own) <= 0).all()):
        numbers = table.numbers(header)[trials]
        last = "last" if np.isnan(numbers).all() else int(np.nanmax(numbers)) + 1
        why = "the trials after the last block form one more"
        draft.set("block", {"": last}, why, "labels")


def _is_outer(table: Table, who: Codes, header: str, trials: Rows) -> bool:
    """Without the name, it must count up, and at the same trials for most people."""
    rows = trials & (table.codes[header] > 0)
    codes, people = table.codes[header][rows], who[rows]
    if rows.sum() < trials.sum() / 2 or not 2 <= levels(codes) <= limits.MOST_BLOCKS:
        return False
    stretches = levels(combined([people, codes]))
    if not 1.5 * levels(people) <= stretches <= len(codes) / SHORTEST_BLOCK:
        return False
    if not for_most(people, codes, lambda own: starts(own).sum() == levels(own)):
        return False
    if header in words.BLOCK:
        return True
    edges = Counter(tuple(np.flatnonzero(starts(own))) for own in per_person(people, codes))
    rises = for_most(people, table.numbers(header)[rows], lambda own: (np.diff(own) >= 0).all())
    return rises and max(edges.values()) > edges.total() / 2


def _preference(table: Table, header: str, trials: Rows) -> tuple[object, ...]:
    is_number = not np.isnan(table.numbers(header)[trials]).all()
    count = levels(table.codes[header][trials])
    return header in words.BLOCK, is_number, count, header not in words.BOOKKEEPING


def _offer_to_drop_first(table: Table, header: str, trials: Rows, draft: Draft) -> None:
    first, *rest = table.values(header, trials)
    sizes = [(table.codes[header][trials] == table.code(it)).sum() for it in (first, *rest)]
    if rest and sizes[0] < 0.75 * np.median(sizes[1:]):
        draft.offer(header, rest, f"if block {first}, which is shorter, is practice", "keep")


def _guess_size(who: Codes, items: Codes, draft: Draft) -> None:
    people = per_person(who, items)
    length, count = (int(np.median([each(own) for own in people])) for each in (len, levels))
    for size in range(count, length // 2 + 1, count):
        fits = size >= SHORTEST_BLOCK and length <= size * limits.MOST_BLOCKS
        if fits and for_most(who, items, partial(_comes_in_rounds, size, count)):
            why = f"No column has the block, but items come in rounds of {size}, out of {length} "
            draft.set("block_size", size, f"{why}trials. If a block is several rounds, raise this")
            return
    why = f"No column has the block, and items come in no rounds, so all {length} trials are one"
    draft.offer("block_size", max(length // 4, 1), f"{why} block. To part them, set this")


def _comes_in_rounds(size: int, count: int, items: Codes) -> bool:
    rounds = np.sort(items[: len(items) // size * size].reshape(-1, size), axis=1)
    return bool(len(rounds) and (rounds == rounds[0]).all() and levels(rounds[0]) == count)


def guess_trial(table: Table, who: Codes, blocks: Codes, trials: Rows, draft: Draft) -> None:
    """A wrong counter would reorder trials, and the rows' order mostly does as well."""
    own, people = table.spelt("trial"), who[trials]
    named = [it for it in table.headers if it in words.TRIAL and it not in draft.headers()]
    for header in sorted(named, key=lambda it: it != own):
        numbers = table.numbers(header)[trials]
        if np.isnan(numbers).any() or (numbers % 1).any():
            continue
        places = combined([blocks[trials], table.codes[header][trials]])
        rises = for_most(people, numbers, lambda it: (np.diff(it) > 0).all()) or for_most(
            combined([people, blocks[trials]]), numbers, lambda it: (np.diff(it) > 0).all()
        )
        if rises or (header == own and for_most(people, places, lambda it: levels(it) == len(it))):
            draft.map("trial", header, "by its name, and no two of a block's trials share it")
            return
    if own:
        draft.map("trial", None, f"{own} does not number the trials, so the rows' order counts")
