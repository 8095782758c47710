"""Files that later runs build on: written whole or not at all, with their format and versions."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from relatum.core.errors import InputError
from relatum.core.records import Json, from_json, to_json
from relatum.core.version import versions

T = TypeVar("T")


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
    """Write a file in UTF-8, whole or not at all."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def remove(path: Path) -> None:
    """Delete a file, a link or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def opens(path: Path) -> bool:
    """Whether a JSON file is there, and whole."""
    try:
        json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return True


@dataclass(frozen=True)
class Stored(Generic[T]):
    """One kind of stored file. Each upgrade turns the content of one format into the next."""

    kind: type[T]
    upgrades: Sequence[Callable[[Json], Json]] = ()

    @property
    def format(self) -> int:
        return 1 + len(self.upgrades)

    def write(self, path: Path, content: T, depends_on: Sequence[object] = ()) -> None:
        envelope = {"format": self.format, "content": to_json(content), "versions": versions()}
        if depends_on:
            envelope["depends_on"] = to_json(depends_on)
        write_text(path, json.dumps(envelope))

    def read(self, path: Path) -> T:
        try:
            envelope = json.loads(path.read_bytes())
            found, content = envelope["format"], envelope["content"]
            if found > self.format:
                raise InputError(
                    f"{path} has format {found}, and this relatum reads format {self.format}. "
                    "Upgrade relatum."
                )
            for upgrade in self.upgrades[found - 1 :]:
                content = upgrade(content)
            return from_json(self.kind, content)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged. Delete it and run again to redo it.") from None
