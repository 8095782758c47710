"""Digests of settings and data."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """A short digest of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def contents_digest(path: Path) -> str:
    """Of a file, or of the names and contents of a folder's files that are not hidden."""
    if not path.is_dir():
        return file_sha256(path)
    files = filter(Path.is_file, path.rglob("[!.]*"))
    return digest({file.relative_to(path).as_posix(): file_sha256(file) for file in files})
