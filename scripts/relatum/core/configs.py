"""Read a config, and say what is wrong with it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
import yte
from pydantic import BaseModel, ValidationError

from relatum.core.errors import InputError

M = TypeVar("M", bound=BaseModel)
SECRET_KEYS = ("view_only", "completion_", "datapipe")  # no message repeats their values


def read_config(path: Path) -> dict[str, object]:
    """As Snakemake does: JSON, or else YAML through its template engine."""
    if not path.exists():
        raise InputError(f"there is no {path} here. Run `relatum init`, or give --configfile.")
    try:
        with path.open(encoding="utf-8") as file:
            try:
                values = json.load(file)
            except ValueError:
                file.seek(0)
                values = yte.process_yaml(file, require_use_yte=True)
    except (yaml.YAMLError, yte.exceptions.YteError, ValueError, RecursionError) as error:
        advice = "Keys of one level need the same indentation, in spaces."
        raise InputError(f"{path} is not valid YAML in UTF-8. {advice}\n{error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must have keys at its top level, such as `datasets:`.")
    return values


def checked(kind: type[M], values: Mapping[str, Any]) -> M:
    """The values as this section, or an error that explains each fault."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise unusable([_explain(kind, problem) for problem in error.errors()]) from None


def unusable(faults: Sequence[str]) -> InputError:
    """The refusal of a config with these faults."""
    return InputError("The config cannot be used.\n  " + "\n  ".join(dict.fromkeys(faults)))


def sections(kind: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The sections that a type holds, with their keys from the top. NAME stands for any name."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        yield path, kind
        for name, field in kind.model_fields.items():
            yield from sections(field.annotation, (*path, field.alias or name))
    for argument in get_args(kind):
        yield from sections(argument, (*path, "NAME") if get_origin(kind) is dict else path)


def _explain(kind: type[BaseModel], problem: Mapping[str, Any]) -> str:
    parts = [str(part) for part in problem["loc"] if part != "[key]" and not isinstance(part, int)]
    key = ".".join(parts)
    if problem["type"] == "extra_forbidden":
        return f"{key}: there is no such key here.{_hint(kind, parts)}"
    if problem["type"] == "missing":
        return f"{key}: this key is required."
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}.".removeprefix(": ")
    given = "" if _may_be_secret(parts, problem["input"]) else f", not {problem['input']!r}"
    if problem["type"] == "model_type":
        return f"{key}: expected keys and their values{given}."
    return f"{key}: {problem['msg']}{given}."


def _may_be_secret(keys: list[str], value: object) -> bool:
    return any(each in f"{keys} {value}" for each in (*SECRET_KEYS, "://"))


def _hint(kind: type[BaseModel], parts: list[str]) -> str:
    """The key's own place within the same study, or else a like key of this section."""
    *place, typed = parts
    here, elsewhere = [], []
    for path, section in sections(kind):
        keys = [field.alias or name for name, field in section.model_fields.items()]
        if len(path) == len(place) and all(
            a in ("NAME", b) for a, b in zip(path, place, strict=True)
        ):
            here += keys
        elif typed in keys and (not place or path[:1] in ((), (place[0],))):
            elsewhere.append(f"under `{'.'.join(path)}`" if path else "at the top level")
    if elsewhere:
        return f" It belongs {' or '.join(elsewhere[:3])}."
    close = get_close_matches(typed.lower(), here, 1)
    return f" Did you mean `{close[0]}`?" if close else ""
