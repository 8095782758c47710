"""The `adaptation` section of the config."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from relatum.adaptation.cell import Training
from relatum.core.schema import Distinct, Name, Section, Study

MOST_NETWORKS = 500_000
MOST_RECORDS = 3_000_000
SWEEPABLE = ("pairs", "learning_rate", "rate_ratio", "lambda", "r_squared", "batch_size", "steps")
EXTRAS = ("example_pairs", "simplified_model")
COLUMNS = frozenset(
    "feature network phase rule step theta delta_z delta_z_current accuracy diverged pathway "  # noqa: SIM905
    "pairs_seen pairs_trained threshold slope status reason mean sd n ci_low ci_high".split()
)

Feature = Literal["size", "color", "number"]
Features = Annotated[list[Feature], Distinct, Field(min_length=1)]


def rule_name(rule: float | str) -> str | None:
    return rule.removeprefix("-") if isinstance(rule, str) else None


class Phase(Section):
    rule: float | str
    """A number from -1 to 1, a grid name, or a grid name with a minus sign."""
    pairs: int | None = Field(None, ge=1, le=100_000)
    """Training pairs in this phase. Default: the experiment's `pairs`."""

    @model_validator(mode="before")
    @classmethod
    def _from_rule_alone(cls, value: Any) -> Any:
        return value if isinstance(value, dict | Phase) else {"rule": value}

    @field_validator("rule", mode="before")
    @classmethod
    def _number_or_name(cls, value: Any) -> Any:
        text = str(value).replace("−", "-").replace(" ", "")
        try:
            rule = float(text)
        except ValueError:
            return text
        if not -1 <= rule <= 1:
            raise ValueError(f"a rule lies between -1 and 1, and {value} does not")
        return rule


class Range(Section):
    start: float
    """The first value."""
    stop: float
    """The last value."""
    count: int = Field(ge=2, le=1000)
    """How many evenly spaced values."""

    def values(self) -> list[float]:
        step = (self.stop - self.start) / (self.count - 1)
        return [round(self.start + i * step, 12) for i in range(self.count)]


class Experiment(Section):
    features: Features = Field(["size"])
    """The predictive features: any of `size`, `color` and `number`."""
    schedule: list[Phase] = Field(min_length=1, max_length=100)
    """The phases in order. Each is a rule, or `{rule: ..., pairs: ...}`."""
    grid: dict[str, Annotated[list[float], Distinct, Field(min_length=1)]] = Field({})
    """Values to sweep, as a full product: rules that the schedule names, and any setting from
    `pairs` to `steps` below. Each is a list, or `{start: ..., stop: ..., count: ...}`."""
    networks: int = Field(100, ge=1)
    """Networks for each feature and point of the grid."""
    threshold_over: str | None = None
    """The grid name along which thresholds are fitted. Default: the first that is a rule."""
    pairs: int = Field(160, ge=1, le=100_000)
    """Training pairs in a phase."""
    learning_rate: float = Field(Training.learning_rate, gt=0)
    """The SGD rate of θ."""
    rate_ratio: float = Field(Training.rate_ratio, ge=0)
    """The encoder's rate over that of θ."""
    ring_weight: float = Field(Training.ring_weight, ge=0, alias="lambda")
    """λ, the weight of the term that holds ΔZ and θ on a ring."""
    r_squared: float = Field(Training.r_squared, ge=0)
    """r², that ring's squared radius."""
    batch_size: int = Field(Training.batch_size, ge=1, le=128)
    """Fresh pairs in a batch."""
    steps: int = Field(Training.steps, ge=1, le=10_000)
    """SGD steps on each batch."""
    test_pairs: int = Field(32, ge=1, le=128)
    """Pairs in each test set, and in the probe set."""
    course: bool = False
    """Measure after every batch. This gives `course.csv` and the learning times."""
    criterion: float = Field(0.8, ge=0, lt=1)
    """A rule counts as learnt when test accuracy first exceeds this."""
    stop_at_criterion: bool = False
    """End each phase as soon as its rule is learnt. This implies `course`."""

    @field_validator("grid", mode="before")
    @classmethod
    def _expand_ranges(cls, grid: Any) -> Any:
        if not isinstance(grid, dict):
            return grid
        expanded = {}
        for name, values in grid.items():
            if isinstance(values, dict):
                try:
                    values = Range.model_validate(values).values()
                except ValidationError:
                    raise ValueError(
                        f"`{name}` is a list, or has start, stop and a count from 2 to 1000"
                    ) from None
            expanded[name] = values if isinstance(values, list) else [values]
        return expanded

    @model_validator(mode="after")
    def _check(self) -> Self:
        rules = [name for phase in self.schedule if (name := rule_name(phase.rule)) is not None]
        for name in rules:
            if name not in self.grid or name in SWEEPABLE:
                raise ValueError(f"the schedule names `{name}`, which is no rule of the grid")
        for name, values in self.grid.items():
            if name in SWEEPABLE:
                self._check_setting(name, values)
            elif name not in rules:
                raise ValueError(
                    f"the grid name `{name}` is not in the schedule, nor one of "
                    + ", ".join(SWEEPABLE)
                )
            elif name in COLUMNS or not name.isidentifier():
                raise ValueError(f"`{name}` cannot name a result column; call it something else")
            elif outside := [value for value in values if abs(value) > 1]:
                raise ValueError(f"grid.{name} has {outside[0]}, but a rule lies between -1 and 1")
        if "pairs" in self.grid and all(phase.pairs for phase in self.schedule):
            raise ValueError("the grid sweeps `pairs`, but every phase has a length of its own")
        if self.threshold_over is None:
            varied = [name for name in [*rules, *self.grid] if len(self.grid[name]) > 1]
            self.threshold_over = next(iter([*varied, *self.grid]), None)
        elif self.threshold_over not in self.grid:
            raise ValueError(f"threshold_over is `{self.threshold_over}`, which the grid lacks")
        self.course |= self.stop_at_criterion
        self._check_size()
        return self

    def paradigm(self) -> str:
        """Which of the paper's schedules this is, if any."""
        rules = [phase.rule for phase in self.schedule]
        names = [rule_name(rule) for rule in rules]
        if None in names or rules[0] != names[0] or rules[-1] != f"-{names[-1]}":
            return "other"
        if len(rules) == 2:
            return "reversal" if names[0] == names[1] else "two_rules"
        return "intermediate" if len(rules) == 3 and names[0] == names[2] != names[1] else "other"

    def _check_setting(self, name: str, values: list[float]) -> None:
        field = Experiment.model_fields["ring_weight" if name == "lambda" else name]
        kind: Any = Annotated[field.annotation, *field.metadata]
        allowed = TypeAdapter(kind)
        for value in values:
            try:
                allowed.validate_python(value)
            except ValidationError as error:
                raise ValueError(f"grid.{name} has {value}: {error.errors()[0]['msg']}") from None

    def _check_size(self) -> None:
        total = self.networks * len(self.features) * math.prod(map(len, self.grid.values()))
        longest = max(self.grid.get("pairs", [self.pairs]))
        batch = min(self.grid.get("batch_size", [self.batch_size]))
        moments = sum(1 + self.course * (phase.pairs or longest) / batch for phase in self.schedule)
        if total > MOST_NETWORKS or total * moments > MOST_RECORDS:
            raise ValueError(
                f"this is {total:,} networks and {total * moments:,.0f} measurements; one "
                f"experiment may have {MOST_NETWORKS:,} and {MOST_RECORDS:,}"
            )


class SimplifiedModel(Section):
    ring_weight: float = Field(0.1, ge=0, le=100, alias="lambda")
    """λ in Figure 7 and the phase diagram."""
    two_rule_ring_weight: float = Field(0.5, ge=0, le=100, alias="two_rule_lambda")
    """λ in Figure 8."""
    rate_ratio: float = Field(1.0, gt=0, le=100)
    """The rate of the weight over that of θ."""
    grid_points: int = Field(27, ge=2, le=100)
    """Values along each side of the phase diagram, from 0.1 to 3."""


class Adaptation(Study):
    experiments: dict[Name, Experiment] = Field({})
    """Experiments by name. Each gets a folder under `results/adaptation/`."""
    example_pairs: bool = False
    """Draw Figure 1. In `run` its name is `example_pairs`."""
    simplified_model: SimplifiedModel | None = None
    """`{}` solves the one-weight model and draws Figures 7 and 8 and the phase diagram. In `run`
    its name is `simplified_model`."""
    shard_size: int = Field(10, ge=1, le=500)
    """Networks in one training job. With the compiled engine no result depends on it."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if taken := set(self.experiments) & set(EXTRAS):
            raise ValueError(
                f"the name `{taken.pop()}` is taken; call the experiment something else"
            )
        self.check_entries([*self.experiments, *(name for name in EXTRAS if getattr(self, name))])
        return self

    def selected(self) -> dict[str, Experiment]:
        return {name: each for name, each in self.experiments.items() if self.runs(name)}

    def extras(self) -> list[str]:
        return [name for name in EXTRAS if getattr(self, name) and self.runs(name)]
