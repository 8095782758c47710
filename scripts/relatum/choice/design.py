"""From a task's table to each person's trials: conditions, blocks, orders and draws of reward."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from math import prod
from typing import NamedTuple, NoReturn, TypeVar

import numpy as np

from relatum.choice.table import MOST_TRIALS, Row, Table
from relatum.core.errors import InputError, listing
from relatum.core.seeds import stream
from relatum.data import limits
from relatum.data.parsing.numbers import is_number

T = TypeVar("T")
Block = list[Row]  # with a row for each trial
SCORED = ("choice", "test")  # the kinds that make a block of the trial table


class Trial(NamedTuple):
    """A trial as one person gets it."""

    row: Row
    part: int  # the table's blocks are counted as they come, from 1
    block: int | None  # in the trial table, where only blocks with choices count
    options: tuple[str, ...]  # from left to right
    payoffs: dict[str, float]  # by option, what it pays this time


def _is_scored(block: Block) -> bool:
    return any(row.kind in SCORED for row in block)


def _shuffled(values: Sequence[T], rng: np.random.Generator) -> list[T]:
    return [values[i] for i in rng.random(len(values)).argsort()]


@dataclass(frozen=True)
class Design:
    """A task's table, with what the config says is to be shuffled."""

    table: Table
    asked_to_shuffle: Sequence[str] | None

    @cached_property
    def cells(self) -> list[tuple[str, ...]]:
        """The levels of the conditions, crossed."""
        columns = zip(*(row.levels for row in self.table.rows), strict=True)
        levels = [list(dict.fromkeys(filter(None, each))) for each in columns]
        for name, own in zip(self.table.conditions, levels, strict=True):
            if len(own) < 2:
                self._refuse(f"`{name}` is among the `conditions`, so it needs two levels or more")
        if (count := prod(map(len, levels))) > limits.MOST_CELLS:
            self._refuse(f"its conditions make {count:,} cells; the limit is {limits.MOST_CELLS}")
        return list(product(*levels))

    @cached_property
    def blocks(self) -> list[list[Block]]:
        """By cell, its blocks in their order."""
        found = [self._blocks_of(cell) for cell in self.cells]
        sizes = [sum(map(len, blocks)) for blocks in found]
        if len(set(sizes)) > 1:
            each = (f"{n} in {' and '.join(it)}" for it, n in zip(self.cells, sizes, strict=True))
            self._refuse(
                f"all conditions need the same number of trials. There are {listing(each)}"
            )
        return found

    def _blocks_of(self, cell: tuple[str, ...]) -> list[Block]:
        rows = [
            row
            for row in self.table.rows
            if all(own in ("", level) for own, level in zip(row.levels, cell, strict=True))
        ]
        who = f"a person in {' and '.join(cell)}" if cell else "a person"
        blocks = [list(each) for _, each in groupby(rows, lambda row: row.block)]
        for what, count, most in (
            ("trials", sum(row.n_trials for row in rows), MOST_TRIALS),
            ("items", len({row.item for row in rows}), limits.MOST_ITEMS),
            ("blocks", len({row.block for row in rows}), limits.MOST_BLOCKS),
        ):
            if count > most:
                self._refuse(f"{who} would have {count:,} {what}; the limit is {most:,}")
        if not _is_scored(rows):
            self._refuse(f"{who} would have no trial of the kind choice or test")
        names = [block[0].block for block in blocks]
        for i, (first, *_) in enumerate(blocks):
            if first.block and first.block in names[:i]:
                self._refuse(
                    f"row {first.number}: the block {first.block!r} comes again. Put its rows "
                    "together, or give each block a name of its own. If they are for different "
                    "people, name the column that says so under `conditions`"
                )
        if all(map(str.isdecimal, names)):
            blocks.sort(key=lambda block: int(block[0].block))
        return [[row for row in block for _ in range(row.n_trials)] for block in blocks]

    def _refuse(self, fault: str) -> NoReturn:
        raise InputError(f"The task in {self.table.path} cannot be used.\n  {fault}")

    @cached_property
    def shuffle(self) -> list[str]:
        """By default, nothing is shuffled whose order the table seems to mean."""
        if self.asked_to_shuffle is not None:
            return sorted(self.asked_to_shuffle)
        every = [block for blocks in self.blocks for block in blocks]
        drifts = any(
            len({(it.kind, it.item, frozenset(it.options)) for it in block})
            < len({(it.kind, it.item, _outcomes(it)) for it in block})
            for block in every
        )
        vary = any(len({it.options for it in block if it.options}) > 1 for block in every)
        return ["options"] * vary + ["trials"] * (not drifts)

    @cached_property
    def block_names(self) -> list[str]:
        """Those of the trial table's blocks, if they are words, and the same for everyone."""
        first, *others = ([it[0].block for it in own if _is_scored(it)] for own in self.blocks)
        is_fixed = all(it == first for it in others) and "blocks" not in self.shuffle
        return first if is_fixed and all(it and not is_number(it) for it in first) else []

    def trial_list(self, seed: int, number: int) -> list[Trial]:
        """The lists take the cells in turn. Each thing that is drawn has a stream of its own."""
        blocks, rng = self.blocks[number % len(self.cells)], {}
        for name in ("blocks", "trials", "options", "rewards"):
            rng[name] = stream(seed, "choice task", name, number)
        if "blocks" in self.shuffle:
            blocks = _shuffled_blocks(blocks, rng["blocks"])
        sides = dict(
            zip(self.table.options, rng["options"].random(len(self.table.options)), strict=True)
        )
        trials, passed, last = [], 0, sum(map(_is_scored, blocks))
        for part, block in enumerate(blocks, 1):
            runs = (list(run) for _, run in groupby(block, lambda row: row.kind))
            if "trials" in self.shuffle:
                block = [row for run in runs for row in _shuffled(run, rng["trials"])]
            for row in block:
                options = list(row.options)
                if "options" in self.shuffle:
                    options = _shuffled(options, rng["options"])
                elif "sides" in self.shuffle:
                    options.sort(key=sides.__getitem__)
                # What was only studied goes with the next block of choices.
                counted = min(passed + 1, last) if row.kind in (*SCORED, "study") else None
                trials.append(Trial(row, part, counted, tuple(options), _draw(row, rng["rewards"])))
            passed += _is_scored(block)
        return trials


def _outcomes(row: Row) -> tuple[object, ...]:
    """The same whatever the order of the options."""
    by_option = (zip(row.options, it, strict=False) for it in (row.rewards, row.probabilities))
    return frozenset(row.options), row.target, *map(frozenset, by_option)


def _shuffled_blocks(blocks: list[Block], rng: np.random.Generator) -> list[Block]:
    """Blocks of choices change places, each with the blocks of study just before it."""
    groups: list[list[Block]] = [[]]
    for block in blocks:
        groups[-1].append(block)
        if any(row.kind != "study" for row in block):
            groups.append([])
    movable = [it for it in groups if it and _is_scored(it[-1])]
    moved = iter(_shuffled(movable, rng))
    return [it for own in groups for it in (next(moved) if own and _is_scored(own[-1]) else own)]


def _draw(row: Row, rng: np.random.Generator) -> dict[str, float]:
    paid = row.stakes
    if paid and row.probabilities:
        paid = tuple(np.where(rng.random(len(paid)) < row.probabilities, paid, 0.0).tolist())
    return dict(zip(row.options, paid, strict=False))
