"""Digests of settings and data."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path


def digest(*values: object) -> str:
    """A short digest of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_sha256(path: Path) -> str:
    """Of a file's bytes, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_below(folder: Path, skipped: Callable[[Path], bool]) -> Iterator[Path]:
    """Links are followed, and each folder is entered once."""
    seen = set()
    for place, inner, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(place)) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if not skipped(Path(place, name)))
        yield from (
            file for name in names if not skipped(file := Path(place, name)) and file.is_file()
        )


def contents_digest(path: Path) -> str:
    """Of a file, or of the names and contents of a folder's files that are not hidden."""
    if not path.is_dir():
        return file_sha256(path)
    files = files_below(path, lambda each: each.name.startswith((".", "__pycache__")))
    return digest({file.relative_to(path).as_posix(): file_sha256(file) for file in files})
