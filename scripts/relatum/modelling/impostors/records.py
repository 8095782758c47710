"""What the jobs of the impostor test are told, and what they store."""

from dataclasses import dataclass

from relatum.alignment.experiment.design import Design
from relatum.core.stored import Stored
from relatum.modelling.models.spec import ModelSpec, Ranges
from relatum.modelling.person import Person


@dataclass(frozen=True)
class Describing:
    seed: int
    participants: int | None  # in each condition
    accuracy: dict[str, list[float]]  # by condition and block, for a source that has no trials
    design: Design | None  # likewise


@dataclass(frozen=True)
class Condition:
    """The people whom impostors must pass for."""

    name: str
    blocks: list[int]
    accuracy: list[float]  # by block
    mean_square: float | None  # of a person's accuracy, which holds how much people differ
    templates: list[Person]  # an impostor takes the trials of each


@dataclass(frozen=True)
class ImpostorSettings:
    model: ModelSpec
    ranges: Ranges
    seed: int
    conditions: str  # a digest of them


CONDITIONS = Stored(list[Condition])
