"""A figure is declared once, on the function that draws it."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from relatum.core.loading import LIBRARY
from relatum.core.records import Json

F = TypeVar("F")


def declare(
    *, shows: str, title: str, caption: str, reads: Sequence[str] = (), leads: bool = False
) -> Callable[[F], F]:
    """Declare `function(tables, settings) -> Drawn`, with plain literals.

    It is drawn for each entry with the trait that it `shows`, from the files that it `reads` in
    that entry's folder. `settings` is the JSON file among those, or else what the study's wiring
    gives, in the type that the function declares. A function that needs none leaves it out.
    They may give the tables' `text_columns` and `number_columns`, and say that those are
    `simulated`. The first panel of a figure that `leads` is also drawn alone, for the summary.
    """
    return lambda function: function


@dataclass(frozen=True)
class Declared:
    """A figure as `declare` describes it."""

    module: str
    name: str
    shows: str
    title: str
    caption: str
    reads: list[str]
    leads: bool = False


@cache
def declared(packages: tuple[str, ...]) -> list[Declared]:
    """The figures of these packages, read from their source so that nothing heavy is imported."""
    found = []
    paths = (it for package in packages for it in sorted((LIBRARY / package).rglob("*.py")))
    for path in (each for each in paths if b"@declare(" in each.read_bytes()):
        for node in ast.parse(path.read_bytes()).body:
            match node:
                case ast.FunctionDef(decorator_list=[ast.Call(func=ast.Name("declare")) as call]):
                    given = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
                    reads = list(given.pop("reads", []))
                    module = ".".join(path.relative_to(LIBRARY.parent).with_suffix("").parts)
                    found.append(Declared(module, node.name, reads=reads, **given))
    return found


@dataclass(frozen=True)
class Drawing:
    """The module that draws a figure, and its settings."""

    module: str
    settings: Json
    series: tuple[str, ...]  # names that keep their colour from figure to figure
    leads: bool


@dataclass(frozen=True)
class Picture:
    """An image inside the page, with its size in pixels."""

    address: str
    width: int
    height: int


@dataclass(frozen=True)
class Pictures:
    """A figure as the page shows it."""

    wide: Picture
    narrow: Picture | None  # with its panels stacked, for a phone
    first: Picture | None  # its first panel alone
    symbols: str  # the Greek ones among its labels, for the page to define
