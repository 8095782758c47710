"""Which of the user's headers stand for which of our columns."""

from collections.abc import Callable, Collection
from difflib import get_close_matches

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.core.schema import as_list
from relatum.data import names
from relatum.data.cells import APART, is_absent, recoded, where
from relatum.data.columns import OFFERED, OUTCOMES
from relatum.data.formats import foreign
from relatum.data.formats.gathering import File, Headers
from relatum.data.parsing.headers import canonical
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED

Usual = Callable[[str], str | None]  # our column for a canonical header, if we read it unasked
PLAIN = {
    "participant": names.PARTICIPANT,
    "item": names.ITEM,
    "target_x": names.TARGETS[0],
    "response_x": names.RESPONSE,
}
ITEMS = (names.ITEM, names.PART_OF_ITEM)
PRESSED = ("target_x", "response_x")  # may be the space bar


class Sources:
    def __init__(self, usual: Usual, problems: Problems) -> None:
        self.problems, reading = problems, problems.reading
        factors = reading.factor_names().values()
        derived = {"session"} & set(reading.within)  # from the dates, if no column has it
        named = [*factors, *reading.further_names().values()]
        given = {name: name for name in named if name not in derived} | reading.columns
        self.named = {
            reading.column(name): list(map(str, as_list(headers)))
            for name, headers in given.items()
            if headers
        }
        taken = {*map(reading.column, given), "block" if reading.block_size else ""}
        of_factors = {canonical(name) for name in factors if name not in reading.columns}
        of_factors -= {"item", *derived}
        self.usual: Usual = lambda header: (
            None if usual(header) in taken or header in of_factors else usual(header)
        )
        typed = [header for headers in self.named.values() for header in headers]
        self.headers = Headers([*typed, *reading.keep], self.usual)

    def asked(self, column: str) -> list[str]:
        return self.named.get(column, [column])

    def is_unplaced(self, found: dict[str, list[str]]) -> bool:
        """Whether the options were given as `target` or `response`, and not with `_x`."""
        name = "target_x" if "target_x" in found else "response_x"
        if name not in self.named:
            return found.get(name) == [name.removesuffix("_x")]
        return name not in self.problems.reading.columns

    def refuse_to_overlook(self, file: File, found: Collection[str]) -> None:
        """A task may have no item or no target, unless a header that is not read says it has."""
        decided = {*found, *map(self.problems.reading.column, self.problems.reading.columns)}
        read = {key for keys in self.named.values() for key in keys}
        for name, plain in (("item", ITEMS), ("target_x", names.TARGETS)):
            rivals = [it for it in file.header if any(it in each for each in plain)]
            rivals = [it for it in rivals if it not in read and it not in names.SCORE]
            if rivals and name not in decided:
                line = self.problems.columns_line({name: rivals[0] if len(rivals) == 1 else NEEDED})
                key = self.problems.reading.key(name)
                self.problems.add(
                    [f"{file.name} has no column {key}, but has {listing(rivals)}"],
                    advice=f"Name it, or write null if the task has none, in{line}",
                )
        self.problems.raise_any()

    def found(self, column: str, among: Collection[str]) -> list[str]:
        """Those of a column's headers that are there. Unasked, our own name goes first."""
        if column in self.named:
            present = [key for key in self.named[column] if key in among]
            return present if column != "item" or present == self.named[column] else []
        usual = sorted(key for key in among if key == canonical(key) and self.usual(key) == column)
        return [column] if column in usual else usual[:1]

    def all_found(self, among: Collection[str], main: list[File]) -> dict[str, list[str]]:
        """By our column. Whatever the config names must be there, and only once."""
        problems, keep = self.problems, self.problems.reading.keep
        if absent := [name for name, keys in self.named.items() if not set(keys) <= set(among)]:
            self.refuse_absent(main[0], absent)
        if absent := [header for header in keep if header not in among]:
            problems.refuse(f"{_lacks(main[0], absent)} `keep` takes your headers, not ours")
        unasked = {self.usual(key) or "" for key in among if key == canonical(key)}
        found = {name: self.found(name, among) for name in sorted({*unasked, *self.named} - {""})}
        used = {key: name for name, keys in found.items() for key in keys if name != "rt"}
        doubts = {key: file for file in main for key in file.doubts if key in used or key in keep}
        for key, file in doubts.items():
            first, *rivals = dict.fromkeys(file.doubts[key])
            line = problems.columns_line({used.get(key, key): first})
            problems.add(
                [f"{file.name} has more than one column named {key}: {listing(file.doubts[key])}"],
                advice=f"Spell out the one to read, as in{line}" if rivals else "Rename one",
            )
        if doubts:
            problems.raise_any()
        return {name: keys for name, keys in found.items() if keys}

    def refuse_absent(self, file: File, columns: list[str]) -> None:
        asked = {name: self.named.get(name, [self.problems.reading.key(name)]) for name in columns}
        absent = [key for keys in asked.values() for key in keys if key not in file.keys]
        guesses = {name: self._likeliest(name, file.header) for name in columns}
        advice = foreign.wide_sheet(file.header) or (
            "Name your own headers, in" + self.problems.columns_line(guesses)
        )
        if "participant" in columns:
            alone = self.problems.columns_line({"participant": None})
            advice += f"\n    If each file or JATOS run is one person, add{alone}"
        scores = [header for header in file.header if header in names.SCORE]
        if scores and {"target_x", "response_x"} & set(columns):
            only = self.problems.columns_line({"correct": scores[0]})
            advice += f"\n    Or go by the file's own scoring alone, with no fits{only}"
        if len(file.header) == 1:
            advice = "Cells must be separated by commas, semicolons or tabs."
        self.problems.refuse(f"{_lacks(file, absent)} {advice}")

    def _likeliest(self, column: str, header: list[str]) -> object:
        """A header that the config misspells, or the only one with the plain name for this."""
        if len(typed := self.named.get(column, [])) > 1:
            return [each if each in header else NEEDED for each in typed]
        plain = {canonical(name): name for name in header}
        close = [
            plain[it] for each in typed for it in get_close_matches(canonical(each), plain, 2, 0.85)
        ]
        found = close or [name for name in header if name in PLAIN.get(column, ())]
        return found[0] if len(found) == 1 else NEEDED


def _lacks(file: File, absent: list[str]) -> str:
    has = (
        listing((name[:60] for name in file.header if name), 40)
        if file.header[1:]
        else "one column"
    )
    return f"{file.name} has no column {listing(absent)}. It has {has}."


def one_column(cells: pd.DataFrame, name: str = "") -> pd.Series:
    """One of ours from one or several of the user's."""
    tidy = str if name in PRESSED else str.strip
    first, *more = (recoded(column, tidy) for _, column in cells.items())
    if name in ("item", OFFERED, *OUTCOMES) and more:
        blank = np.all([where(each, is_absent) for each in (first, *more)], axis=0)
        joined = first.str.cat(more, sep=" + " if name == "item" else APART)
        return joined.astype(object).mask(blank, "")
    for other in more:
        first = first.mask(where(first, lambda it: is_absent(it) or it in ("None", "[]")), other)
    return first
