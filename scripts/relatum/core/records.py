"""Typed values to JSON and back.

pydantic does this too, but a job that runs a model must work in the user's own environment, which
need have only numpy and SciPy. A pydantic model among the values is left to pydantic.
"""

import dataclasses
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
Json = Any
Converter = Callable[[Json], Any]


def optional(default: T) -> T:
    """A dataclass field that is left out at its default, so adding it renames no stored result."""
    return dataclasses.field(default=default, metadata={"optional": True})


def to_json(value: object) -> Json:
    """A value as plain lists, dicts, text and numbers."""
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) is list and set(map(type, value)) <= {int, float, bool}:  # most of all data
        return list(value)
    if isinstance(value, list | tuple):
        defaults = list(getattr(value, "_field_defaults", {}).values())
        while defaults and value[-1] == defaults.pop():  # as for an `optional` field
            value = value[:-1]
        return [to_json(each) for each in value]
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    if dataclasses.is_dataclass(value):
        return {
            field.name: to_json(getattr(value, field.name))
            for field in dataclasses.fields(value)
            if not field.metadata.get("optional") or getattr(value, field.name) != field.default
        }
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    raise TypeError(f"{value!r} has no JSON form")


def from_json(kind: type[T], value: Json) -> T:
    """A value of this kind from its JSON form. Raises TypeError or ValueError if it is none."""
    return _converter(kind)(value)  # type: ignore[arg-type]


def call_by_name(module: str, function: str, first: object, settings: Json) -> Any:
    """Call `function(first, settings)`, with the settings in the type that it declares."""
    found, kind = function_and_settings(module, function)
    return found(first) if kind is None else found(first, from_json(kind, settings))


def function_and_settings(module: str, function: str) -> tuple[Callable[..., Any], Any]:
    """A function, and the type of its second parameter if it has one."""
    found = getattr(import_module(module), function)
    kinds = [kind for name, kind in get_type_hints(found).items() if name != "return"]
    return found, kinds[1] if kinds[1:] else None


def _exactly(*kinds: type) -> Converter:
    def check(value: Json) -> Json:
        if not isinstance(value, kinds):
            raise TypeError(f"{value!r:.80} is no {kinds[0].__name__}")
        return value

    return check


@cache
def _converter(kind: Any) -> Converter:
    origin, arguments = get_origin(kind), get_args(kind)
    a_list, a_dict = _exactly(list), _exactly(dict)
    if kind is Any:
        return lambda value: value
    if origin is Literal:
        return lambda value: arguments[arguments.index(value)]
    if origin in (Union, UnionType):
        (other,) = (_converter(each) for each in arguments if each is not NoneType)
        return lambda value: None if value is None else other(value)
    if origin is dict:
        item = _converter(arguments[1])
        return lambda value: {key: item(each) for key, each in a_dict(value).items()}
    if origin is list or (origin is tuple and arguments[-1] is ...):
        item = _converter(arguments[0])
        return lambda value: origin(map(item, a_list(value)))
    if origin is tuple:
        items = [_converter(each) for each in arguments]
        return lambda value: tuple(f(each) for f, each in zip(items, a_list(value), strict=True))
    if hasattr(kind, "model_validate"):
        return kind.model_validate
    if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
        return _record_converter(kind)
    return _exactly(float, int) if kind is float else _exactly(kind)


def _record_converter(kind: Any) -> Converter:
    """A dataclass is an object in JSON, and a named tuple a list."""
    fields = {name: _converter(each) for name, each in get_type_hints(kind).items()}
    expected = _exactly(list if issubclass(kind, tuple) else dict)

    def convert(value: Json) -> Any:
        if isinstance(expected(value), list):
            value = dict(zip(list(fields)[: len(value)], value, strict=True))
        try:
            return kind(**{name: fields[name](each) for name, each in value.items()})
        except KeyError as error:
            raise TypeError(f"{kind.__name__} has no field {error}") from None

    return convert
