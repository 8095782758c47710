"""The `alignment` section of the config."""

from itertools import permutations
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from relatum.behaviour.settings import Analysing
from relatum.behaviour.settings import Exclusions
from relatum.behaviour.settings import Screening
from relatum.behaviour.settings import Trim
from relatum.collect.protocol import Protocol
from relatum.collect.protocol import list_count
from relatum.collect.settings import Collect
from relatum.data import columns as table
from relatum.data import limits
from relatum.data.locations import is_address
from relatum.data.locations import split_key
from relatum.data.reading import Reading
from relatum.modelling.estimation.evidence_records import MOST_DRAWS
from relatum.alignment.experiment import design as experiment
from relatum.alignment.experiment.design import Point
from relatum.modelling.models.registry import PAPER_MODELS
from relatum.modelling.models.registry import RIVALS
from relatum.modelling.models.registry import TAKEN
from relatum.modelling.models.registry import CustomModel
from relatum.modelling.models.registry import registry
from relatum.core.errors import listing
from relatum.core.schema import Distinct
from relatum.core.schema import Name
from relatum.core.schema import Section
from relatum.core.schema import Study
from relatum.core.schema import Title
from relatum.core.schema import as_list


def _as_range(value: Any, as_pair: ValidatorFunctionWrapHandler) -> Any:
    if not isinstance(value, list | tuple):
        return as_pair([value, value])
    if len(value) == 3 and str(value[2]).lower() in ("log", "linear"):
        return (*as_pair(value[:2]), value[2].lower())
    if len(value) != 2:
        raise ValueError("a range is [low, high], [low, high, log] or [low, high, linear]")
    return as_pair(value)


SOURCES = ("trials", "raw_logs", "osf", "fits", "simulate", "collect")
BEHAVIOUR = (
    *("participants", "exclusions", "scores", "cell_scores", "anova", "follow_ups", "sensitivity"),
    *("tests", "block_means", "cell_means", "cells", "generalisation", "not_in_anova"),
)
SELECTION = ("fits", "best_models", "selection", "selection_tests", "edges", "verdicts")
VERDICTS = {  # of the extras
    **{name: f"{name}/verdicts.csv" for name in ("evidence", "impostors", "recovery", "power")},
    "evidence recovery": "recovery/evidence_verdicts.csv",
}
PAPER_PARTICIPANTS = 493
PAPER_EXCLUSIONS = {"age_from": 90.0, "entropy_fraction": 0.1, "test_cell_sizes": True}
GENERAL_MODELS = ("random", "memory", "exemplar")

Extra = Literal["stimuli", "experiment", "evidence", "impostors", "recovery", "power"]
Names = Annotated[list[Name], Distinct]
Range = Annotated[tuple[float, float], WrapValidator(_as_range), PlainSerializer(list)]
Ranges = dict[Name, dict[str, Range]]


class Design(Section):
    items: int = Field(6, ge=2, le=200)
    """Monsters and houses. Six stand where the paper's do; other counts are drawn on a grid."""
    houses: Annotated[list[Point], Distinct, Field(min_length=2, max_length=200)] | None = None
    """House positions as `[x, y]`, in place of `items`."""
    new_houses: tuple[Point, Point] = ((2.5, 3.5), (4.5, 2.5))
    """The two houses of the generalisation trial. The paper does not give its own."""
    blocks: int = Field(5, ge=1, le=limits.MOST_BLOCKS)
    """Blocks, each ending in one round of choice trials."""
    observation_rounds: int = Field(2, ge=0, le=100)
    """Rounds of observation trials that open each block."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.houses is not None:
            if "items" in self.model_fields_set and self.items != len(self.houses):
                raise ValueError(f"items is {self.items}, but there are {len(self.houses)} houses")
            self.items = len(self.houses)
        if len(set(self.new_houses) - set(self.houses or [])) < 2:
            raise ValueError("the two new_houses must differ from each other and from the houses")
        return self

    def resolved(self) -> experiment.Design:
        return experiment.Design(**dict(self))

    def trials(self) -> int:
        return self.items * self.blocks * (self.observation_rounds + 1) + 1


class Simulate(Section):
    participants: int = Field(ge=1, le=limits.MOST_PARTICIPANTS)
    """How many people to simulate, and to write trial lists for."""
    models: dict[Name, Annotated[float, Field(gt=0)]] = Field(
        {"memory": 0.65, "aligner": 0.25, "regression": 0.1}, min_length=1
    )
    """The generating models, with the chance that a person is of each. A list gives equal ones."""
    parameters: Ranges = Field({})
    """Ranges to draw from, in the form of `ranges`. Default: attentive learners at moderate
    rates for the built-in models, and the declared ranges for your own."""

    @field_validator("models", mode="before")
    @classmethod
    def _equal_shares(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else dict.fromkeys(map(str, as_list(value)), 1)


class Recovery(Section):
    participants: int = Field(40, ge=2, le=2000)
    """Simulated people for each of the data set's models."""
    parameters: Ranges = Field({})
    """Ranges to draw from, in the form of `ranges`. Default: the ranges that are searched."""


class Evidence(Section):
    draws: int = Field(4096, ge=16, le=MOST_DRAWS)
    """Runs of each model for each person. Raise it where `evidence.csv` says so."""


class Impostors(Section):
    rivals: Names = Field(list(RIVALS), min_length=1)
    """The models to simulate people from. One that the data do not suit is left out."""
    participants: int | None = Field(None, ge=2, le=2000)
    """People for each rival in each condition. Default: as many as were kept, up to 40."""
    parameters: Ranges = Field({})
    """Ranges to match within, in the form of `ranges`. Default: the ranges that are searched."""
    accuracy: dict[str, list[Annotated[float, Field(ge=0, le=1)]]] = Field({})
    """For a `fits` source, people's accuracy by condition and block. Default: the paper's, for a
    `replication`."""


class Power(Section):
    models: Names = Field(["regression"], min_length=1)
    """The generating models. Each gets its own curves."""
    parameters: Ranges = Field({})
    """Ranges to draw from, with the same default as `simulate.parameters`."""
    sample_sizes: Annotated[list[Annotated[int, Field(ge=8, le=5000)]], Distinct] = Field(
        [16, 32, 64, 128], min_length=1
    )
    """Total numbers of participants, spread over the four cells."""
    replicates: int = Field(200, ge=2, le=10_000)
    """Simulated experiments at each size."""
    level: float = Field(0.05, gt=0, lt=1)
    """The tests' significance level."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.replicates * max(self.sample_sizes) > 2_000_000:
            raise ValueError("replicates times the largest sample size may be 2,000,000 at most")
        return self


class Dataset(Reading):
    title: Title = None
    """Its heading in the report. Default: its name."""
    trials: str | None = None
    """Source: a CSV, TSV, xlsx or JSON file of trials, or a folder or zip archive of such files."""
    raw_logs: str | None = None
    """Source: a folder with the authors' three raw files."""
    osf: str | None = Field(None, pattern=r"^[A-Za-z0-9]+$")
    """Source: the OSF project or registration that holds those three files. The paper cites
    `95md4`, while its authors' README gives `v8adf` with a view-only key."""
    fits: str | None = None
    """Source: a table of finished fits, by path or by address."""
    simulate: Simulate | None = None
    """Source: a simulated cohort."""
    collect: Collect | None = None
    """Source: people who take the experiment in a browser."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    """The hash of the `fits` file. An address needs one."""
    view_only: str | None = None
    """The view-only key of a private OSF node. It stays out of commands, logs and reports."""
    osf_api: str = Field("https://api.osf.io/v2", pattern=r"^https?://")
    """The OSF service to ask."""
    replication: bool | None = None
    """These people did the paper's experiment, so judge its claims on them. Default: true for
    the paper's OSF node and its published fits. With it, or with a `raw_logs`, `osf`, `simulate` or
    `collect` source, a data set has *the paper's design*, and its exclusions and models."""
    exclusions: Exclusions = Exclusions()
    """Who is left out of the statistics and of model selection."""
    rt_trim: Trim = Trim()
    """Which times of correct answers are left out of the measure `rt`. Default: none."""
    sum_of_squares: int = Field(2, ge=2, le=3)
    """The ANOVA's type of sums of squares, 2 or 3."""
    models: Names | None = None
    """The models to fit, built in or your own. `[]` fits none. Default: `random`, `memory`,
    and `exemplar` where there are features. For the paper's design it is `classifier`,
    `regression`, `aligner` and `random`, and for a `fits` source all that it holds."""
    evaluations: int = Field(150, ge=1, le=10_000)
    """TPE evaluations in a fit. A model that never draws from `rng` is searched until settled."""
    fresh_evaluations: int = Field(20, ge=2, le=10_000)
    """Further evaluations of the best parameters, for the luck in a fit and predictive checks."""
    variant: Literal["paper", "authors_code"] = "paper"
    """Follow the paper's text or the authors' program, where they differ."""
    ranges: Ranges = Field({})
    """Search ranges, as `model: {parameter: [low, high]}`. One number fixes a parameter.
    `[low, high, log]` and `[low, high, linear]` take every value on that scale, and no grid."""
    design: Design = Design()
    """The experiment that `simulate`, `collect`, `stimuli` and `power` use."""
    evidence: Evidence = Evidence()
    """Settings of the `evidence` target."""
    impostors: Impostors = Impostors()
    """Settings of the `impostors` target."""
    recovery: Recovery = Recovery()
    """Settings of the `recovery` target."""
    power: Power = Power()
    """Settings of the `power` target."""
    extras: Annotated[list[Extra], Distinct] = Field([])
    """Targets to make, and to show in the report, as part of the default run: `stimuli`,
    `experiment`, `evidence`, `impostors`, `recovery` or `power`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [name for name in SOURCES if getattr(self, name) is not None]
        if len(given) != 1:
            raise ValueError(
                f"give one source of {listing(SOURCES)}; this has {listing(given) or 'none'}"
            )
        if self.fits is not None and is_address(self.fits) and not self.sha256:
            raise ValueError("`fits` is an address, so `sha256` must pin its contents")
        if self.fits is not None and is_address(self.fits):
            self.fits, key = split_key(self.fits)
            self.view_only = key or self.view_only
        if self.has_paper_design:
            rules = self.exclusions.model_dump(exclude_unset=True)
            self.exclusions = Exclusions.model_validate(PAPER_EXCLUSIONS | rules)
        if self.simulate:
            if self.replication:
                raise ValueError("simulated people cannot be a replication")
            self._check_on_our_design("a simulated cohort", self.simulate.participants)
        elif self.collect:
            self._check_on_our_design("the experiment", list_count(self.collect.participants))
        elif "stimuli" in self.extras:
            raise ValueError("the `stimuli` extra needs a `simulate` or `collect` source")
        if "experiment" in self.extras and not self.collect:
            raise ValueError("the `experiment` extra needs a `collect` source")
        if self.models == []:  # which turns every fit off, in a drafted config too
            self.extras = [each for each in self.extras if each != "evidence"]
        for extra in self.extras:
            if extra in ("recovery", "evidence") and not self.to_fit:
                raise ValueError(f"the `{extra}` extra needs trials, and models to fit")
        if "impostors" in self.extras and not self.compared:
            raise ValueError("the `impostors` extra needs models to fit")
        if self.impostors.accuracy and not self.fits:
            raise ValueError("`impostors.accuracy` is for a `fits` source. Trials give their own")
        return self

    def _check_on_our_design(self, what: str, lists: int) -> None:
        known = {*table.PAPER_FACTORS, *(["gender"] if self.collect else [])}
        if other := (set(self.between or ()) - known) | (set(self.within) - {"block"}):
            raise ValueError(f"{what} has no factor {listing(sorted(other))}")
        if lists * self.design.trials() > limits.MOST_ROWS:
            raise ValueError(
                f"the trials of {what} would pass the limit of {limits.MOST_ROWS:,} rows"
            )

    def protocol(self, seed: int) -> Protocol:
        assert self.collect
        return Protocol(self.design.resolved(), seed, self.collect.timings)

    def ranges_by_key(self) -> dict[str, Ranges]:
        found = {"ranges": self.ranges}
        for key in ("simulate", "impostors", "recovery", "power"):
            if section := getattr(self, key):
                found[f"{key}.parameters"] = section.parameters
        return found

    @property
    def source(self) -> str:
        return next(name for name in SOURCES if getattr(self, name) is not None)

    @property
    def has_paper_design(self) -> bool:
        return bool(self.replication) or self.source not in ("trials", "fits")

    @property
    def to_fit(self) -> list[str]:
        """Those of them that the trials turn out not to suit are left out."""
        return [] if self.fits else self.compared

    @property
    def compared(self) -> list[str]:
        """The models that simulated people are fitted with."""
        if self.models is not None:
            return self.models
        return list(PAPER_MODELS if self.has_paper_design or self.fits else GENERAL_MODELS)

    def only_with_features(self, model: str) -> bool:
        """Whether a model that could do without features is fitted only where there are some."""
        return self.models is None and model == "exemplar"

    def known_size(self) -> int:
        """How many people it has, or 0 if only reading it will tell."""
        return self.simulate.participants if self.simulate else PAPER_PARTICIPANTS * bool(self.osf)

    def all_extras(self) -> list[str]:
        both = {"evidence", "recovery"} <= set(self.extras)
        return [*self.extras, *["evidence recovery"] * both]

    def tables(self) -> list[str]:
        """Those that it gives, apart from its extras."""
        if self.fits:
            return ["participants", *SELECTION]
        return [*BEHAVIOUR, *([*SELECTION, "predictions"] if self.to_fit else [])]

    def screening(self) -> Screening:
        return Screening(
            exclusions=self.exclusions,
            trim=self.rt_trim,
            block_size=self.block_size,
            written=self.exclusions.model_dump(exclude_unset=True),
            is_fixed=self.source != "trials",
            needs_responses=bool(self.models) or "recovery" in self.extras,
        )

    def analysing(self) -> Analysing:
        rules = self.exclusions
        tests_entropy = self.has_paper_design or rules.entropy_fraction > 0
        return Analysing(self.sum_of_squares, self.rt_trim, tests_entropy, rules.test_cell_sizes)


class Alignment(Study):
    datasets: dict[Name, Dataset] = Field({})
    """Data sets by name. Each gets a folder under `results/alignment/`."""
    custom_models: dict[Name, CustomModel] = Field({})
    """Your own models by name. Each is a file, or has the keys below."""

    def uses_torch(self) -> bool:
        """With `device: cuda` the evidence does, whatever the engine."""
        return True

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.check_entries(self.datasets)
        named, known = [*TAKEN, *self.custom_models], list(registry(self.custom_models))
        if len({name.lower() for name in named}) < len(named):
            raise ValueError(f"each of custom_models needs a new name; there is {listing(named)}")
        places = [
            it.collect.place(name).resolve() for name, it in self.datasets.items() if it.collect
        ]
        if any(a.is_relative_to(b) for a, b in permutations(places, 2)):
            raise ValueError("each data set that collects needs a `folder` of its own")
        for name, dataset in self.datasets.items():
            uses = {key: list(each) for key, each in dataset.ranges_by_key().items()}
            uses["power.models"] = dataset.power.models
            uses["impostors.rivals"] = dataset.impostors.rivals
            uses["models"] = dataset.to_fit
            uses["simulate.models"] = list(dataset.simulate.models) if dataset.simulate else []
            for key, models in uses.items():
                if unknown := [model for model in models if model not in known]:
                    raise ValueError(
                        f"datasets.{name}.{key} names {listing(unknown)}; "
                        f"the models are {listing(known, 50)}"
                    )
        return self

    def selected(self) -> dict[str, Dataset]:
        return {name: each for name, each in self.datasets.items() if self.runs(name)}
