"""Replace a method of Snakemake's. pyproject.toml bounds its version for this."""

from collections.abc import Callable
from typing import Any

Method = Callable[..., Any]
_USUAL: dict[tuple[type, str], Method] = {}


def instead_of(owner: type, name: str) -> Callable[[Method], None]:
    """The decorated function gets the usual method, and then that method's arguments."""
    usual = _USUAL.setdefault((owner, name), getattr(owner, name))

    def install(function: Method) -> None:
        setattr(owner, name, lambda *given, **named: function(usual, *given, **named))

    return install
