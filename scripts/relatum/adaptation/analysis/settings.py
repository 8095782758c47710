"""What the jobs that summarise an experiment are told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    names: list[str]
    threshold_over: str | None
