"""One data set's tables, as its part of the report reads them. None comes with an id."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.behaviour.settings import BehaviourKeys
from relatum.core.tables import read_table
from relatum.data.info import INFO
from relatum.data.sharing import SharedTables

TO_COUNT_FROM = ("participants", "sessions")


class Results:
    """The tables in a data set's folder, by name. One of finished fits has no trials."""

    def __init__(self, folder: Path, dataset: BehaviourKeys, has_trials: bool = True) -> None:
        self.folder, self.dataset, self.has_trials = folder, dataset, has_trials
        self.about = about = INFO.read(folder / "about.json")
        text = [*about.text_columns, "texts", "name"]
        self._read = cache(lambda name: read_table(folder / f"{name}.csv", text))
        self.shared = cache(lambda name: self.sharing.shared(self._read(name)))
        self._labelled = cache(lambda name: self.sharing.labelled(self._read(name)))

    @cached_property
    def sharing(self) -> SharedTables:
        """What takes ids and personal details out of a table."""
        return SharedTables(self._read("participants"), self.about)

    def __getitem__(self, name: str) -> pd.DataFrame:
        """Those `TO_COUNT_FROM` keep everyone's details. Show rows only of `shared(name)`."""
        return self._labelled(name) if name in TO_COUNT_FROM else self.shared(name)

    @cached_property
    def reward_is_accuracy(self) -> bool:
        """Whether their tests are the same, as where each right answer earns a point."""
        anova = self["anova"].dropna(subset="F")
        first, second = (anova["F"][anova["measure"] == it] for it in ("accuracy", "reward"))
        return bool(len(first) == len(second) and first.any() and np.allclose(first, second))

    def tests(self, name: str) -> pd.DataFrame:
        """A table of tests by measure, without those that only repeat accuracy's."""
        return self[name].query("measure != 'reward'") if self.reward_is_accuracy else self[name]

    def copy(self, file: str) -> bytes:
        """A file of the folder, as the page may hold it."""
        path = self.folder / file
        if path.suffix != ".csv":  # figures are made from labelled tables
            return path.read_bytes()
        text = pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""])
        return self.sharing.shared(text).to_csv(index=False, lineterminator="\n").encode()
