"""A data set's tables and models, as the report's questions on models read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from relatum.behaviour.results import Results
from relatum.modelling.models.registry import CustomModel, registry
from relatum.modelling.settings import Dataset
from relatum.report.section import Verdict


@dataclass
class Wording:
    """What a preset adds to the report. A data set at the top level has none of it."""

    design: list[str] = field(default_factory=list)  # sentences of the methods, as are the next
    fitting: list[str] = field(default_factory=list)
    truth: list[str] = field(default_factory=list)  # on the models that made simulated people
    meanings: dict[str, str] = field(default_factory=dict)  # of models
    generators: list[str] = field(default_factory=list)  # models to explain, though not fitted


class ModelResults(Results):
    """The tables in a data set's folder, with the models that its config can name."""

    dataset: Dataset

    def __init__(
        self, folder: Path, dataset: Dataset, custom_models: Mapping[str, CustomModel]
    ) -> None:
        super().__init__(folder, dataset, has_trials=not dataset.fits)
        self.models, self.wording = registry(custom_models), Wording()


def verdicts_in(table: pd.DataFrame) -> list[Verdict]:
    """The rows of a table of verdicts."""
    return [Verdict(*row) for row in table[list(Verdict._fields)].to_numpy()]
