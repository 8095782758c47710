"""A number in a schedule, which may be a multiple of a name from the grid."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
MULTIPLE = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<before>{NUMBER})\*?)?(?P<name>[^\d*/.,+-][^*/.,+-]*)"
    rf"(?:\*(?P<after>-?{NUMBER}))?(?:/(?P<under>{NUMBER}))?"
)


def _number_or_multiple(value: Any) -> float | str:
    text = str(value).replace("−", "-").replace("×", "*").replace(" ", "")
    try:
        number = float(text)
    except ValueError:
        found = MULTIPLE.fullmatch(text)
        if not isinstance(value, str) or not found or not float(found["under"] or 1):
            raise ValueError(
                f"{value!r} is neither a number, nor a grid name, nor a multiple such as -0.5*alpha"
            ) from None
        return text
    if not math.isfinite(number):
        raise ValueError(f"{value} is no finite number")
    return number


Amount = Annotated[float | str, BeforeValidator(_number_or_multiple)]


def _parts(amount: str) -> re.Match[str]:
    found = MULTIPLE.fullmatch(amount)
    assert found
    return found


def name_in(amount: float | str | None) -> str | None:
    """The grid name of which an amount is a multiple, if it is no plain number."""
    return _parts(amount)["name"] if isinstance(amount, str) else None


def value_of(amount: float | str, point: Mapping[str, Any]) -> float:
    """An amount at one point of the grid. Adding 0.0 makes -0.0 plain 0."""
    if not isinstance(amount, str):
        return amount + 0.0
    parts = _parts(amount)
    value = float(point[parts["name"]])
    if parts["before"] or parts["after"] or parts["under"]:
        factor = float(parts["before"] or 1) * float(parts["after"] or 1)
        value = float(f"{value * factor / float(parts['under'] or 1):.12g}")
    return (-value if parts["sign"] == "-" else value) + 0.0


def shown(amount: float | str | None) -> str:
    """An amount as text."""
    return amount if isinstance(amount, str) else f"{amount:g}"
