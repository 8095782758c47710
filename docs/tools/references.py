"""The references of the config and of the Python interface, from their definitions."""

import inspect
import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

import relatum
from relatum.adaptation import interface as networks
from relatum.alignment.config import AlignmentDataset
from relatum.core.configs import sections
from relatum.pipeline.config import Config


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default is None or isinstance(field.default, BaseModel):
        return ""
    return "`{}`".format(json.dumps(field.default).replace('"', ""))


def _rows(section: type[BaseModel]) -> Iterator[str]:
    sources_first = sorted(
        section.model_fields.items(), key=lambda it: it[0] not in AlignmentDataset.SOURCES
    )
    fields = {field.alias or name: field for name, field in sources_first}
    for key, field in fields.items():
        assert field.description, f"{section.__name__}.{key} has no description"
        yield f"| `{key}` | {_default(field)} | {' '.join(field.description.split())} |"


def config_keys() -> str:
    tables, parts = {path: list(_rows(section)) for path, section in sections(Config)}, []
    for path, table in tables.items():
        shared = tables.get(path[1:], []) if path[1:] else []  # as at the top level
        own = [row for row in table if row not in shared]
        if own and not {"conditions", "phases"} & set(path):  # these repeat the keys of `schedule`
            parts.append(f"## `{'.'.join(path)}`" if path else "## Top level")
            if shared:
                parts.append(f"These add to, or replace, the keys of `{'.'.join(path[1:])}`.")
            parts.append("\n".join(["| Key | Default | Meaning |", "|---|---|---|", *own]))
    return "\n\n".join(parts)


def _call(name: str, function: Any) -> str:
    """Its signature, without the types."""
    given = inspect.signature(function).parameters.values()
    plain = [it.replace(annotation=it.empty) for it in given if it.name != "self"]
    return f"`{name}{inspect.Signature(plain)}`"


def _described(thing: object) -> str:
    assert thing.__doc__, f"{thing} has no docstring"
    return " ".join(thing.__doc__.split())


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### `{name}`"
    if inspect.isfunction(thing) or thing is relatum.Parameter:
        yield _call(name, thing)
    yield _described(thing)
    members = [
        f"- {_call(key, it) if inspect.isfunction(it) else f'`{key}`'}: {_described(it)}"
        for key, it in vars(thing).items()
        if (inspect.isfunction(it) or isinstance(it, property | cached_property))
        and it.__doc__
        and not key.startswith("_")
    ]
    if members:
        yield "\n".join(members)


def python_interface() -> str:
    parts = []
    for module in (relatum, networks):
        parts.append(f"## `{module.__name__}`")
        for name in sorted(module.__all__, key=str.swapcase):  # functions first
            parts += _entry(name, getattr(module, name))
    return "\n\n".join(parts)
