"""A data set's keys: those of its models, on top of those that read it and analyse behaviour."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from relatum.behaviour.settings import BehaviourKeys, Screening
from relatum.core.errors import listing
from relatum.core.schema import NAME, Distinct, Name, Section, as_list, distinct
from relatum.data import limits
from relatum.data.locations import is_address, split_key
from relatum.data.reading import Label
from relatum.modelling.estimation.evidence_records import MOST_DRAWS
from relatum.modelling.models.registry import CustomModel


def _as_range(value: Any, as_pair: ValidatorFunctionWrapHandler) -> Any:
    if not isinstance(value, list | tuple):
        return as_pair([value, value])
    if len(value) == 3 and str(value[2]).lower() in ("log", "linear"):
        return (*as_pair(value[:2]), value[2].lower())
    if len(value) != 2:
        raise ValueError("a range is [low, high], [low, high, log] or [low, high, linear]")
    return as_pair(value)


class FromFile(str):
    """A model's name, where the config gave the path of its `file`."""

    file: str


def _model_name(given: str) -> str:
    name, path = given, PurePath(given)
    if path.suffix == ".py":
        name = FromFile(path.stem)
        name.file = given
    if not re.fullmatch(NAME, name) or len(name) > 80:
        raise ValueError(
            f"{given!r} is no model. Give a name, or the path of a .py file whose stem is its "
            "name. That becomes a folder's name, so use up to 80 letters, digits, _ and -"
        )
    return name


def _distinct_models(value: Any) -> Any:
    """Two keys with one stem would silently become one."""
    if isinstance(value, dict):
        distinct([_model_name(str(each)) for each in value])
    return value


SELECTION = ("fits", "best_models", "selection", "selection_tests", "edges", "verdicts")
VERDICTS = {  # of the extras
    **{name: f"{name}/verdicts.csv" for name in ("evidence", "impostors", "recovery", "power")},
    "evidence recovery": "recovery/evidence_verdicts.csv",
}
GENERAL_MODELS = ("random", "memory", "exemplar")
REWARD_MODELS = ("random", "win_stay", "delta", "delta_two_rates")
GENERAL_RIVALS = ("memory", "exemplar", "elimination")

Extra = Literal["evidence", "impostors", "recovery", "power"]
ModelName = Annotated[str, AfterValidator(_model_name)]
ByModel = BeforeValidator(_distinct_models)
Names = Annotated[list[ModelName], Distinct]
SomeNames = Annotated[Names, Field(min_length=1)]
Range = Annotated[tuple[float, float], WrapValidator(_as_range), PlainSerializer(list)]
Ranges = Annotated[dict[ModelName, dict[str, Range]], ByModel]
Shares = Annotated[dict[ModelName, Annotated[float, Field(gt=0)]], Field(min_length=1), ByModel]


class Drawing(Section):
    """The keys that say which parameters simulated people have."""

    parameters: Ranges = Field({})
    """Ranges to draw from, in the form of `ranges`. Default: attentive learners at moderate
    rates for the built-in models, and the declared ranges for your own."""
    by_level: dict[str, dict[Label, Ranges]] = Field({})
    """Other ranges for some levels of a between factor, which is what makes a between effect, as
    `factor: {level: {model: {parameter: [low, high]}}}`."""

    def levels_of(self, model: str) -> dict[str, dict[str, dict[str, Any]]]:
        """One model's part of `by_level`."""
        return {
            factor: {level: each.get(model, {}) for level, each in levels.items()}
            for factor, levels in self.by_level.items()
        }


class Simulate(Drawing):
    """A simulated cohort."""

    participants: int = Field(ge=1, le=limits.MOST_PARTICIPANTS)
    """How many people to simulate."""
    models: Shares | None = None
    """The generating models, with the chance that a person is of each. A list gives equal ones.
    Default: the data set's `models`, without `random`."""

    @field_validator("models", mode="before")
    @classmethod
    def _equal_shares(cls, value: Any) -> Any:
        if value is None or isinstance(value, dict):
            return value
        return dict.fromkeys(map(str, as_list(value)), 1)


class Recovery(Section):
    """Model and parameter recovery."""

    participants: int = Field(40, ge=2, le=2000)
    """Simulated people for each of the data set's models."""
    parameters: Ranges = Field({})
    """Ranges to draw from, in the form of `ranges`. Default: the ranges that are searched."""


class Evidence(Section):
    """The estimates of the marginal likelihood."""

    draws: int = Field(4096, ge=16, le=MOST_DRAWS)
    """Runs of each model for each person. Raise it where `evidence.csv` says so."""


class Impostors(Section):
    """The impostor test."""

    rivals: SomeNames | None = None
    """The models to simulate people from. Default: the data set's `models` without `random`, and
    `memory`, `exemplar` and `elimination`. One that the data do not suit is left out."""
    participants: int | None = Field(None, ge=2, le=2000)
    """People for each rival in each condition. Default: as many as were kept, up to 40."""
    parameters: Ranges = Field({})
    """Ranges to match within, in the form of `ranges`. Default: the ranges that are searched."""


class Power(Drawing):
    """The power analysis."""

    models: SomeNames | None = None
    """The generating models, each with its own curves. Default: as for `simulate`."""
    sample_sizes: Annotated[list[Annotated[int, Field(ge=8, le=5000)]], Distinct] = Field(
        [16, 32, 64, 128], min_length=1
    )
    """Total numbers of participants, spread evenly over the between cells."""
    replicates: int = Field(200, ge=2, le=10_000)
    """Simulated studies at each size."""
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
    simulate: Simulate | None = None
    """Beside `trials`: simulated people take that file's trial sequences, in place of its own."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    """The hash of the `fits` file. An address needs one."""
    view_only: str | None = None
    """The view-only key of a private OSF node. It stays out of commands, logs and reports."""
    models: Names | None = None
    """The models to fit, each by its name or by the path of its .py file, whose stem is then its
    name. `[]` fits none. Default: with rewards, `random`, `win_stay`, `delta` and
    `delta_two_rates`. Without, `random`, `memory` where the right answer is shown, and `exemplar`
    where there are features too. For a `fits` source, all that it holds."""
    evaluations: int = Field(150, ge=1, le=10_000)
    """TPE evaluations in a fit. A model with no noise is searched until settled instead."""
    fresh_evaluations: int = Field(20, ge=2, le=10_000)
    """Further evaluations of the best parameters, for refitting noise and predictive checks."""
    ranges: Ranges = Field({})
    """Search ranges, as `model: {parameter: [low, high]}`. One number fixes a parameter.
    `[low, high, log]` and `[low, high, linear]` take every value on that scale, and no grid."""
    effects: Annotated[dict[ModelName, dict[str, str]], ByModel] = Field({})
    """What a model's parameters depend on, as `model: {parameter: group + anxiety}`. A formula has
    names from `between`, `covariates` and `within`, with `*` for an interaction. It adds the
    `evidence` extra."""
    evidence: Evidence = Evidence()
    """How the model evidence is estimated."""
    impostors: Impostors = Impostors()
    """Whom the impostor test simulates."""
    recovery: Recovery = Recovery()
    """Whom the check of model and parameter recovery simulates."""
    power: Power = Power()
    """The studies that the power analysis simulates."""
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
        if self.effects and "evidence" not in self.extras:
            self.extras = [*self.extras, "evidence"]
        if self.models == []:  # which turns every fit off, in a drafted config too
            self.extras = [each for each in self.extras if each != "evidence"]
        for extra in self.extras:
            if extra in ("recovery", "evidence") and not self.to_fit:
                raise ValueError(f"the `{extra}` extra needs trials, and models to fit")
        if "impostors" in self.extras and not self.compared:
            raise ValueError("the `impostors` extra needs models to fit")
        self.check_simulation()
        return self

    def check_simulation(self) -> None:
        """Simulated people need trials to take."""
        asked = [*(["simulate"] if self.simulate else []), *{"impostors", "power"} & {*self.extras}]
        if asked and self.fits:
            raise ValueError(
                f"`{min(asked)}` needs `trials`, whose sequences simulated people take"
            )
        if self.simulate and not self.generators:
            raise ValueError("`simulate.models` must name the models to simulate people from")

    def ranges_by_key(self) -> dict[str, Ranges]:
        """All its ranges, by where they stand in the config."""
        found = {"ranges": self.ranges}
        for key in ("simulate", "impostors", "recovery", "power"):
            if section := getattr(self, key):
                found[f"{key}.parameters"] = section.parameters
                for factor, levels in getattr(section, "by_level", {}).items():
                    found |= {f"{key}.by_level.{factor}.{it}": levels[it] for it in levels}
        return found

    def models_by_key(self) -> dict[str, list[str]]:
        """Every model that it names or uses by default."""
        found = {"models": self.to_fit, "simulate.models": list(self.generators)}
        found |= {"power.models": self.power_models, "impostors.rivals": self.rivals}
        return found | {key: list(each) for key, each in self.ranges_by_key().items()}

    def model_files(self) -> list[tuple[str, str]]:
        """The name and the path of each model that it gives by its file."""
        named = (it for each in (self.compared, *self.models_by_key().values()) for it in each)
        return sorted({(str(it), it.file) for it in named if isinstance(it, FromFile)})

    @property
    def source(self) -> str:
        """The key that its people come from."""
        if self.simulate:
            return "simulate"
        return next(name for name in self.SOURCES if getattr(self, name) is not None)

    @property
    def _learners(self) -> list[str]:
        return [each for each in self.compared if each != "random"]

    @property
    def generators(self) -> dict[str, float]:
        """The models of a simulated cohort, with their shares."""
        return (self.simulate.models or dict.fromkeys(self._learners, 1)) if self.simulate else {}

    @property
    def power_models(self) -> list[str]:
        """The models that power is estimated for."""
        return self.power.models or self._learners

    @property
    def rivals(self) -> list[str]:
        """The models that impostors follow."""
        return self.impostors.rivals or list(dict.fromkeys([*self._learners, *GENERAL_RIVALS]))

    @property
    def to_fit(self) -> list[str]:
        """The models to fit. Those that the trials turn out not to suit are left out."""
        return [] if self.fits else self.compared

    @property
    def compared(self) -> list[str]:
        """The models that simulated people are fitted with."""
        return list(self.usual_models()) if self.models is None else self.models

    def usual_models(self) -> tuple[str, ...]:
        """The default of `models`, for data with rewards and without."""
        return tuple(dict.fromkeys((*GENERAL_MODELS, *REWARD_MODELS)))

    def only_if_rewarded(self, model: str) -> bool | None:
        """Whether a model is a default just for data with rewards, or just for those without.
        None if it is neither."""
        if self.models is not None or (model in REWARD_MODELS) == (model in GENERAL_MODELS):
            return None
        return model in REWARD_MODELS

    def only_with_features(self, model: str) -> bool:
        """Whether a model that could do without features is fitted only where there are some."""
        return self.models is None and model == "exemplar"

    def known_size(self) -> int:
        """How many people it has, or 0 if only reading it will tell."""
        return self.simulate.participants if self.simulate else 0

    def all_extras(self) -> list[str]:
        """Its extras, and the one that two of them give together."""
        both = {"evidence", "recovery"} <= set(self.extras)
        return [*self.extras, "evidence recovery"] if both else [*self.extras]

    def tables(self) -> list[str]:
        """The tables that it gives, apart from its extras."""
        if self.fits:
            return ["participants", *SELECTION]
        return [*super().tables(), *([*SELECTION, "predictions"] if self.to_fit else [])]

    def screening(self) -> Screening:
        """The settings of its exclusions."""
        needs_responses = bool(self.models) or "recovery" in self.extras
        checked = self.source == "collect"
        return replace(
            super().screening(), needs_responses=needs_responses, ids_are_checked=checked
        )


class Datasets(Section):
    """The keys at the top level that name data sets and models."""

    datasets: dict[Name, Dataset] = Field({})
    """Data sets of any learning task, by name. Each gets a folder under `results/datasets/`."""
    custom_models: dict[Name, CustomModel] = Field({})
    """Your own models by name. Each is a file, or has the keys below."""
