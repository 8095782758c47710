"""Files that later runs build on: written whole or not at all, with a format version."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from relatum.errors import InputError

FORMAT = 1


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a name to write to, which becomes `path` only once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_stored(path: Path, content: Any) -> None:
    write_text(path, json.dumps({"format": FORMAT, "content": content}))


def read_stored(path: Path) -> Any:
    try:
        stored = json.loads(path.read_bytes())
        version, content = stored["format"], stored["content"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Delete it and run again to redo it.") from None
    if version != FORMAT:
        raise InputError(
            f"{path} has format {version}, and this relatum reads format {FORMAT}. Upgrade relatum."
        )
    return content
