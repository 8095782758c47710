"""Paths and addresses as a report or a log may show them."""

import re
from functools import cache
from pathlib import Path


@cache
def _homes() -> re.Pattern[str]:
    home = Path.home()
    own = sorted({re.escape(str(it)) for it in (home, home.resolve()) if it.name}, reverse=True)
    usual = r"/(?:home|Users)/[\w.-]+"
    return re.compile(rf"(?<!\w)(?:{'|'.join([*own, usual])})(?![\w-])")


def without_home(text: str) -> str:
    """With `~` for a home folder, whose name is usually the user's."""
    return _homes().sub("~", text)


def without_credentials(text: str) -> str:
    """Its addresses lose their user, password and query, any of which may open a private file."""
    return re.sub(r"(?<=://)[^/\s]+@|(?<=\S)\?[^\s'\")]+", "", text)
