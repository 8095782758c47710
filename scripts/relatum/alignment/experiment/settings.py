"""What the jobs that draw an experiment are told."""

from dataclasses import dataclass

from relatum.alignment.experiment.design import Design


@dataclass(frozen=True)
class Layout:
    design: Design
    seed: int


@dataclass(frozen=True)
class Lists(Layout):
    participants: int
