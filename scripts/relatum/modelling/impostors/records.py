"""What the jobs of the impostor test are told, and what they store."""

from dataclasses import dataclass

from relatum.core.stored import Stored
from relatum.modelling.models.spec import ModelSpec, Ranges
from relatum.modelling.person import Listing, Person


@dataclass(frozen=True)
class Describing:
    """What the job that describes the real people is told."""

    seed: int
    participants: int | None  # impostors in each condition
    listing: Listing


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
    """The settings of one rival's people."""

    model: ModelSpec
    ranges: Ranges
    seed: int
    conditions: str  # a digest of them


CONDITIONS = Stored(list[Condition])
