"""One experiment in the config."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from relatum.adaptation import cell
from relatum.adaptation.cell import Training
from relatum.adaptation.design import columns
from relatum.adaptation.design.amounts import name_in
from relatum.adaptation.design.own import PAPER, OwnStimuli, Pool
from relatum.adaptation.design.schedule import MOST_PAIRS, ScheduleEntry, parts_of, phases_at
from relatum.adaptation.stimuli.pairs import RANGES
from relatum.core.errors import listing
from relatum.core.schema import Distinct, Name, Section, Title, as_list, distinct, shorthand

MOST_NETWORKS = 500_000
MOST_RECORDS = 3_000_000
USUAL_CAP = 1000  # networks for a curve, where the experiment gives no `networks`
RESERVED = ("pairs", "learning_rate", "rate_ratio", "lambda", "r_squared", "batch_size", "steps")
# These are settings unless a schedule has a rule of that name.
SWEEPABLE = (*RESERVED, "optimiser", "momentum", "weight_decay", "input_gain", "encoder")
WORDS = ("optimiser", "encoder", "condition")

Allowance = Literal["unequal_updates", "rounded_rules", "unused_images", "unequal_image_sizes"]
Value = float | str
Labels = dict[str, Value]  # a cell's feature and grid values
Schedule = Annotated[list[ScheduleEntry], Field(min_length=1, max_length=100)]
FINITE = TypeAdapter(FiniteFloat)
Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Range(Section):
    """Evenly spaced values for the grid."""

    start: float
    """The first value."""
    stop: float
    """The last value."""
    count: int = Field(ge=2, le=1000)
    """How many evenly spaced values."""

    def values(self) -> list[float]:
        step = (self.stop - self.start) / (self.count - 1)
        return [round(self.start + i * step, 12) for i in range(self.count)]


class Search(Section):
    """When a search for thresholds stops."""

    precision: float = Field(gt=0)
    """A curve is done when its `ml_` interval is within ± this much of `threshold_over`."""
    most_networks: int | None = Field(None, ge=2)
    """The cap for one curve. Default: as many as its grid would train if you give `networks`, and
    otherwise 1,000."""

    _from_precision_alone = shorthand("precision")


class Experiment(Section):
    """A schedule of rules, and the grid of settings under which networks go through it."""

    title: Title = None
    """Its heading in the report. Default: its name."""
    features: Annotated[list[str], BeforeValidator(as_list), Distinct, Field(min_length=1)] = Field(
        ["size"]
    )
    """The predictive features: any of `size`, `color` and `number`, or those of your `stimuli`."""
    schedule: Schedule
    """The phases in order. Each is a rule, or has the keys of the next table."""
    conditions: dict[Name, Schedule] = Field({}, max_length=20)
    """Further phases by name. Each condition carries on from the networks that `schedule` left."""
    grid: dict[str, Annotated[list[Value], Field(min_length=1)]] = Field({})
    """Values to sweep, as a full product: names that the schedule uses, and any setting from
    `pairs` to `encoder` below. Each is a list, or `{start: ..., stop: ..., count: ...}`."""
    networks: int = Field(100, ge=1)
    """Networks for each feature and point of the grid."""
    threshold_over: str | None = None
    """The grid name along which thresholds are fitted. Default: the first that is a rule."""
    search: Search | None = None
    """Train in rounds, anywhere in the range of `threshold_over`, until each threshold is known."""
    pairs: int = Field(160, ge=1, le=MOST_PAIRS)
    """Training pairs in a phase."""
    learning_rate: float = Field(Training.learning_rate, gt=0)
    """The rate of θ."""
    rate_ratio: float = Field(Training.rate_ratio, ge=0)
    """The encoder's rate over that of θ."""
    ring_weight: float = Field(Training.ring_weight, ge=0, alias="lambda")
    """λ, the weight of the term that holds ΔZ and θ on a ring."""
    r_squared: float = Field(Training.r_squared, ge=0)
    """r², that ring's squared radius."""
    batch_size: int = Field(Training.batch_size, ge=1, le=128)
    """Fresh pairs in a batch."""
    steps: int = Field(Training.steps, ge=1, le=10_000)
    """Steps on each batch."""
    optimiser: Annotated[Literal["sgd", "momentum", "adam"], Lower] = "sgd"
    """`sgd`, `momentum` or `adam`, as torch defines them. It steps θ too."""
    momentum: float = Field(Training.momentum, ge=0, lt=1)
    """The share of its velocity that `optimiser: momentum` keeps at each step."""
    weight_decay: float = Field(Training.weight_decay, ge=0)
    """Adds this times each of the encoder's weights and biases to its gradient. θ has none."""
    input_gain: float = Field(Training.input_gain, gt=0)
    """γ, by which every pixel is multiplied."""
    encoder: Name = PAPER
    """`cnn` (the paper's), `mlp`, `resnet18` (pretrained, frozen) or one of `custom_encoders`."""
    stimuli: OwnStimuli | None = None
    """A folder of images, a Python file, or the keys below. Default: the paper's shapes."""
    pool: Pool = Pool()
    """The fixed pool of the paper's shapes that a frozen encoder sees."""
    test_pairs: int = Field(32, ge=1, le=128)
    """Pairs in each test set, and in the probe set."""
    course: bool = False
    """Measure after every batch. This gives `course.csv` and the learning times."""
    criterion: float = Field(0.8, ge=0, lt=1)
    """A rule counts as learnt when test accuracy exceeds this."""
    stop_at_criterion: bool = False
    """End each phase as soon as its rule is learnt. This implies `course`."""
    keep_weights: bool = False
    """Keep the weights at the end of each phase, and draw what changed inside."""
    allow: Annotated[list[Allowance], BeforeValidator(as_list)] = Field([])
    """What would otherwise be refused, and is then stated in the report: any of
    `unequal_updates`, `rounded_rules`, `unused_images` and `unequal_image_sizes`."""
    export_networks: int = Field(1, ge=1)
    """How many networks of each cell the target `pairs` exports."""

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
            expanded[name] = list(as_list(values))
        return expanded

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_features()
        self._check_names()
        self.grid = {name: self._checked_values(name) for name in self.grid}
        self._choose_threshold_over()
        self.course |= self.stop_at_criterion
        self._check_search()
        self._check_size()
        return self

    # Names

    def entries(self) -> list[ScheduleEntry]:
        return [*self.schedule, *itertools.chain(*self.conditions.values())]

    def rule_names(self) -> list[str]:
        rules = (rule for part in parts_of(self.entries()) for rule in part.rules())
        return list(dict.fromkeys(filter(None, map(name_in, rules))))

    def is_setting(self, name: str) -> bool:
        return name in RESERVED or (name in SWEEPABLE and name not in self.rule_names())

    @property
    def factors(self) -> dict[str, list[Value]]:
        """The grid's names, and `condition` if there are conditions."""
        return self.grid | ({"condition": list(self.conditions)} if self.conditions else {})

    @property
    def text_columns(self) -> list[str]:
        return ["feature", *(name for name, it in self.factors.items() if isinstance(it[0], str))]

    @property
    def number_columns(self) -> list[str]:
        return [name for name in self.factors if name not in self.text_columns]

    def values_of(self, setting: str) -> list[Any]:
        swept = setting in self.grid and self.is_setting(setting)
        return self.grid[setting] if swept else [getattr(self, _field_name(setting))]

    def all_features(self) -> list[str]:
        own = (part.feature for part in parts_of(self.entries()) if part.feature)
        return list(dict.fromkeys([*self.features, *own]))

    # Cells

    @property
    def cell_count(self) -> int:
        return len(self.features) * math.prod(map(len, self.factors.values()))

    @property
    def networks_in_a_cell(self) -> int:
        """For a search, at most and on average."""
        if not (self.search and self.search.most_networks):
            return self.networks
        return math.ceil(self.search.most_networks / len(self.grid[str(self.threshold_over)]))

    def points(self) -> Iterator[Labels]:
        factors = self.factors
        for feature, *values in itertools.product(self.features, *factors.values()):
            yield {"feature": feature, **dict(zip(factors, values, strict=True))}

    def settings_at(self, labels: Labels) -> dict[str, Any]:
        return {
            name: labels[name]
            if name in labels and self.is_setting(name)
            else getattr(self, _field_name(name))
            for name in SWEEPABLE
        }

    def phases(
        self, labels: Labels, settings: dict[str, Any]
    ) -> tuple[tuple[cell.Phase, ...], int]:
        """Also how many of them all conditions share."""
        own = self.conditions[str(labels["condition"])] if self.conditions else []
        shared = sum(len(it.parts()) * it.times(settings | labels) for it in self.schedule)
        return phases_at([*self.schedule, *own], settings | labels), shared if own else 0

    def paradigm(self) -> str:
        """Which of the paper's schedules this is, if any."""
        rules = [it.rule if it.repeat is None else None for it in self.entries()]
        names = [name_in(rule) for rule in rules]
        if self.conditions or None in names or (rules[0], rules[-1]) != (names[0], f"-{names[-1]}"):
            return "other"
        if len(rules) == 2:
            return "reversal" if names[0] == names[1] else "two_rules"
        return "intermediate" if len(rules) == 3 and names[0] == names[2] != names[1] else "other"

    # Checks

    def _check_features(self) -> None:
        if self.stimuli and self.stimuli.file and "features" not in self.model_fields_set:
            self.features = [Path(self.stimuli.file).stem]
        if not self.stimuli and (unknown := set(self.all_features()) - set(RANGES)):
            raise ValueError(
                f"the features of the paper's shapes are {listing(RANGES)}, and not "
                f"{listing(sorted(unknown))}"
            )

    def _check_names(self) -> None:
        entries, rules = self.entries(), self.rule_names()
        used = [name for part in parts_of(entries) for name in part.names()]
        used += filter(None, (name_in(entry.repeat) for entry in entries))
        for name in used:
            if name in rules and (name not in self.grid or name in RESERVED):
                raise ValueError(f"the schedule names `{name}`, which is no rule of the grid")
            if name not in (*self.grid, *SWEEPABLE) or (name in WORDS and self.is_setting(name)):
                raise ValueError(f"the schedule names `{name}`, which is no number of the grid")
        for name in (each for each in self.grid if not self.is_setting(each)):
            if name not in used:
                raise ValueError(
                    f"the grid name `{name}` is not in the schedule, nor one of "
                    + ", ".join(SWEEPABLE)
                )
            taken = columns.taken(bool(self.conditions), self.keep_weights)
            if name in taken or not name.isidentifier():
                raise ValueError(f"`{name}` cannot name a result column; call it something else")
        own_lengths = all(part.pairs is not None for part in parts_of(entries))
        if "pairs" in self.grid and "pairs" not in used and own_lengths:
            raise ValueError("the grid sweeps `pairs`, but every phase has a length of its own")
        is_given = self.values_of("momentum") != [Training.momentum]
        if is_given and "momentum" not in self.values_of("optimiser"):
            raise ValueError("`momentum` does nothing without `optimiser: momentum`")

    def _checked_values(self, name: str) -> list[Value]:
        kind: Any = float
        if self.is_setting(name):
            field = Experiment.model_fields[_field_name(name)]
            kind = Annotated[field.annotation, Field(), *field.metadata]
        allowed, is_word = TypeAdapter(kind), name in WORDS and self.is_setting(name)
        values: list[Value] = []
        for value in self.grid[name]:
            try:
                if is_word:
                    text = value if isinstance(value, str) else f"{value:g}"
                    values.append(allowed.validate_python(text))
                else:
                    number = FINITE.validate_python(value)
                    values.append(float(allowed.validate_python(number)))
            except ValidationError as error:
                raise ValueError(f"grid.{name} has {value}: {error.errors()[0]['msg']}") from None
        try:
            return distinct(values)
        except ValueError as error:
            raise ValueError(f"grid.{name} {error}") from None

    def _choose_threshold_over(self) -> None:
        numbers = self.number_columns
        if self.threshold_over is None:
            varied = [name for name in [*self.rule_names(), *numbers] if len(self.grid[name]) > 1]
            self.threshold_over = next(iter([*varied, *numbers]), None)
        elif self.threshold_over not in numbers:
            is_word = self.threshold_over in self.factors
            fault = "which is no number" if is_word else "which the grid lacks"
            raise ValueError(f"threshold_over is `{self.threshold_over}`, {fault}")

    def _check_search(self) -> None:
        if not self.search:
            return
        if (values := len(self.grid.get(self.threshold_over or "", []))) < 2:
            raise ValueError("`search` needs a grid name with two or more values, for its range")
        if len(self.entries()) == 1 and not (self.schedule[0].phases or self.schedule[0].repeat):
            raise ValueError("`search` looks for a threshold, so its schedule needs a reversal")
        if self.search.most_networks is None:
            given = "networks" in self.model_fields_set
            self.search.most_networks = self.networks * values if given else USUAL_CAP

    def _check_size(self) -> None:
        """This also resolves every schedule, and so checks its numbers."""
        networks = self.networks_in_a_cell
        total = networks * self.cell_count
        records = 0.0
        for labels in self.points() if total <= MOST_NETWORKS else ():
            settings = self.settings_at(labels)
            phases, _ = self.phases(labels, settings)
            batches = sum(phase.pairs for phase in phases) / settings["batch_size"]
            records += networks * (len(phases) + (batches if self.course else 0))
            if records > MOST_RECORDS:
                break
        if total > MOST_NETWORKS or records > MOST_RECORDS:
            many = f" with over {MOST_RECORDS:,} measurements" if records > MOST_RECORDS else ""
            raise ValueError(
                f"this is {total:,} networks{many}; one experiment may have {MOST_NETWORKS:,} "
                f"networks and {MOST_RECORDS:,} measurements"
            )


def _field_name(setting: str) -> str:
    return "ring_weight" if setting == "lambda" else setting
