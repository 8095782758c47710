"""Take runs out of every file in a data set's folder, and leave all else in them as it is."""

import io
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from relatum.collect import database, gathering
from relatum.collect.gathering import Session
from relatum.collect.withdrawn import Withdrawn
from relatum.core.errors import InputError
from relatum.core.stored import atomic
from relatum.data.formats.documents import JATOS_RESULT
from relatum.data.locations import ARCHIVE_SUFFIXES, is_data
from relatum.data.parsing.text import Unusable, decoded


def _jatos_results(sessions: list[Session]) -> set[PurePosixPath]:
    """The folders that JATOS gave these sessions."""
    folders = (it for each in sessions for name in each.files for it in PurePosixPath(name).parents)
    return {each for each in folders if JATOS_RESULT.fullmatch(each.name)}


def _pruned(value: Any, is_theirs: Callable[[Any], bool]) -> Any:
    if isinstance(value, list):
        return [_pruned(each, is_theirs) for each in value if not is_theirs(each)]
    if isinstance(value, dict) and "relatum" not in value:
        return {key: _pruned(each, is_theirs) for key, each in value.items()}
    return value


class Eraser:
    """Erases those of a folder's sessions that are on its list of the withdrawn."""

    def __init__(self, folder: Path, sessions: list[Session], withdrawn: Withdrawn) -> None:
        self.folder, self.withdrawn = folder, withdrawn
        self.runs = {each.run for each in sessions if each.run in withdrawn}
        theirs = [each for each in sessions if each.run in self.runs]
        others = [each for each in sessions if each.run not in self.runs]
        self.results = _jatos_results(theirs) - _jatos_results(others)

    def _is_theirs(self, value: Any, file: PurePosixPath) -> bool:
        """A record, or an entry of JATOS's metadata, which has the parameters of their link."""
        if not isinstance(value, dict):
            return False
        if "componentResults" not in value:
            return "relatum" in value and str(value.get("run")) in self.runs
        prolific = str((value.get("urlQueryParameters") or {}).get("PROLIFIC_PID"))
        result = file.with_name(f"study_result_{value.get('id')}")
        return result in self.results or prolific in self.withdrawn

    def _text(self, file: PurePosixPath, content: bytes) -> bytes:
        try:
            text = decoded(str(file), content)
        except Unusable:
            return content
        kept, end = [], 0
        for value, place in gathering.json_values(text):
            left = _pruned([value], lambda it: self._is_theirs(it, file))
            if left != [value]:
                kept += [text[end : place.start], *(json.dumps(it) for it in left if it)]
                end = place.stop
        return "".join([*kept, text[end:]]).strip().encode() if end else content

    def _archive(self, file: PurePosixPath, content: bytes) -> bytes:
        archive = zipfile.ZipFile(io.BytesIO(content))
        before = [(each, archive.read(each)) for each in archive.infolist()]
        after = [
            (each, self._without(file / each.filename.lstrip("/"), old))
            if is_data(PurePosixPath(each.filename))
            else (each, old)
            for each, old in before
        ]
        if after == before:
            return content
        kept = [
            (each, new)
            for (each, new), (_, old) in zip(after, before, strict=True)
            if new or not old
        ]
        with zipfile.ZipFile(written := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
            for each, new in kept:
                copy.writestr(each, new)
        return written.getvalue() if any(new for _, new in kept) else b""

    def _without(self, file: PurePosixPath, content: bytes) -> bytes:
        """Empty if the file held nothing else."""
        is_archive = file.suffix.lower() in ARCHIVE_SUFFIXES
        return (self._archive if is_archive else self._text)(file, content)

    def erase(self) -> Iterator[Path]:
        """Yields each file that held them. A file is replaced whole, or not at all."""
        for path in gathering.databases(self.folder):
            held = self.runs & {run for run, _ in database.extent(path)}
            database.erase(path, held)  # also with none, in case an earlier try was cut short
            if held:
                yield path
        for path in gathering.files(self.folder):
            old = path.read_bytes()
            if (new := self._without(PurePosixPath(path), old)) != old:
                _replace(path, new)
                yield path


def _replace(path: Path, content: bytes) -> None:
    """Through a link, if it is one."""
    real = path.resolve()
    if not content:
        real.unlink()
        path.unlink(missing_ok=True)
        return
    with atomic(real) as partial, partial.open("wb") as file:
        shutil.copymode(real, partial)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # as it holds the only copy of other people's records


def check_writable(folder: Path) -> None:
    """Before anything is erased."""
    files = [*gathering.databases(folder), *gathering.files(folder)]
    for path in (folder, *gathering.databases(folder), *(it.resolve().parent for it in files)):
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} cannot be written, so nothing was removed.")
