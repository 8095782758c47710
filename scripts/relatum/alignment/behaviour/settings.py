"""The settings of the exclusions, and of which response times count."""

from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from relatum.alignment.data.reading import Labels
from relatum.core.schema import Section

STATUSES = ("age", "incomplete", "entropy", "kept", "listed", "accuracy", "rt")


def _check_order(low: float | None, high: float | None) -> None:
    if low is not None and high is not None and low >= high:
        raise ValueError(f"nothing is left between {low:g} and {high:g}")


class Exclusions(Section):
    participants: Labels = Field([])
    """Exclude these ids. Put those with a leading zero in quotes."""
    age_from: float | None = 90
    """Exclude people of this age and over. `null` excludes nobody for age."""
    completeness: float = Field(0.5, ge=0, le=1)
    """Exclude people who did less than this share of a block's usual trials."""
    accuracy_below: float | None = Field(None, gt=0, le=1)
    """Exclude people whose share correct over all choice trials is lower."""
    rt_below: float | None = Field(None, gt=0)
    """Exclude people whose median response time is shorter, in the unit of the file."""
    rt_above: float | None = Field(None, gt=0)
    """Or longer."""
    entropy_fraction: float = Field(0.1, ge=0, lt=1)
    """Exclude this share of people, those with the lowest response entropy. 0 turns it off."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_order(self.rt_below, self.rt_above)
        return self


class Trim(Section):
    below: float | None = Field(None, gt=0)
    """Leave out shorter times, in the unit of the file."""
    above: float | None = Field(None, gt=0)
    """And longer ones."""
    sd: float | None = Field(None, gt=0)
    """Then those that lie over so many SDs from a person's mean in that within cell."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_order(self.below, self.above)
        return self


@dataclass(frozen=True)
class Screening:
    exclusions: Exclusions
    trim: Trim
