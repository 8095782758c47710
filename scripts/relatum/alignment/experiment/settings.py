"""What the jobs on the paper's design are told."""

from dataclasses import dataclass

from relatum.alignment.experiment.design import Design
from relatum.data.reading import Reading

TESTS = {  # whose power is estimated
    "alignment_accuracy": "alignment effect on accuracy",
    "alignment_distance_error": "alignment effect on distance error",
    "generalisation_aligned": "generalisation when aligned",
}


@dataclass(frozen=True)
class Layout:
    """A design, with the seed that places its houses."""

    design: Design
    seed: int


@dataclass(frozen=True)
class Lists(Layout):
    """A layout, with the number of trial lists to write."""

    participants: int


@dataclass(frozen=True)
class Assembly(Layout):
    """What the job that joins a cohort is told."""

    reading: Reading


@dataclass(frozen=True)
class Reported(Layout):
    """What is known of the people behind a table of fits."""

    participants: int | None  # impostors in each condition
    accuracy: dict[str, list[float]]  # by condition and block
