"""The steps that analyse behaviour, and their keys in the config."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from relatum.core.schema import Name, Section, Title
from relatum.data.reading import OURS, Labels, ReadingKeys
from relatum.stats.formula import parse


class Step(NamedTuple):
    """A module of this package. Its `main` writes its tables, and its `report` adds to the page."""

    tables: tuple[str, ...]
    key: str = ""  # it runs only for a data set that sets this key


# The default run, the workbook and the page take these, in this order.
STEPS = {
    "exclusions": Step(("participants", "exclusions", "scores", "cell_scores")),
    "analysis": Step(
        (
            *("anova", "sensitivity", "tests", "block_means", "cell_means", "cells"),
            *("generalisation", "not_in_anova"),
        )
    ),
    "follow_ups": Step(("follow_ups",)),
    "mixed_models": Step(
        ("mixed/models", "mixed/coefficients", "mixed/tests", "mixed/random"), "has_mixed_models"
    ),
    "curves": Step(("curves",), "curves"),
    "choice_shares": Step(("choice_shares",), "trials"),
}
STATUSES = ("age", "incomplete", "entropy", "kept", "listed", "accuracy", "rt")
USUAL_MODEL = "design"  # the name of the mixed model that a data set gets unasked
FORMULAS = "mixed/formulas.txt"


def _check_formula(text: str) -> str:
    parse(text)
    return " ".join(text.split())


def _check_order(low: float | None, high: float | None) -> None:
    if low is not None and high is not None and low >= high:
        raise ValueError(f"nothing is left between {low:g} and {high:g}")


class Exclusions(Section):
    """The rules by which people are left out."""

    participants: Labels = Field([])
    """Exclude these ids. Put those with a leading zero in quotes."""
    age_from: float | None = None
    """Exclude people of this age and over. Default: nobody, or 90 on the paper's design."""
    completeness: float = Field(0.5, ge=0, le=1)
    """Exclude people who lack part of the usual run, or did less than this share of a block. 0
    keeps them, as where people were trained to a criterion."""
    accuracy_below: float | None = Field(None, gt=0, le=1)
    """Exclude people whose share correct over all choice trials is lower."""
    rt_below: float | None = Field(None, gt=0)
    """Exclude people whose median response time is shorter, in the unit of the file."""
    rt_above: float | None = Field(None, gt=0)
    """Exclude people whose median response time is longer."""
    entropy_fraction: float = Field(0, ge=0, lt=1)
    """Exclude this share of people, those with the lowest response entropy. On the paper's design
    the default is 0.1."""
    test_cell_sizes: bool = False
    """Test the sizes of cells and genders before against after exclusion. This is the default on
    the paper's design."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_order(self.rt_below, self.rt_above)
        return self


class Trim(Section):
    """The limits of the response times that count."""

    below: float | None = Field(None, gt=0)
    """Leave out shorter times, in the unit of the file."""
    above: float | None = Field(None, gt=0)
    """Leave out longer times."""
    sd: float | None = Field(None, gt=0)
    """Then leave out times over so many SDs from the person's mean in that within cell."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_order(self.below, self.above)
        return self


@dataclass(frozen=True)
class Screening:
    """The settings of the step `exclusions`."""

    exclusions: Exclusions
    trim: Trim
    block_size: int | None
    written: dict[str, Any]  # those of the exclusions that the config or the design sets
    is_fixed: bool  # the run is known to be the same for all, so whoever did less dropped out
    needs_responses: bool  # the config names models to fit
    with_entropy: bool  # among the scores
    ids_are_checked: bool = False  # against all who came to our study, of whom some have no trials


@dataclass(frozen=True)
class Analysing:
    """The settings of the step `analysis`."""

    sum_of_squares: int
    trim: Trim
    tests_entropy: bool
    tests_cell_sizes: bool
    # Tests whether generalisation in this condition depends on this other factor.
    generalisation_by: tuple[str, str] | None = None


@dataclass(frozen=True)
class Regressing:
    """The settings of the step `mixed_models`."""

    formulas: dict[str, str] | None  # by name. None asks for the design's own
    columns: dict[str, str]  # of the trial table, by their names in the formulas


class BehaviourKeys(ReadingKeys):
    """The keys of a data set that say how to read it and to analyse its behaviour."""

    title: Title = None
    """Its heading in the report. Default: its name."""
    exclusions: Exclusions = Exclusions()
    """Who is left out of the statistics and of model selection."""
    rt_trim: Trim = Trim()
    """Which response times are left out of the measure `rt`. Default: none."""
    sum_of_squares: int = Field(3, ge=2, le=3)
    """The ANOVA's type of sums of squares, 2 or 3."""
    mixed_models: dict[Name, Annotated[str, AfterValidator(_check_formula)]] | None = None
    """Mixed logistic regressions, as `name: formula` in lme4's notation. `{}` fits none. Default:
    one model of the design, whose formula is printed."""

    @property
    def has_mixed_models(self) -> bool:
        """Whether any is to be fitted."""
        return self.mixed_models != {}

    def regressing(self) -> Regressing:
        """What the step `mixed_models` is told."""
        names = [it for text in (self.mixed_models or {}).values() for it in parse(text).columns()]
        return Regressing(self.mixed_models, dict(zip(names, self.columns_of(names), strict=True)))

    def regressed_columns(self) -> list[str]:
        """Those that are read for the formulas alone, so that other edits read no file again."""
        read = {*OURS, *self.usual_factors(), *self.factor_names()}
        read |= {*self.columns_of([*self.curves, *self.covariates])}
        return sorted(name for name, it in self.regressing().columns.items() if it not in read)

    def steps(self) -> list[str]:
        """The `STEPS` that run on its trials."""
        return [name for name, step in STEPS.items() if not step.key or getattr(self, step.key)]

    def tables(self) -> list[str]:
        """The tables that those steps write."""
        return [table for name in self.steps() for table in STEPS[name].tables]

    def screening(self) -> Screening:
        """What the step `exclusions` is told."""
        return Screening(
            exclusions=self.exclusions,
            trim=self.rt_trim,
            block_size=self.block_size,
            written=self.exclusions.model_dump(exclude_unset=True),
            is_fixed=False,
            needs_responses=False,
            with_entropy=self.exclusions.entropy_fraction > 0,
        )

    def analysing(self) -> Analysing:
        """What the step `analysis` is told."""
        rules = self.exclusions
        tests_entropy = rules.entropy_fraction > 0
        return Analysing(self.sum_of_squares, self.rt_trim, tests_entropy, rules.test_cell_sizes)
