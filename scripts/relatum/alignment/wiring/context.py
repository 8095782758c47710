"""What every part of the wiring starts from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from relatum.alignment.config import Alignment, Dataset
from relatum.core.recipes import Recipes
from relatum.core.wiring import RESULTS, entry, one_of

JOBS = "relatum.alignment.jobs"


@dataclass(frozen=True)
class Context:
    config: Alignment
    seed: int
    recipes: Recipes

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return self.config.selected()

    def dataset(self, name: str) -> Dataset:
        return entry(self.datasets, name)

    def folder(self, name: str) -> Path:
        return RESULTS / "alignment" / name

    def files(self, name: str, *files: str) -> list[Path]:
        return [self.folder(name) / file for file in files]

    def listed_cohorts(self) -> list[tuple[str, str]]:
        """Those whose people are listed so far, each with its data set first."""
        return [
            (name, index.parent.name)
            for name in self.datasets
            for index in sorted(self.folder(name).glob("people/*/index.json"))
        ]

    def with_source(self, *sources: str) -> list[str]:
        return [name for name, each in self.datasets.items() if each.source in sources]

    def names_with(self, *sources: str) -> str:
        """A wildcard constraint. A data set's name decides which rule makes its tables."""
        return one_of(self.with_source(*sources))
