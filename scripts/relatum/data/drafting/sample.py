"""Enough of an export to draft from, with all its columns."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.core.errors import InputError
from relatum.data.cells import folded, listed, recoded
from relatum.data.formats.documents import JATOS_RESULT, Document, on_disk, unpacked
from relatum.data.formats.gathering import SPACE_BAR, Gathered, Gatherer, Headers
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import MISSING, is_number
from relatum.data.rows.files import json_twins

MOST_OWNERS, STRETCHES = 60, 12
LONGEST_HEADER = 120
# Gorilla has a file for each task or questionnaire, with everybody in it.
ABOUT_EVERYONE = re.compile(r"^data_exp|questionnaire|demogra", re.I)
# The first whose headers are all there.
PROGRAMS = (
    ("Gorilla", ("Event Index", "Participant Private ID")),
    ("lab.js", ("sender", "sender_type")),
    ("jsPsych", ("trial_type", "trial_index")),
    ("PsychoPy", (r"psychopyVersion|.+\.this(N|RepN|TrialN)",)),
    ("E-Prime", (r".+\.(RESP|CRESP|ACC)",)),
)


@dataclass
class Sample:
    """The rows of some people's files, as text under the files' own headers."""

    found: Gathered

    def __post_init__(self) -> None:
        self.values = cache(self._values)

    @cached_property
    def headers(self) -> list[str]:
        return [name for name, column in self.found.cells.items() if (column != "").any()]

    @cached_property
    def program(self) -> str:
        def has(pattern: str) -> bool:
            return any(re.fullmatch(pattern, header) for header in self.found.cells)

        program = next((name for name, signs in PROGRAMS if all(map(has, signs))), "a plain table")
        names = [file.name for file in self.found.files]
        is_jatos = any(JATOS_RESULT.search(it) or "jatos_results" in it for it in names)
        return f"{program} in JATOS" if is_jatos else program

    def named(self, names: Container[str]) -> list[str]:
        return [header for header in self.headers if header in names]

    def spelt(self, name: str) -> str | None:
        """The header that a run takes for one of our columns unasked."""
        return next((it for it in self.headers if canonical(it) == name), None)

    def _values(self, header: str) -> pd.Series:
        """A column in one spelling, NaN where it is empty. Of a list of clicks, the last."""

        def value(cell: str) -> str | None:
            last = ["", *entries][-1] if (entries := listed(cell)) is not None else cell
            text = "space" if last == SPACE_BAR else folded(last)
            return None if text in MISSING else text

        return recoded(self.found.cells[header], value)


class _EveryHeader(Headers):
    """Files may spell a header differently, and then the first spelling stands for all."""

    def __init__(self) -> None:
        super().__init__((), lambda name: name and not is_number(name))
        self.spellings: dict[str, str] = {}

    def _places(self, header: tuple[str, ...]) -> tuple[dict[str, int], dict[str, list[str]]]:
        places = {}
        for place, name in enumerate(header):
            first = self.spellings.setdefault(canonical(name), name)
            if 0 < len(name) <= LONGEST_HEADER:
                places[name if first in header else first] = place
        return places, {}


def samples(path: Path) -> Iterator[Sample]:
    """As a run tries them: first a folder's own files, and then all that lie deeper too."""
    if not path.exists():
        raise InputError(f"there is no file or folder {path}.")
    found = on_disk(path)
    own = [each for each in found if not each.is_archive and len(each.relative.parts) == 1]
    every = unpacked(found)
    for documents in [own, every] if own != every else [own]:
        twins = json_twins(documents)
        yield Sample(_gathered([each for each in documents if each not in twins]))


def _gathered(documents: list[Document]) -> Gathered:
    owners = list(dict.fromkeys(each.owner for each in documents))
    shared = [each for each in owners if ABOUT_EVERYONE.search(each.name)]
    chosen = {group[i] for group in (owners, shared) for i in _spread(len(group))}
    gatherer = Gatherer(_EveryHeader())
    for each in documents:
        if each.owner in chosen:
            gatherer.add(each)
    return gatherer.gathered()


def _spread(count: int) -> np.ndarray:
    """Stretches of neighbours, as every nth alone may all be of one group or session."""
    if count <= MOST_OWNERS:
        return np.arange(count)
    length = MOST_OWNERS // STRETCHES
    starts = np.linspace(0, count - length, STRETCHES).astype(int)
    return np.unique(starts[:, None] + np.arange(length))


def are_alike(one: pd.Series, other: pd.Series) -> bool:
    """Whether two columns part the rows that both have in the same way."""
    pairs = pd.DataFrame({"one": one, "other": other}).dropna().drop_duplicates()
    return len(pairs) > 0 and pairs["one"].is_unique and pairs["other"].is_unique


def varies_within(column: pd.Series, people: pd.Series) -> bool:
    """Whether most people who have a value have several."""
    counts = column.groupby(people).nunique()
    return bool((counts[counts > 0] > 1).mean() >= 0.5)
