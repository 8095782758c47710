"""Every record in a data set's folder, from our server or downloaded, by participant."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from relatum.collect import database
from relatum.collect.records import FORMAT, RECORD, Answers, Ended, Saved, Shown, Start
from relatum.collect.withdrawn import Withdrawn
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
    answers: dict[str, str] = field(default_factory=dict)  # to the questions at the end
    has_conflict: bool = False
    files: set[str] = field(default_factory=set)  # that hold its records

    @property
    def participant(self) -> str:
        return f"{'simulated' if self.start and self.start.simulated else 'p'}-{self.run}"

    @property
    def began(self) -> str:
        moment = datetime.fromtimestamp(self.start.began / 1000 if self.start else 0, UTC)
        return moment.isoformat(timespec="seconds")

    @property
    def ids(self) -> dict[str, str]:
        """Their recruitment ids, in a form that is safe to print."""
        return {
            key: _inert(it) for key, it in (self.start.recruitment if self.start else {}).items()
        }

    def add(self, record: Saved) -> None:
        """A record that was sent again counts once. Of two answers to a trial, the earlier does."""
        if isinstance(record, Start):
            self.start = self.start or record
        elif isinstance(record, Answers):
            self.answers = self.answers or record.answers
        elif isinstance(record, Ended):
            self.ended.setdefault(record.trial, record)
        else:
            other = self.shown.setdefault(record.trial, record)
            self.has_conflict |= other != record
            self.shown[record.trial] = min(other, record, key=lambda it: it.elapsed)


def _inert(text: str) -> str:
    """A participant chose it, so neither a spreadsheet nor a terminal may act on it."""
    text = "".join(each for each in text if each.isprintable()).strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def databases(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!.]*.sqlite"))


def files(folder: Path) -> list[Path]:
    """Downloads, and the files that participants have sent."""
    return data_files(folder) if folder.is_dir() else []


def extent(folder: Path) -> str:
    """A digest that changes when a record comes or goes."""
    limits.check_sizes(str(folder), found := files(folder))
    return digest(found and files_digest(found), [database.extent(it) for it in databases(folder)])


def json_values(text: str) -> Iterator[tuple[Any, slice]]:
    """Each with its place in the text, however they are parted. A damaged stretch gives None."""
    decoder, end = json.JSONDecoder(), 0
    while opening := OPENING.search(text, end):
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            following = text.find('{"', opening.end())
            value, end = None, len(text) if following < 0 else following
        yield value, slice(opening.start(), end)


def _values(text: str) -> Iterator[Any]:
    for value, _ in json_values(text):
        yield from value if isinstance(value, list) else [value]


def file_texts(folder: Path, account: ImportLog) -> Iterator[tuple[str, str]]:
    """The name and text of each file, and of each one in an archive."""
    for document in unpacked(on_disk(folder)) if folder.is_dir() else ():
        try:
            if document.relative.name != Withdrawn.FILE:
                yield document.name, decoded(document.name, document.read())
        except Unusable as error:
            account.put_aside(error.reason, document.name)


def all_texts(folder: Path, account: ImportLog, in_brief: bool) -> Iterator[tuple[str, str]]:
    for path in databases(folder):
        yield str(path), "\n".join(database.saved_records(path, in_brief))
    yield from file_texts(folder, account)


def sessions_in(texts: Iterable[tuple[str, str]], account: ImportLog) -> list[Session]:
    """Every session of which there is a record. A damaged file of records is refused."""
    sessions: dict[str, Session] = {}
    for name, text in texts:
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
            session = sessions.setdefault(record.run, Session(record.run))
            session.add(record)
            session.files.add(name)
            count += 1
        account.files += bool(count)
        if not count and not name.endswith(".sqlite"):
            account.put_aside("has no records of this study", name)
        if damaged and (count or '"relatum"' in text):
            raise InputError(
                f"{name} is damaged, so answers in it would be lost. Move it out of the data's "
                "folder, and download it again. If it is the only copy, put back a copy without "
                "the broken records."
            )
    return list(sessions.values())


def gather(folder: Path, account: ImportLog, in_brief: bool = False) -> list[Session]:
    """Every session that has its first record, but for those that were removed."""
    withdrawn = Withdrawn.read(folder)
    found = sessions_in(all_texts(folder, account, in_brief), account)
    sessions = [each for each in found if not withdrawn.covers(each.run, each.start)]
    if back := len(found) - len(sessions):
        account.notes.append(
            f"Left out, as they were withdrawn or discarded and a later file holds them: {back:,}. "
            "To erase them there too, run `relatum people NAME --withdraw` with no id."
        )
    if headless := [each.run for each in sessions if not each.start]:
        account.notes.append(
            f"Left out, as the file with their first record is missing: {listing(headless)}."
        )
    return [each for each in sessions if each.start]
