"""The `alignment` section of the config: data sets with the paper's task and defaults."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from relatum.alignment.browser.protocol import MonsterCollect, MonsterProtocol
from relatum.alignment.experiment import design as experiment
from relatum.alignment.experiment.design import Point
from relatum.alignment.networks.registry import PAPER_MODELS, RIVALS
from relatum.behaviour.settings import Analysing, Exclusions, Screening
from relatum.collect.source import Collecting
from relatum.core.errors import listing
from relatum.core.schema import Distinct, Name, Section, Study
from relatum.data import limits
from relatum.data.reading import Synonyms
from relatum.modelling.models.registry import CustomModel
from relatum.modelling.settings import Dataset, Extra, Impostors, Names, Simulate

PaperExtra = Literal["stimuli", "experiment", Extra]
FACTORS = {  # with the spellings of their levels
    "alignment": {"aligned": "aligned", "misaligned": "misaligned"},
    "rotation": dict.fromkeys(("rotated", "true", "yes", "1", "1.0"), "rotated")
    | dict.fromkeys(("unrotated", "false", "no", "0", "0.0"), "unrotated"),
}
PAPER_PARTICIPANTS = 493
PAPER_EXCLUSIONS = {"age_from": 90.0, "entropy_fraction": 0.1, "test_cell_sizes": True}
GENERATORS = {"memory": 0.65, "aligner": 0.25, "regression": 0.1}


class Design(Section):
    """The paper's experiment, or a variant of it."""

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
        """The design as the jobs take it."""
        return experiment.Design(**dict(self))

    def trials(self) -> int:
        """How many trials a person has."""
        return self.items * self.blocks * (self.observation_rounds + 1) + 1


class PaperImpostors(Impostors):
    """The impostor test, which on the paper's design can also be made of finished fits."""

    accuracy: dict[str, list[Annotated[float, Field(ge=0, le=1)]]] = Field({})
    """For a `fits` source, people's accuracy by condition and block. Default: the paper's, for a
    `replication`."""


class AlignmentDataset(Dataset, Collecting):
    """A data set with the paper's sources, design and defaults."""

    PRESET_FACTORS: ClassVar[Synonyms] = FACTORS
    SOURCES: ClassVar[tuple[str, ...]] = (
        "trials",
        "raw_logs",
        "osf",
        "fits",
        "simulate",
        "collect",
    )

    raw_logs: str | None = None
    """Source: a folder with the authors' three raw files."""
    osf: str | None = Field(None, pattern=r"^[A-Za-z0-9]+$")
    """Source: the OSF project or registration that holds those three files. The paper cites
    `95md4`, while its authors' README gives `v8adf` with a view-only key."""
    simulate: Simulate | None = None
    """Source: a simulated cohort on the trials of `design`. Its `models` default to
    `{memory: 0.65, aligner: 0.25, regression: 0.1}`."""
    collect: MonsterCollect | None = None
    """Source: people who take the experiment in a browser."""
    osf_api: str = Field("https://api.osf.io/v2", pattern=r"^https?://")
    """The OSF service to ask."""
    replication: bool | None = None
    """These people did the paper's experiment, so judge its claims on them. Default: true for
    the paper's OSF node and its published fits. With it, or with a `raw_logs`, `osf`, `simulate` or
    `collect` source, a data set has *the paper's design*, and its exclusions and models."""
    sum_of_squares: int = Field(2, ge=2, le=3)
    """The ANOVA's type of sums of squares, 2 or 3."""
    models: Names | None = None
    """The models to fit, built in or your own. `[]` fits none. Default: `random`, `memory`,
    and `exemplar` where there are features. For the paper's design it is `classifier`,
    `regression`, `aligner` and `random`, and for a `fits` source all that it holds."""
    variant: Literal["paper", "authors_code"] = "paper"
    """Follow the paper's text or the authors' program, where they differ."""
    design: Design = Design()
    """The experiment that `simulate`, `collect`, `stimuli` and `power` use. Here
    `power.models` defaults to `regression`."""
    impostors: PaperImpostors = PaperImpostors()
    """Settings of the `impostors` target. Here the rivals default to `memory`, `exemplar`,
    `elimination` and `replay`."""
    extras: Annotated[list[PaperExtra], Distinct] = Field([])  # type: ignore[assignment]
    """Targets to make, and to show in the report, as part of the default run: `stimuli`,
    `experiment`, `evidence`, `impostors`, `recovery` or `power`."""

    @model_validator(mode="after")
    def _check_design(self) -> Self:
        if self.has_paper_design:
            rules = self.exclusions.model_dump(exclude_unset=True)
            self.exclusions = Exclusions.model_validate(PAPER_EXCLUSIONS | rules)
        if self.simulate:
            if self.replication:
                raise ValueError("simulated people cannot be a replication")
            self._check_on_our_design("a simulated cohort", self.simulate.participants)
        elif self.collect:
            lists = self.protocol(0).list_count(self.collect.participants)
            self._check_on_our_design("the experiment", lists)
        elif "stimuli" in self.extras:
            raise ValueError("the `stimuli` extra needs a `simulate` or `collect` source")
        if "experiment" in self.extras and not self.collect:
            raise ValueError("the `experiment` extra needs a `collect` source")
        return self

    def check_simulation(self) -> None:
        """Here simulated people take the trials of `design`."""
        if self.impostors.accuracy and not self.fits:
            raise ValueError("`impostors.accuracy` is for a `fits` source. Trials give their own")
        if self.power.by_level or (self.simulate and self.simulate.by_level):
            raise ValueError("`by_level` is for a data set at the top level, under `datasets`")

    def _check_on_our_design(self, what: str, lists: int) -> None:
        known = {*FACTORS, *(["gender"] if self.collect else [])}
        if other := (set(self.between or ()) - known) | (set(self.within) - {"block"}):
            raise ValueError(f"{what} has no factor {listing(sorted(other))}")
        if lists * self.design.trials() > limits.MOST_ROWS:
            raise ValueError(
                f"the trials of {what} would pass the limit of {limits.MOST_ROWS:,} rows"
            )

    def protocol(self, seed: int) -> MonsterProtocol:
        """What people who take the experiment in a browser are given."""
        assert self.collect
        return MonsterProtocol(self.design.resolved(), seed, self.collect.timings)

    @property
    def has_paper_design(self) -> bool:
        return bool(self.replication) or self.source not in ("trials", "fits")

    def usual_models(self) -> tuple[str, ...]:
        return PAPER_MODELS if self.has_paper_design or self.fits else super().usual_models()

    @property
    def generators(self) -> dict[str, float]:
        return (self.simulate.models or GENERATORS) if self.simulate else {}

    @property
    def power_models(self) -> list[str]:
        return self.power.models or ["regression"]

    @property
    def rivals(self) -> list[str]:
        return self.impostors.rivals or list(RIVALS)

    def known_size(self) -> int:
        return PAPER_PARTICIPANTS if self.osf else super().known_size()

    def screening(self) -> Screening:
        return replace(super().screening(), is_fixed=self.source != "trials", with_entropy=True)

    def analysing(self) -> Analysing:
        usual = super().analysing()
        tests_entropy = usual.tests_entropy or self.has_paper_design
        return replace(
            usual, tests_entropy=tests_entropy, generalisation_by=("aligned", "rotation")
        )


class Alignment(Study):
    """The paper's section of the config."""

    datasets: dict[Name, AlignmentDataset] = Field({})
    """Data sets with this paper's keys and defaults, by name. Each gets a folder under
    `results/alignment/`."""
    custom_models: dict[Name, CustomModel] = Field({})
    """Your own models by name. Each is a file, or has the keys below."""

    def uses_torch(self) -> bool:
        """With `device: cuda` the evidence does, whatever the engine."""
        return True

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.check_entries(self.datasets)
        return self

    def selected(self) -> dict[str, AlignmentDataset]:
        """The data sets that are to run."""
        return {name: each for name, each in self.datasets.items() if self.runs(name)}
