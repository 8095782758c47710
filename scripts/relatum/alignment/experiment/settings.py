"""What the jobs that draw an experiment are told."""

from dataclasses import dataclass

from relatum.alignment.experiment.design import Design


@dataclass(frozen=True)
class Layout:
    """A design, with the seed that places its houses."""

    design: Design
    seed: int


@dataclass(frozen=True)
class Lists(Layout):
    """A layout, with the number of trial lists to write."""

    participants: int
