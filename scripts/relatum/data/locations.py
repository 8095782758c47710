"""Which of the user's files a source stands for."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePath
from urllib.parse import parse_qsl, urlencode, urlsplit

from relatum.core.digests import digest, file_sha256, files_below
from relatum.core.errors import InputError
from relatum.core.job import edited_during_run
from relatum.core.wiring import RESULTS
from relatum.data import limits
from relatum.data.reading import Reading

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
ARCHIVE_SUFFIXES = (".zip", ".jrzip")
SUFFIXES = (*TABLE_SUFFIXES, *JSON_SUFFIXES, *ARCHIVE_SUFFIXES)
# Not read, but listed so that a message can name the way out.
FOREIGN_SUFFIXES = (".sav", ".zsav", ".edat", ".edat2", ".edat3", ".xls", ".ods", ".psydat")
HIDDEN = (".", "~$", "__MACOSX")  # the second is Excel's lock file


def is_address(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def is_data(relative: PurePath) -> bool:
    hidden = any(part.startswith(HIDDEN) and part != ".." for part in relative.parts)
    return relative.suffix.lower() in SUFFIXES and not hidden


def is_ignored(relative: PurePath, patterns: Sequence[str]) -> bool:
    names = [*relative.parts, *(each.as_posix() for each in (relative, *relative.parents))]
    return any(
        name == pattern.rstrip("/") or fnmatchcase(name, pattern.rstrip("/"))
        for pattern in patterns
        for name in names
    )


def data_files(path: Path) -> list[Path]:
    """The file itself, or those below a folder, which may also hold the workflow's own results."""
    if not path.is_dir():
        return [path]
    own = {os.path.realpath(each) for each in (RESULTS, "logs")}
    below = files_below(
        path, lambda it: it.name.startswith(HIDDEN) or (it.is_dir() and os.path.realpath(it) in own)
    )
    known = (file for file in below if file.suffix.lower() in (*SUFFIXES, *FOREIGN_SUFFIXES))
    found = sorted(islice(known, 2 * limits.MOST_FILES + 1))
    readable = [file for file in found if file.suffix.lower() in SUFFIXES]
    if len(readable) > limits.MOST_FILES or len(found) > 2 * limits.MOST_FILES:
        raise InputError(f"{path} has over {limits.MOST_FILES:,} files, which is the limit")
    return readable or found


def source_files(path: Path, reading: Reading) -> list[Path]:
    return data_files(path) + [each.path for each in reading.joined()]


def files_digest(files: list[Path]) -> str:
    """A file's name and folder may name its participant."""
    top = os.path.commonpath([file.absolute().parent for file in files])
    return digest([(os.path.relpath(file, top), file_sha256(file)) for file in files])


@contextmanager
def unchanged(files: list[Path], expected: str | None) -> Iterator[None]:
    """What is read inside must be what the run was planned on. A download has no digest."""

    def check() -> None:
        present = files and all(map(Path.is_file, files))
        if expected and not (present and files_digest(files) == expected):
            raise edited_during_run("A file of data")

    check()
    yield
    check()


def split_key(address: str) -> tuple[str, str | None]:
    """An address without OSF's view-only key, which pooch would log, and that key."""
    parts = urlsplit(address)
    query = parse_qsl(parts.query, keep_blank_values=True)
    if (key := dict(query).get("view_only")) is None:
        return address, None
    rest = urlencode([each for each in query if each[0] != "view_only"])
    return parts._replace(query=rest).geturl(), key
