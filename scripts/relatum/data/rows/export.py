"""An export on its way to the trial table."""

from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from relatum.data.formats.gathering import File
from relatum.data.problems import Problems


@dataclass
class Export:
    text: pd.DataFrame  # under our names, with each row's `file` and `row`
    others: pd.DataFrame  # further columns that have few values, by header, for all rows ever read
    hashes: pd.Series  # of all a row's cells, likewise
    files: dict[str, File]  # by name
    problems: Problems
    unplaced: bool = False  # the options have no position, even if they are numbers
    sources: dict[str, list[str]] = field(default_factory=dict)  # headers, by our column
    clues: pd.DataFrame = field(default_factory=pd.DataFrame)  # `others`, with those that are read
    scores_only: bool = False  # the files say whether answers were right, and not what they were
    withheld: str = ""  # the option that giving no response stands for

    def drop(self, rows: pd.Series | np.ndarray, reason: str) -> None:
        if rows.any():
            self.problems.account.drop(reason, rows.sum())
            self.text = self.text[~rows]

    def other(self, header: str) -> pd.Series:
        """For the rows that are left."""
        return self.others[header].iloc[self.text.index]

    def clue(self, headers: Container[str]) -> pd.Series:
        """For the rows that are left, the first value under any of these headers."""
        found = pd.Series("", self.text.index, object)
        for header in filter(headers.__contains__, self.clues):
            found = found.mask(found == "", self.clues[header].iloc[found.index].astype(object))
        return found

    def ignore_line(self, names: list[str]) -> str:
        paths = (str(self.files[name].document.relative) for name in names if name in self.files)
        return self.problems.ignore_line(paths)
