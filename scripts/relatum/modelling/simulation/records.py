"""What the jobs that simulate people are told, and what they store."""

from dataclasses import dataclass
from functools import cached_property

from relatum.core.stored import Stored
from relatum.modelling.models.spec import ModelSpec, Ranges
from relatum.modelling.person import Person, View

SIMULATED_BATCH = 10  # simulated people in one file
TOO_FEW = "too few people to tell"
Study = dict[str, list[list[float]]]  # by measure and person, the mean in each within cell


@dataclass(frozen=True)
class Template:
    """Someone whose trials simulated people take."""

    person: Person
    levels: list[str]  # of the between factors
    cells: list[int]  # by trial, its within cell in the ANOVA, or -1


@dataclass(frozen=True)
class Templates:
    """A data set's trial sequences and its design, with factors under the config's names."""

    people: list[Template]
    lacks: list[str]  # of `person.LACKING`
    between: list[str]
    within: dict[str, int]  # how many levels each has
    measures: list[str]  # that simulated people have

    @cached_property
    def _groups(self) -> list[list[Template]]:
        cells = sorted({tuple(each.levels) for each in self.people})
        return [[it for it in self.people if tuple(it.levels) == cell] for cell in cells]

    def group_of(self, number: int) -> list[Template]:
        """The between cell of a simulated person. People go to the cells in turn."""
        return self._groups[number % len(self._groups)]

    def taken_by(self, number: int) -> Template:
        """A cohort goes through each cell's sequences in turn."""
        group = self.group_of(number)
        return group[number // len(self._groups) % len(group)]


@dataclass(frozen=True)
class Recovering:
    """The settings of one model's people for recovery."""

    model: ModelSpec
    ranges: Ranges
    seed: int
    count: int
    templates: str  # a digest of the people whose trials they take


@dataclass(frozen=True)
class Population:
    """People who follow one model on a data set's trial sequences."""

    model: ModelSpec
    view: View
    ranges: Ranges
    by_level: dict[str, dict[str, Ranges]]  # by factor and level, ranges that replace those
    seed: int
    templates: str  # a digest of them
    size: int  # of the cohort, or of each study
    shares: dict[str, float]  # of all a cohort's models


@dataclass(frozen=True)
class Studies:
    """A batch of simulated studies, by their numbers."""

    population: Population
    first: int
    stop: int


@dataclass(frozen=True)
class Testing:
    """How simulated studies are tested."""

    sample_sizes: list[int]
    level: float
    sum_of_squares: int
    varied: dict[str, list[str]]  # by model, the between factors whose levels have their own ranges


TEMPLATES, STUDIES = Stored(Templates), Stored(list[Study])
