"""The one definition of the config, and its check."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from relatum.adaptation.config import Adaptation
from relatum.alignment.config import Alignment
from relatum.core.configs import checked
from relatum.core.schema import Seeded


class Config(Seeded):
    timeout_minutes: float = Field(10, gt=0)
    """A call of your own model, encoder or stimuli that takes longer is named and ended."""
    submission_hours: float = Field(12, ge=0.1)
    """The most time that one submission to a cluster may ask for."""
    adaptation: Adaptation = Adaptation()
    """Study 1. Left out, it runs nothing."""
    alignment: Alignment = Alignment()
    """Study 2. Left out, it runs nothing."""

    @field_validator("adaptation", "alignment", mode="before")
    @classmethod
    def _empty_is_absent(cls, value: Any) -> Any:
        return {} if value is None else value


def load_config(values: Mapping[str, Any]) -> Config:
    return checked(Config, values)
