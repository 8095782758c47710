"""A data set's tables and models, as the report's questions on models read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from relatum.behaviour.results import Results
from relatum.modelling.models.registry import Entry
from relatum.modelling.settings import Dataset
from relatum.report.section import Verdict


@dataclass
class Wording:
    """What a preset adds to the report. A data set at the top level has none of it."""

    design: list[str] = field(default_factory=list)  # sentences of the methods, as are the next
    fitting: list[str] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)  # a sentence, by model
    tests: dict[str, str] = field(default_factory=dict)  # in words, by their name in power.csv


class ModelResults(Results):
    """The tables in a data set's folder, with the models that its config can name."""

    dataset: Dataset

    def __init__(self, folder: Path, dataset: Dataset, models: Mapping[str, Entry]) -> None:
        super().__init__(folder, dataset, has_trials=not dataset.fits)
        self.models, self.wording = models, Wording()


def verdicts_in(table: pd.DataFrame) -> list[Verdict]:
    """The rows of a table of verdicts."""
    return [Verdict(*row) for row in table[list(Verdict._fields)].to_numpy()]
