"""The options that a row lists, in one cell or in a column each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relatum.alignment.data.cells import listed, recoded
from relatum.alignment.drafting import words
from relatum.alignment.drafting.table import Codes, Rows, Table

MOST_BUTTONS = 50


@dataclass(frozen=True)
class Buttons:
    headers: list[str]
    codes: Codes  # row by place

    @property
    def width(self) -> int:
        return self.codes.shape[1]

    @property
    def shown(self) -> Rows:
        return (self.codes > 0).sum(axis=1) > 1

    def at(self, places: NDArray[np.float64]) -> Codes:
        valid = np.isin(places, range(self.width))
        return self.codes[np.arange(len(places)), np.where(valid, places, 0).astype(int)] * valid


def find_buttons(table: Table, target: str, among: list[str]) -> Buttons | None:
    """The right answer is always exactly one of them."""
    targets = table.codes[target]
    others = [it for it in among if it != target and it not in words.TARGET]
    for buttons in (*_in_one_cell(table, others), *_in_columns(table, targets, others)):
        rows = (targets > 0) & buttons.shown
        once = (buttons.codes[rows] == targets[rows, None]).sum(axis=1) == 1
        if rows.sum() > (targets > 0).sum() / 10 and once.all():
            return buttons
    return None


def _in_one_cell(table: Table, headers: list[str]) -> Iterator[Buttons]:
    for header in headers:
        text = table.text[header]
        entries = {it: _entries(it) for it in text.unique()}
        widths = [len(it) for cell, it in entries.items() if cell]
        if min(widths) > 1 and max(widths) <= MOST_BUTTONS:
            padded = {cell: it + [""] * MOST_BUTTONS for cell, it in entries.items()}
            places = pd.DataFrame(list(recoded(text, padded.__getitem__))).iloc[:, : max(widths)]
            yield Buttons([header], np.stack([table.encode(it) for _, it in places.items()], 1))


def _entries(cell: str) -> list[str]:
    return listed(cell) or cell.split(max("|;,", key=cell.__contains__))


def _in_columns(table: Table, targets: Codes, headers: list[str]) -> Iterator[Buttons]:
    """All that sometimes hold the target, or all but one, which is then the response."""
    asked = targets > 0
    found = [it for it in headers if 0.02 < (table.codes[it] == targets)[asked].mean() < 0.9]
    for left_out in (None, *found) if len(found) <= MOST_BUTTONS else ():
        if len(rest := [it for it in found if it != left_out]) > 1:
            yield Buttons(rest, np.stack([table.codes[it] for it in rest], 1))
