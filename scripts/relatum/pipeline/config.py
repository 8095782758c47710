"""The one definition of the config, its check, and its copy for the report."""

from collections.abc import Mapping
from typing import Any, get_args

import yaml
from pydantic import BaseModel, Field, field_validator

from relatum.adaptation.config import Adaptation
from relatum.alignment.config import Alignment
from relatum.data.reading import Joined
from relatum.core.configs import checked
from relatum.core.schema import HIDDEN
from relatum.core.schema import Seeded

# Keys whose text names a model, a factor, a column or the user's code. Any other text may be a
# secret, an id, a personal value or a file that is named after someone, so a new key starts hidden.
PUBLIC_TEXT = (
    *("run", "title", "columns", "between", "within", "sha256", "models", "rivals", "ranges"),
    *("parameters", "features", "schedule", "conditions", "grid", "threshold_over", "encoder"),
    *("backbone", "conda", "file"),
)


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


def shown_config(values: Mapping[str, Any], config: Config) -> str:
    """The `values` that gave this config as YAML, without what may be secret or personal."""
    shown = _shown(values, config)
    return yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _shown(given: Any, section: BaseModel) -> Any:
    if isinstance(section, Joined):
        return HIDDEN
    if not isinstance(given, Mapping):  # short for the file of a model or an encoder
        return given
    names = {field.alias or name: name for name, field in type(section).model_fields.items()}
    return {key: _shown_value(each, section, names[key]) for key, each in given.items()}


def _shown_value(given: Any, section: BaseModel, name: str) -> Any:
    value, kind = getattr(section, name), type(section).model_fields[name].annotation
    if isinstance(value, BaseModel):
        return _shown(given, value)
    if not given or name in PUBLIC_TEXT or not _takes_text(kind):
        return given
    if isinstance(value, dict) and all(isinstance(each, BaseModel) for each in value.values()):
        return {
            key: _shown(given[key], each) for key, each in zip(given, value.values(), strict=True)
        }
    if kind == dict[str, Any]:  # arguments for the user's code
        return {key: it if isinstance(it, int | float) else HIDDEN for key, it in given.items()}
    return HIDDEN


def _takes_text(kind: Any) -> bool:
    return kind in (str, Any) or any(map(_takes_text, get_args(kind)))
