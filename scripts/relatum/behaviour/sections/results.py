"""One data set's tables, as its section reads them. None comes with an id."""

from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from relatum.alignment.config import Alignment, AlignmentDataset
from relatum.core.tables import read_table
from relatum.data.info import INFO
from relatum.data.sharing import WORKBOOK, SharedTables
from relatum.modelling.models.registry import registry
from relatum.report.section import Verdict

TO_COUNT_FROM = ("participants", "sessions")


class Results:
    def __init__(self, folder: Path, dataset: AlignmentDataset, study: Alignment) -> None:
        self.folder, self.dataset, self.models = folder, dataset, registry(study.custom_models)
        self.about = about = INFO.read(folder / "about.json")
        text = [*about.text_columns, "texts"]
        self._read = cache(lambda name: read_table(folder / f"{name}.csv", text))
        self.shared = cache(lambda name: self.sharing.shared(self._read(name)))
        self._labelled = cache(lambda name: self.sharing.labelled(self._read(name)))

    @cached_property
    def sharing(self) -> SharedTables:
        return SharedTables(self._read("participants"), self.about)

    def __getitem__(self, name: str) -> pd.DataFrame:
        """Those `TO_COUNT_FROM` keep everyone's details. Show rows only of `shared(name)`."""
        return self._labelled(name) if name in TO_COUNT_FROM else self.shared(name)

    def copy(self, file: str) -> bytes:
        """A file of the folder, as the page may hold it."""
        path = self.folder / (WORKBOOK if file == "tables.xlsx" else file)
        if path.suffix != ".csv":  # figures and exports are made from labelled tables
            return path.read_bytes()
        text = pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""])
        return self.sharing.shared(text).to_csv(index=False, lineterminator="\n").encode()


def verdicts_in(table: pd.DataFrame) -> list[Verdict]:
    return [Verdict(*row) for row in table[list(Verdict._fields)].to_numpy()]
