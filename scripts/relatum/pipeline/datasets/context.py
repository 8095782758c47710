"""What every part of the wiring starts from."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from relatum.alignment.config import AlignmentDataset, Design
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.core.errors import InputError
from relatum.core.recipes import Recipes
from relatum.core.wiring import RESULTS, entry, one_of
from relatum.modelling.models.registry import CustomModel, Entry, registry
from relatum.modelling.person import INDEX, PEOPLE, Index, Person, View
from relatum.modelling.settings import Dataset
from relatum.pipeline.config import Config
from relatum.pipeline.datasets.preflight import own_files

DATA = "data"  # the cohort of the data set's own people
ROW_BYTES = 80  # of a usual trial table


@cache
def _read_index(path: Path, *version: int) -> Index:
    return INDEX.read(path)


@cache
def _first_in(path: Path) -> Person:
    return PEOPLE.read(path)[0]


@dataclass(frozen=True)
class Context:
    """The config's data sets, their folders, and the people who are listed there."""

    config: Config
    seed: int
    recipes: Recipes

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return self.config.selected()

    @cached_property
    def custom_models(self) -> dict[str, CustomModel]:
        return self.config.all_models()

    @cached_property
    def registry(self) -> dict[str, Entry]:
        return registry(self.custom_models, WITH_NETWORKS)

    def preset(self, name: str) -> AlignmentDataset:
        """A data set, for a rule that only those with the alignment paper's keys can take."""
        return entry(self.config.alignment.selected(), name)

    def has_preset(self, name: str) -> bool:
        """Whether a data set stands under the alignment paper."""
        return name in self.config.alignment.datasets

    def dataset(self, name: str) -> Dataset:
        """A data set's keys."""
        return entry(self.datasets, name)

    def untimed(self, model: str) -> str:
        """Words for what an estimate of a model's time leaves out."""
        return "" if self.registry[model].is_timed else f"the time inside your model `{model}`"

    def folder(self, name: str) -> Path:
        """The folder of a data set's results."""
        return RESULTS / self.config.home(name) / name

    @cached_property
    def _folders(self) -> dict[str, str]:
        """As text, since a plan of thousands of jobs asks for each many times."""
        return {name: str(self.folder(name)) for name in self.datasets}

    def files(self, name: str, *files: str) -> list[Path]:
        """These files in a data set's folder."""
        return [self.folder(name) / file for file in files]

    def index(self, name: str, cohort: str = DATA) -> Index:
        """A cohort's index. It is read again once a checkpoint has written it again."""
        path = Path(f"{entry(self._folders, name)}/people/{cohort}/index.json")
        status = path.stat()
        return _read_index(path, status.st_ino, status.st_ctime_ns, status.st_size)

    def listed(self, name: str, cohort: str = DATA) -> Index | None:
        """The index, or None if the people are still to be listed, or it is damaged."""
        with suppress(FileNotFoundError, InputError):
            return self.index(name, cohort)
        return None

    def listed_cohorts(self) -> list[tuple[str, str]]:
        """The cohorts whose people are listed so far, each with its data set first."""
        return [
            (name, folder.name)
            for name in self.datasets
            for folder in sorted(self.folder(name).glob("people/*/"))
            if self.listed(name, folder.name)
        ]

    def size(self, name: str) -> tuple[int, int]:
        """A person's trials and items, as far as they are known."""
        design = self.preset(name).design if self.has_preset(name) else Design()
        index = self.listed(name)
        return (index and index.size) or (design.trials(), design.items)

    def people(self, name: str) -> int:
        """How many it has, or 0 if only reading it will tell."""
        index = self.listed(name)
        return len(index.people) if index else self.dataset(name).known_size()

    def trials(self, name: str) -> int:
        """Roughly how many it has in all. Before people are listed, the files' sizes tell."""
        if self.listed(name):
            return self.people(name) * self.size(name)[0]
        table = self.folder(name) / "trials.csv"
        files = [table] if table.exists() else own_files(self.dataset(name)) or []
        rows = sum(each.stat().st_size for each in files) // ROW_BYTES
        return rows or self.people(name) * self.size(name)[0]

    def someone(self, name: str, view: View) -> Person | None:
        """The first of its people, if they are listed."""
        if not ((index := self.listed(name)) and index.people):
            return None
        with suppress(FileNotFoundError, InputError):
            return _first_in(self.folder(name) / "people" / DATA / f"{index.in_view(view)[0]}.json")
        return None

    def with_source(self, *sources: str) -> list[str]:
        """The data sets that have one of these sources."""
        return [name for name, each in self.datasets.items() if each.source in sources]

    def with_design(self) -> list[str]:
        """The data sets whose people take the trials of their `design`."""
        return list(filter(self.has_preset, self.with_source("simulate", "collect")))

    def names_with(self, *sources: str) -> str:
        """A wildcard constraint. A data set's name decides which rule makes its tables."""
        return one_of(self.with_source(*sources))
