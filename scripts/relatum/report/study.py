"""What a part of the config gives the workflow and the report: the data sets, or a paper's study.

Beside its wiring it names two modules, which jobs load, and the packages that declare its figures:

    claims       judge(folder: Path, settings) -> list[Judged]
    sections     sections(folder: Path, settings) -> dict[str, Section]

Both get its folder of results, and its `report_settings()`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import ClassVar

from relatum.core.effort import Estimates, Forecasts
from relatum.core.recipes import Recipes
from relatum.core.wiring import RESULTS
from relatum.report.figures import Declared, declared


class StudyWiring(ABC):
    """The files, figures and settings of one part of the config."""

    name: ClassVar[str]  # of its config section and its folder of results
    title: ClassVar[str]
    citation: ClassVar[str] = ""
    sections: ClassVar[str]
    steps: ClassVar[tuple[str, ...]] = ()  # modules that its `sections` load by name
    claims: ClassVar[str] = ""
    figure_packages: ClassVar[tuple[str, ...]]
    series: ClassVar[tuple[str, ...]] = ()  # names that keep their colour in all its figures
    stores: ClassVar[Mapping[str, str]] = {}  # a pattern for each kind of costly result
    lasting: ClassVar[tuple[str, ...]] = ()  # an entry's folders that hold no tables or figures

    def __init__(self, recipes: Recipes) -> None:
        self.recipes = recipes

    @abstractmethod
    def traits(self) -> dict[str, list[str]]:
        """For each entry that the config runs, what it has to show, in the order of the report.
        It gets the figures that are declared as `shows` one of these."""

    @abstractmethod
    def tables(self, name: str) -> list[Path]:
        """An entry's results other than figures."""

    @abstractmethod
    def report_settings(self) -> object:
        """What its modules of sections and claims are told."""

    def titles(self) -> dict[str, str]:
        """The titles that the config gives its entries."""
        return {}

    def claim_tables(self) -> list[Path]:
        """The tables on which its claims are judged."""
        return []

    def figure_settings(self, name: str, figure: Declared) -> object:
        """What a figure that reads no JSON file is told."""
        return None

    def stored(self) -> dict[str, list[Path]]:
        """The stored results that are known to be needed, by what to call them."""
        return {}

    def in_use(self) -> set[Path]:
        """All that `stores` finds and that any target of this config may read."""
        return set()

    def unfinished(self) -> list[Path]:
        """The folders in which `in_use` cannot yet tell what will be needed."""
        return []

    def source_of_lists(self, name: str) -> str:
        """A digest of all that decides who is listed under an entry's `people/`."""
        return ""

    def parts(self, output: Path) -> list[Path]:
        """Files that a job wrote without declaring them, and for which this output vouches."""
        return []

    def estimates(self) -> Estimates:
        """For the jobs of its costly rules."""
        return {}

    def forecasts(self) -> Forecasts:
        """For the jobs that a rule will need, while the checkpoint that lists them has not run."""
        return {}

    def variables(self) -> dict[str, str]:
        """For the environment of its jobs."""
        return {}

    def notices(self) -> list[str]:
        """What to tell the user before a run."""
        return []

    def closing(self, outputs: Collection[Path]) -> list[str]:
        """What to tell the user after a run that needed these files."""
        return []

    def folder(self, name: str) -> Path:
        """The folder of an entry's results."""
        return RESULTS / self.name / name

    def figures(self, traits: list[str]) -> list[Declared]:
        """The figures that show these traits."""
        every = declared(self.figure_packages)
        return [each for trait in traits for each in every if each.shows == trait]

    def figure_files(self, name: str, traits: list[str]) -> list[Path]:
        """Every file of an entry's figures of these traits."""
        return [
            self.folder(name) / "figures" / file.format(figure.name)
            for figure in self.figures(traits)
            for file in ("{}.png", "{}.pdf", "{}.csv", "page/{}.json")
        ]

    def results(self) -> list[Path]:
        """The tables and figures of all its entries."""
        return [
            file
            for name, traits in self.traits().items()
            for file in self.tables(name) + self.figure_files(name, traits)
        ]

    def page(self) -> list[Path]:
        """What the study's own target makes."""
        return [RESULTS / self.name / "report.html"] if self.traits() else []
