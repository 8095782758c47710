"""The settings of the exclusions."""

from pydantic import Field

from relatum.core.schema import Section


class Exclusions(Section):
    age_from: float | None = 90
    """Exclude people of this age and over. `null` excludes nobody for age."""
    entropy_fraction: float = Field(0.1, ge=0, lt=1)
    """Exclude this share of people, those with the lowest response entropy. 0 turns it off."""
