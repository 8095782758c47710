"""What a job says on the run's console while it works. In a notebook it is silent."""

from functools import cache
from typing import IO

CONSOLES: list[IO[str]] = []
COMPILED = ["the code that a job needs"]  # the last says best what is being compiled


def say(text: str) -> None:
    """Write a line, in the place of the line of progress if there is one."""
    for console in CONSOLES:
        start = "\r\033[K" if console.isatty() else ""
        print(f"{start}relatum: {text}", file=console, flush=True)


@cache
def announce_compiling() -> None:
    """Called for each kernel that is not in the cache. It speaks once."""
    say(f"compiling {COMPILED[-1]}. Later runs will not need to.")
