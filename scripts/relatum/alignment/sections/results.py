"""One data set's tables, as its section reads them."""

from functools import cache
from pathlib import Path

import pandas as pd

from relatum.alignment.config import Alignment, Dataset
from relatum.alignment.data.about import ABOUT
from relatum.alignment.models.registry import registry
from relatum.core.tables import read_table
from relatum.report.section import Verdict


class Results:
    def __init__(self, folder: Path, dataset: Dataset, study: Alignment) -> None:
        self.folder, self.dataset, self.models = folder, dataset, registry(study.custom_models)
        self.about = about = ABOUT.read(folder / "about.json")
        self._read = cache(lambda name: read_table(folder / f"{name}.csv", about.text_columns))

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._read(name)


def verdicts_in(table: pd.DataFrame) -> list[Verdict]:
    return [Verdict(*row) for row in table[list(Verdict._fields)].to_numpy()]
