"""The one definition of the config, and its check."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import Field, ValidationError, field_validator

from relatum.adaptation.config import Adaptation
from relatum.alignment.config import Alignment
from relatum.core.errors import InputError
from relatum.core.schema import Section


class Config(Section):
    seed: int = Field(0, ge=0)
    """Every random stream derives from this."""
    adaptation: Adaptation = Adaptation()
    """Study 1. Left out, it runs nothing."""
    alignment: Alignment = Alignment()
    """Study 2. Left out, it runs nothing."""

    @field_validator("adaptation", "alignment", mode="before")
    @classmethod
    def _empty_is_absent(cls, value: Any) -> Any:
        return {} if value is None else value


def load_config(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = dict.fromkeys(_explain(problem) for problem in error.errors())
        raise InputError("The config cannot be used.\n  " + "\n  ".join(problems)) from None


def _explain(problem: Mapping[str, Any]) -> str:
    parts = [part for part in problem["loc"] if part != "[key]"]
    key = ".".join(str(part) for part in parts if not isinstance(part, int))
    if problem["type"] == "extra_forbidden":
        close = get_close_matches(str(parts[-1]).lower(), _keys(), 1)
        hint = f" Did you mean `{close[0]}`?" if close and close[0] != parts[-1] else ""
        return f"{key}: there is no such key here.{hint}"
    if problem["type"] == "missing":
        return f"{key}: this key is required."
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}."
    if problem["type"] == "model_type":
        return f"{key}: expected keys and their values, not {problem['input']!r}."
    return f"{key}: {problem['msg']}, not {problem['input']!r}."


def _keys() -> set[str]:
    schema = Config.model_json_schema()
    return {key for part in [schema, *schema["$defs"].values()] for key in part["properties"]}
