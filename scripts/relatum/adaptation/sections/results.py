"""One experiment's tables, as its section reads them, and what its questions share."""

from collections.abc import Sized
from functools import cache
from pathlib import Path

import pandas as pd

from relatum.adaptation.analysis.display import shown_tables
from relatum.adaptation.analysis.settings import grid_of
from relatum.adaptation.analysis.thresholds import place
from relatum.adaptation.design.columns import symbol
from relatum.adaptation.design.experiment import Experiment
from relatum.core.tables import read_table
from relatum.report.section import Question, Table

LEVEL = 0.05
MOST_SHOWN = 4  # sentences of one kind. Further ones are folded, up to MOST_FOLDED
MOST_FOLDED = 60


class Results:
    """An experiment's tables, each read once, by name."""

    def __init__(self, folder: Path, experiment: Experiment, traits: list[str]) -> None:
        self.folder, self.experiment, self.traits = folder, experiment, traits
        self.grid = grid = grid_of(experiment)
        self.over = symbol(experiment.threshold_over or "")
        is_rule = experiment.threshold_over in experiment.rule_names()
        self.over_in_words = (
            f"the difference between the two pictures, {self.over}," if is_rule else self.over
        )
        self.has_thresholds = len(experiment.grid.get(experiment.threshold_over or "", [])) > 1
        self._read = cache(lambda name: read_table(folder / f"{name}.csv", *grid.kinds_in(name)))

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._read(name)

    def shown(self, *names: str) -> list[Table]:
        return shown_tables({name: self[name] for name in names}, self.grid)

    def place(self, row: pd.Series) -> str:
        """A row's value of each name that varies, or else its feature."""
        factors: dict[str, Sized] = {"feature": self.experiment.features, **self.experiment.factors}
        names = [*(name for name, values in factors.items() if len(values) > 1), "phase"]
        return place({name: row[name] for name in names if name in row}) or row["feature"]


def add_sentences(question: Question, sentences: list[str]) -> None:
    """Show a few sentences, or fold many away."""
    if len(sentences) <= MOST_SHOWN:
        question.sentences += sentences
    else:
        question.more_sentences += sentences[:MOST_FOLDED]
