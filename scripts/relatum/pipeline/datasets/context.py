"""What every part of the wiring starts from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from relatum.alignment.config import AlignmentDataset, Design
from relatum.core.errors import InputError
from relatum.core.recipes import Recipes
from relatum.core.wiring import RESULTS, entry, one_of
from relatum.modelling.estimation.fit_files import Fitted
from relatum.modelling.models.registry import CustomModel
from relatum.modelling.person import INDEX, Index
from relatum.modelling.settings import Dataset
from relatum.pipeline.config import Config

DATA = "data"  # the cohort of the data set's own people


@cache
def _read_index(path: Path, *version: int) -> Index:
    return INDEX.read(path)


@dataclass(frozen=True)
class Context:
    config: Config
    seed: int
    recipes: Recipes

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return self.config.selected()

    @cached_property
    def custom_models(self) -> dict[str, CustomModel]:
        return self.config.all_models()

    def preset(self, name: str) -> AlignmentDataset:
        """A data set, for a rule that only those with the alignment paper's keys can take."""
        return entry(self.config.alignment.selected(), name)

    def has_preset(self, name: str) -> bool:
        return name not in self.config.datasets

    def dataset(self, name: str) -> Dataset:
        return entry(self.datasets, name)

    def where_suited(self, name: str, model: Fitted) -> Fitted:
        """The model, with what this data set's default asks of the trials before it is fitted."""
        if self.dataset(name).only_with_features(model.model):
            return replace(model, needs_features=True)
        return model

    def folder(self, name: str) -> Path:
        return RESULTS / ("alignment" if self.has_preset(name) else "datasets") / name

    @cached_property
    def _folders(self) -> dict[str, str]:
        """As text, since a plan of thousands of jobs asks for each many times."""
        return {name: str(self.folder(name)) for name in self.datasets}

    def files(self, name: str, *files: str) -> list[Path]:
        return [self.folder(name) / file for file in files]

    def index(self, name: str, cohort: str = DATA) -> Index:
        """It is read again once a checkpoint has written it again."""
        path = Path(f"{entry(self._folders, name)}/people/{cohort}/index.json")
        status = path.stat()
        return _read_index(path, status.st_ino, status.st_ctime_ns, status.st_size)

    def listed(self, name: str, cohort: str = DATA) -> Index | None:
        """None if the people are still to be listed, or to be listed again after damage."""
        with suppress(FileNotFoundError, InputError):
            return self.index(name, cohort)
        return None

    def listed_cohorts(self) -> list[tuple[str, str]]:
        """Those whose people are listed so far, each with its data set first."""
        return [
            (name, folder.name)
            for name in self.datasets
            for folder in sorted(self.folder(name).glob("people/*/"))
            if self.listed(name, folder.name)
        ]

    def size(self, name: str) -> tuple[int, int]:
        """A person's trials and items, as far as they are known."""
        index, design = (
            self.listed(name),
            self.preset(name).design if self.has_preset(name) else Design(),
        )
        return (index and index.size) or (design.trials(), design.items)

    def with_source(self, *sources: str) -> list[str]:
        return [name for name, each in self.datasets.items() if each.source in sources]

    def names_with(self, *sources: str) -> str:
        """A wildcard constraint. A data set's name decides which rule makes its tables."""
        return one_of(self.with_source(*sources))
