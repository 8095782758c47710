"""Every record in a data set's folder, from our server or downloaded, by participant."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from relatum.collect import database
from relatum.collect.records import FORMAT, RECORD, Ended, Shown, Start
from relatum.core.digests import digest
from relatum.core.errors import InputError, listing
from relatum.data import limits
from relatum.data.formats.documents import on_disk, unpacked
from relatum.data.import_log import ImportLog
from relatum.data.locations import data_files, files_digest
from relatum.data.parsing.text import Unusable, decoded

OPENING = re.compile(r"[\[{]")


@dataclass
class Session:
    """All that one browser saved."""

    run: str
    start: Start | None = None
    shown: dict[int, Shown] = field(default_factory=dict)  # by trial
    ended: dict[int, Ended] = field(default_factory=dict)
    has_conflict: bool = False

    @property
    def participant(self) -> str:
        return f"{'simulated' if self.start and self.start.simulated else 'p'}-{self.run}"

    def add(self, record: Start | Shown | Ended) -> None:
        """A record that was sent again counts once. Of two answers to a trial, the earlier does."""
        if isinstance(record, Start):
            self.start = self.start or record
        elif isinstance(record, Ended):
            self.ended.setdefault(record.trial, record)
        else:
            other = self.shown.setdefault(record.trial, record)
            self.has_conflict |= other != record
            self.shown[record.trial] = min(other, record, key=lambda it: it.elapsed)


def _databases(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!.]*.sqlite"))


def _files(folder: Path) -> list[Path]:
    return data_files(folder) if folder.is_dir() else []


def extent(folder: Path) -> str:
    """A digest that changes when a record comes or goes."""
    files = _files(folder)
    limits.check_sizes(str(folder), files)
    return digest(files and files_digest(files), [database.extent(it) for it in _databases(folder)])


def _values(text: str) -> Iterator[Any]:
    """JSON values, in any order of lines and arrays. A damaged stretch gives one None."""
    decoder, end = json.JSONDecoder(), 0
    while opening := OPENING.search(text, end):
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            following = text.find('{"', opening.end())
            value, end = None, len(text) if following < 0 else following
        yield from value if isinstance(value, list) else [value]


def _texts(folder: Path, account: ImportLog, in_brief: bool) -> Iterator[tuple[str, str]]:
    for path in _databases(folder):
        yield str(path), "\n".join(database.saved_records(path, in_brief))
    for document in unpacked(on_disk(folder)) if folder.is_dir() else ():
        try:
            yield document.name, decoded(document.name, document.read())
        except Unusable as error:
            account.put_aside(error.reason, document.name)


def gather(folder: Path, account: ImportLog, in_brief: bool = False) -> list[Session]:
    """Every session that has its first record. A damaged file of records is refused."""
    sessions: dict[str, Session] = {}
    for name, text in _texts(folder, account, in_brief):
        count = damaged = 0
        for value in _values(text):
            version = value.get("relatum") if isinstance(value, dict) else None
            if isinstance(version, int) and version > FORMAT:
                raise InputError(f"{name} has records of format {version}. Upgrade relatum.")
            try:
                record = RECORD.validate_python(value)
            except ValidationError:
                damaged += value is None or version is not None
                continue
            sessions.setdefault(record.run, Session(record.run)).add(record)
            count += 1
        account.files += bool(count)
        if not count and not name.endswith(".sqlite"):
            account.put_aside("has no records of this study", name)
        if damaged and (count or '"relatum"' in text):
            raise InputError(
                f"{name} is damaged, so answers in it would be lost. Move it out of {folder}, and "
                "download it again. If it is the only copy, put back a copy without the broken "
                "records."
            )
    if headless := [each.run for each in sessions.values() if not each.start]:
        account.notes.append(
            f"Left out, as the file with their first record is missing: {listing(headless)}."
        )
    return [each for each in sessions.values() if each.start]
