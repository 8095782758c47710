"""The `keep` lines, which leave out practice and the other screens of a trial."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relatum.alignment.data.cells import folded
from relatum.alignment.data.formats.documents import Document
from relatum.alignment.drafting import words
from relatum.alignment.drafting.draft import Draft, some
from relatum.alignment.drafting.pairs import Pair
from relatum.alignment.drafting.sample import whole_columns
from relatum.alignment.drafting.table import Codes, Rows, Table, combined, levels, starts

MOST_KINDS = 30


@dataclass
class Keep:
    header: str
    values: list[str]
    why: str


class Selection:
    """`rows` are those still in the running: with a right answer, or an item that has one."""

    def __init__(self, table: Table, who: Codes, pair: Pair, item: Codes, answered: Rows) -> None:
        self.table, self.who, self.pair, self.item = table, who, pair, item
        self.answered = answered & (item > 0)
        scored = table.codes[pair.score] > 0 if pair.score else table.everywhere
        self.choices = self.answered & scored
        self.shows_item = np.isin(item, item[self.choices])
        self.rows: Rows = self.shows_item | (table.codes[pair.target] > 0)
        self.keeps: list[Keep] = []

    @property
    def trials(self) -> Rows:
        return self.rows & self.shows_item

    def keep(self, header: str, passing: Rows, why: str) -> None:
        values = self.table.text[header][self.rows & passing].unique()
        self.keeps = [it for it in self.keeps if it.header != header]
        self.keeps.append(Keep(header, list({folded(it): it for it in values}.values()), why))
        self.rows = self.rows & passing

    def _columns(self, taken: frozenset[str]) -> list[str]:
        """A run sets aside a file that lacks a column of `keep`."""
        table = self.table
        numbers = pd.unique(table.found.origin["file"][self.choices])
        return [
            header
            for header in table.headers
            if header not in taken
            and levels(table.codes[header][self.rows]) <= MOST_KINDS
            and all(header in table.found.files[i].keys for i in numbers)
        ]

    def drop_practice(self, taken: frozenset[str]) -> None:
        """The column that marks most goes first, as a response's leaves out missed trials."""
        marks = {it: self._marked_as_practice(it) for it in self._columns(taken)}
        for header in sorted(
            marks,
            key=lambda it: (
                -(marks[it] & self.trials).sum(),
                it in words.PRACTICE,
                it not in words.BOOKKEEPING,
            ),
        ):
            marked = marks[header]
            theirs = self.rows & np.isin(self.who, self.who[marked & self.rows])
            if (marked & self.trials).any() and marked[theirs].mean() < 0.5:
                shown = some(self.table.values(header, marked))
                self.keep(header, ~marked, f"leaves out the practice trials, which have: {shown}")

    def _marked_as_practice(self, header: str) -> Rows:
        table = self.table
        marked = table.where(header, lambda it: len(it) < 40 and it in words.PRACTICE)
        if marked.any() or header not in words.PRACTICE:
            return marked
        filled = table.codes[header] > 0
        denied = table.where(header, lambda it: folded(it) in words.WRONG)
        return filled & ~denied if filled[self.trials].all() else filled

    def drop_other_screens(self, taken: frozenset[str]) -> None:
        columns = [it for it in self._columns(taken) if it not in words.OUTCOME]
        while True:
            passing = {it: self._asking(it) for it in columns if it != self.pair.score}
            gains = {it: (self.rows & ~rows).sum() for it, rows in passing.items()}
            safe = [it for it in passing if gains[it] and self._spares_every_trial(it, passing[it])]
            if not safe:
                return
            best = max(safe, key=lambda it: (it in words.SCREEN, gains[it], it.endswith("Name")))
            others = some(self.table.values(best, self.rows & ~passing[best])) or "its empty rows"
            self.keep(best, passing[best], f"leaves out {others}, where nobody chooses")

    def _asking(self, header: str) -> Rows:
        """The rows with those of its values under which people give various answers."""
        codes, rows = self.table.codes[header], self.choices & self.rows
        variety = pd.Series(self.pair.chosen[rows]).groupby(codes[rows]).nunique()
        return np.isin(codes, variety.index[variety > 1])

    def _spares_every_trial(self, header: str, passing: Rows) -> bool:
        """Each showing of an item keeps a row, even if missed. Someone may leave mid-trial."""
        rows = self.trials
        who, kept = self.who[rows], passing[rows]
        showing = starts(combined([who, self.item[rows]])).cumsum()
        last = showing[np.roll(starts(who), -1)]
        if not kept.any() or not np.isin(showing, [*showing[kept], *last]).all():
            return False
        # Any other column may be empty just because there was no answer.
        return header in words.SCREEN or bool((self.table.codes[header][self.rows] > 0).all())

    def add_unseen(self, documents: list[Document]) -> None:
        """Files outside the sample may have other values, and those are kept."""
        if self.table.is_whole or not self.keeps:
            return
        target = self.pair.target
        cells = whole_columns(documents, [target, *(it.header for it in self.keeps)], self.table)
        asked = cells[cells[target] != ""]
        for keep in self.keeps:
            if keep.values != [""] and (unseen := self._unseen(keep, asked[keep.header].unique())):
                keep.values += unseen
                keep.why += f". Check {some(map(repr, unseen))}, which few rows have"

    def _unseen(self, keep: Keep, values: Iterable[str]) -> list[str]:
        sampled = self.table.text[keep.header][self.table.codes[self.pair.target] > 0]
        seen = set(map(folded, [*sampled.unique(), *keep.values]))
        return [it for it in values if folded(it) not in seen and it not in words.PRACTICE]

    def write(self, draft: Draft) -> None:
        for each in self.keeps:
            draft.set(each.header, each.values, each.why, "keep")
