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
    """The text with `~` for a home folder, whose name is usually the user's."""
    return _homes().sub("~", text)


def without_credentials(text: str) -> str:
    """The text without its addresses' users, passwords and queries, which may be secret."""
    return re.sub(r"(?<=://)[^/\s]+@|(?<=\S)\?[^\s'\")]+", "", text)
