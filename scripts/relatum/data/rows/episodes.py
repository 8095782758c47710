"""Which rows of an export go together as screens of one trial."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.data.parsing.headers import canonical
from relatum.data.rows.export import Export

NAMES_SCREENS = re.compile(
    r"(trial|sender|zone|response|event|screen|row)_?type|(test|trial|exp|experiment)_?(part|stage)"
    r"|(screen|component|zone|routine|task|event)(_?name)?|screen_(number|counter)"
    r"|sender|display|phase|part|stage|procedure"
)
NAMES_A_SCREEN = re.compile(r"(?<!no.)feedback|fixation|^(iti|isi|blank)$", re.I)
FEWEST = 8  # turns that are no accident
MOST_KINDS = 30  # of rows, in one column


def screen_columns(export: Export) -> list[str]:
    return [name for name in export.others if NAMES_SCREENS.fullmatch(canonical(name))]


class Kind(NamedTuple):
    """The rows with one value of a column."""

    value: str
    rows: np.ndarray
    responses: int  # distinct ones where there is a right answer: none, one, or 2 for more


class Episodes:
    """An episode is a run of rows with one person and item. Masks are over the export's rows."""

    def __init__(self, text: pd.DataFrame) -> None:
        self.is_choice = (text["kind"] == "choice").to_numpy()
        self.has_target = (text["target_x"] != "").to_numpy()
        self.answered = (text["response_x"] != "").to_numpy() & self.is_choice
        self.response = pd.factorize(text["response_x"])[0]
        self.person, items = (pd.factorize(text[name])[0] for name in ("participant", "item"))
        self.episode = np.r_[0, np.diff([self.person, items]).any(0).cumsum()]

    def kinds(self, column: pd.Series) -> list[Kind]:
        """Of the choice rows, if they have a few."""
        codes, values = pd.factorize(column)
        present = np.flatnonzero(np.bincount(codes[self.is_choice]))
        if not 1 < len(present) <= MOST_KINDS:
            return []
        scored = self.answered & self.has_target
        ends = pd.Series(self.response[scored]).groupby(codes[scored]).agg(["min", "max"])
        varied = (1 + (ends["min"] != ends["max"])).to_dict()
        return [Kind(values[i], (codes == i) & self.is_choice, varied.get(i, 0)) for i in present]

    def real_choices(self, kinds: list[Kind]) -> np.ndarray:
        """The rows of those kinds where people gave various responses."""
        return np.any([self.answered & False, *(it.rows for it in kinds if it.responses > 1)], 0)

    def beside(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each of these rows, whether its episode has one of the others besides."""
        return np.bincount(self.episode, others)[self.episode[rows]] > others[rows]

    def go_with(self, rows: np.ndarray, trials: np.ndarray, name: str = "") -> bool:
        """Whether nearly all these rows do. Trials may share episodes too, so the rows must do so
        far more often, or take turns with the trials, or have the name of a screen."""
        if not rows.any() or not trials.any() or (share := self.beside(rows, trials).mean()) < 0.9:
            return False
        chance = max(self.beside(trials, trials).mean(), 0.1)
        is_beyond_chance = share - chance > 3.5 * np.sqrt(chance * (1 - chance) / rows.sum())
        return bool(
            is_beyond_chance or NAMES_A_SCREEN.search(name) or self._alternate(rows, trials)
        )

    def _alternate(self, rows: np.ndarray, trials: np.ndarray) -> bool:
        either = rows | trials
        is_row, together = rows[either], np.diff(self.episode[either]) == 0
        turns = together & (is_row[1:] != is_row[:-1])
        most = max((turns & is_row[1:]).sum(), (turns & is_row[:-1]).sum())
        return bool(most >= 0.95 * max(rows.sum(), trials.sum(), FEWEST))

    def fill_gaps(self, rows: np.ndarray, trials: np.ndarray) -> bool:
        """Whether more people have the same number of trials with these rows, as with misses."""
        alike = (
            np.bincount(np.bincount(self.person, it).astype(int))[1:]
            for it in (trials | rows, trials)
        )
        with_them, without = (each.max(initial=0) for each in alike)
        return bool(with_them > without)
