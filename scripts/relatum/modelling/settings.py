"""A data set's keys: those of its models, on top of those that read it and analyse behaviour."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from relatum.behaviour.settings import TABLES, BehaviourKeys, Screening
from relatum.core.errors import listing
from relatum.core.schema import Distinct, Name, Section, as_list
from relatum.data import limits
from relatum.data.locations import is_address, split_key
from relatum.modelling.estimation.evidence_records import MOST_DRAWS
from relatum.modelling.models.registry import RIVALS, CustomModel


def _as_range(value: Any, as_pair: ValidatorFunctionWrapHandler) -> Any:
    if not isinstance(value, list | tuple):
        return as_pair([value, value])
    if len(value) == 3 and str(value[2]).lower() in ("log", "linear"):
        return (*as_pair(value[:2]), value[2].lower())
    if len(value) != 2:
        raise ValueError("a range is [low, high], [low, high, log] or [low, high, linear]")
    return as_pair(value)


SELECTION = ("fits", "best_models", "selection", "selection_tests", "edges", "verdicts")
VERDICTS = {  # of the extras
    **{name: f"{name}/verdicts.csv" for name in ("evidence", "impostors", "recovery", "power")},
    "evidence recovery": "recovery/evidence_verdicts.csv",
}
GENERAL_MODELS = ("random", "memory", "exemplar")

Extra = Literal["evidence", "impostors", "recovery", "power"]
Names = Annotated[list[Name], Distinct]
Range = Annotated[tuple[float, float], WrapValidator(_as_range), PlainSerializer(list)]
Ranges = dict[Name, dict[str, Range]]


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


class Dataset(BehaviourKeys):
    """A study of any learning task. A paper's preset adds its own sources, keys and defaults."""

    SOURCES: ClassVar[tuple[str, ...]] = ("trials", "fits")

    trials: str | None = None
    """Source: a CSV, TSV, xlsx or JSON file of trials, or a folder or zip archive of such files."""
    fits: str | None = None
    """Source: a table of finished fits, by path or by address."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    """The hash of the `fits` file. An address needs one."""
    view_only: str | None = None
    """The view-only key of a private OSF node. It stays out of commands, logs and reports."""
    models: Names | None = None
    """The models to fit, built in or your own. `[]` fits none. Default: `random`, `memory`,
    and `exemplar` where there are features, or all that a `fits` source holds."""
    evaluations: int = Field(150, ge=1, le=10_000)
    """TPE evaluations in a fit. A model that never draws from `rng` is searched until settled."""
    fresh_evaluations: int = Field(20, ge=2, le=10_000)
    """Further evaluations of the best parameters, for the luck in a fit and predictive checks."""
    ranges: Ranges = Field({})
    """Search ranges, as `model: {parameter: [low, high]}`. One number fixes a parameter.
    `[low, high, log]` and `[low, high, linear]` take every value on that scale, and no grid."""
    evidence: Evidence = Evidence()
    """Settings of the `evidence` target."""
    impostors: Impostors = Impostors()
    """Settings of the `impostors` target."""
    recovery: Recovery = Recovery()
    """Settings of the `recovery` target."""
    power: Power = Power()
    """Settings of the `power` target."""
    extras: Annotated[list[Extra], Distinct] = Field([])
    """Targets to make, and to show in the report, as part of the default run: `evidence`,
    `impostors`, `recovery` or `power`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [name for name in self.SOURCES if getattr(self, name) is not None]
        if len(given) != 1:
            raise ValueError(
                f"give one source of {listing(self.SOURCES)}; this has {listing(given) or 'none'}"
            )
        if self.fits is not None and is_address(self.fits) and not self.sha256:
            raise ValueError("`fits` is an address, so `sha256` must pin its contents")
        if self.fits is not None and is_address(self.fits):
            self.fits, key = split_key(self.fits)
            self.view_only = key or self.view_only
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

    def ranges_by_key(self) -> dict[str, Ranges]:
        found = {"ranges": self.ranges}
        for key in ("simulate", "impostors", "recovery", "power"):
            if section := getattr(self, key, None):
                found[f"{key}.parameters"] = section.parameters
        return found

    def models_by_key(self) -> dict[str, list[str]]:
        """Every model that it names."""
        found = {key: list(each) for key, each in self.ranges_by_key().items()}
        found |= {"power.models": self.power.models, "impostors.rivals": self.impostors.rivals}
        return found | {"models": self.to_fit}

    @property
    def source(self) -> str:
        return next(name for name in self.SOURCES if getattr(self, name) is not None)

    @property
    def to_fit(self) -> list[str]:
        """Those of them that the trials turn out not to suit are left out."""
        return [] if self.fits else self.compared

    @property
    def compared(self) -> list[str]:
        """The models that simulated people are fitted with."""
        return list(self.usual_models()) if self.models is None else self.models

    def usual_models(self) -> tuple[str, ...]:
        return GENERAL_MODELS

    def only_with_features(self, model: str) -> bool:
        """Whether a model that could do without features is fitted only where there are some."""
        return self.models is None and model == "exemplar"

    def known_size(self) -> int:
        """How many people it has, or 0 if only reading it will tell."""
        return 0

    def all_extras(self) -> list[str]:
        both = {"evidence", "recovery"} <= set(self.extras)
        return [*self.extras, *["evidence recovery"] * both]

    def tables(self) -> list[str]:
        """Those that it gives, apart from its extras."""
        if self.fits:
            return ["participants", *SELECTION]
        return [*TABLES, *([*SELECTION, "predictions"] if self.to_fit else [])]

    def screening(self) -> Screening:
        needs_responses = bool(self.models) or "recovery" in self.extras
        return replace(super().screening(), needs_responses=needs_responses)


class Datasets(Section):
    datasets: dict[Name, Dataset] = Field({})
    """Data sets of any learning task, by name. Each gets a folder under `results/datasets/`."""
    custom_models: dict[Name, CustomModel] = Field({})
    """Your own models by name. Each is a file, or has the keys below."""
