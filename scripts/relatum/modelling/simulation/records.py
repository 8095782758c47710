"""What the jobs that simulate people are told, and what they store."""

from dataclasses import dataclass

from relatum.alignment.experiment.design import Design
from relatum.core.stored import Stored
from relatum.modelling.models.spec import ModelSpec, Ranges, Values


@dataclass(frozen=True)
class Cohort:
    model: ModelSpec
    ranges: Ranges
    seed: int
    design: Design
    participants: int
    shares: dict[str, float]  # of all the cohort's models


@dataclass(frozen=True)
class Recovering:
    model: ModelSpec
    ranges: Ranges
    seed: int
    count: int
    templates: str  # a digest of the people whose trials they take


@dataclass(frozen=True)
class Experiments:
    model: ModelSpec
    ranges: Ranges
    seed: int
    design: Design
    size: int


@dataclass(frozen=True)
class Replicates:
    experiments: Experiments
    first: int
    stop: int


@dataclass(frozen=True)
class Member:
    """One person of a cohort."""

    number: int
    choices: list[int]
    generalised: bool
    generator: str
    parameters: Values


@dataclass(frozen=True)
class Scores:
    """One experiment: each person's means and their generalisation, in list order."""

    accuracy: list[float]
    distance_error: list[float]
    generalised: list[bool]


MEMBERS, EXPERIMENTS = Stored(list[Member]), Stored(list[Scores])
