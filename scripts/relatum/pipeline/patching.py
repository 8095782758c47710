"""Replace a method of Snakemake's, whose version is pinned for this.

Each patch mends a fault that a test in tests/pipeline shows without it.
"""

from collections.abc import Callable
from typing import Any

Method = Callable[..., Any]
_ORIGINALS: dict[tuple[type, str], Method] = {}  # a process may read the Snakefile again


def patch(owner: type, name: str) -> Callable[[Method], None]:
    """A decorator. Its function gets the original method, and then that method's arguments."""
    original = _ORIGINALS.setdefault((owner, name), getattr(owner, name))

    def install(function: Method) -> None:
        setattr(owner, name, lambda *args, **kwargs: function(original, *args, **kwargs))

    return install
