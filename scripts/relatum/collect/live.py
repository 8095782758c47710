"""A study while it is served: its site, which follows the config, and what has gone wrong."""

import asyncio
import logging
import shutil
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from relatum.collect.admission import Admission, Known
from relatum.collect.protocol import Protocol
from relatum.collect.settings import Collect
from relatum.collect.wording import wording
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.records import to_json

LOOK_EVERY = 2.0  # seconds, at the config and its files
LOW_SPACE = 100_000_000  # bytes
KEPT = "People at work keep their answers in their browsers, and send them once this is mended."
OF_THE_DISK = (sqlite3.Error, OSError, InputError)
Dealing = Callable[[Admission], Known | None]
Outcome = Known | Exception | None
log = logging.getLogger(__name__)  # which, unlike print, survives a full disk


class NotSaved(Exception):
    """The database cannot be written just now."""


class File(NamedTuple):
    """A file of the site, with the tag by which a browser knows that it has it already."""

    content: bytes
    tag: str


def in_memory(site: Path) -> dict[str, File]:
    """So that nothing that happens on disk can take the site from the people at work."""
    paths = (each for each in site.rglob("*") if each.is_file() and each.suffix != ".jzip")
    contents = {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}
    return {name: File(it, f'"{sha256(it).hexdigest()}"') for name, it in contents.items()}


@dataclass(frozen=True)
class Edition:
    """The study as the config has it at one moment."""

    protocol: Protocol
    collect: Collect
    build: Callable[[], Path]  # which writes its site

    @cached_property
    def id(self) -> str:
        texts = wording(self.collect, self.protocol)
        return digest(self.protocol.id, to_json(self.collect), self.collect.secrets(), texts)


class LiveStudy:
    """What the server's handlers share. Only the event loop touches the database."""

    def __init__(self, name: str, admission: Admission, site: dict[str, File]) -> None:
        self.name, self.admission, self.site = name, admission, site
        self._troubles: dict[str, str] = {}
        self._waiting: list[tuple[Dealing, asyncio.Future[Outcome]]] = []

    def _note(self, topic: str, trouble: str = "") -> None:
        """The console is told once of each trouble, and of its end."""
        if trouble != self._troubles.get(topic, ""):
            said = trouble or f"The trouble with {topic} is over."
            log.warning("%s  %s", time.strftime("%H:%M:%S"), said)
        self._troubles[topic] = trouble

    def _check_folder(self) -> bool:
        path = self.admission.database.path
        if not self.admission.database.is_in_place():
            self._note(
                "the folder",
                f"Nothing is being saved: {path} has been deleted, moved or replaced. If it was "
                "moved, move it back. Otherwise download all records from the progress page "
                "before you stop the server, which holds the last copy.",
            )
            return False
        is_low = shutil.disk_usage(path).free < LOW_SPACE
        self._note("the folder", f"The disk of {path} has under 100 MB left." if is_low else "")
        return True

    def troubles(self) -> list[str]:
        """What the researcher has to see to."""
        self._check_folder()
        self._note("the data's files", self.admission.files.fault)
        return list(filter(None, self._troubles.values()))

    async def commit(self, dealing: Dealing) -> Known | None:
        """Returns once it is on disk. Requests that have come together share one write."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit_waiting)
        self._waiting.append((dealing, answer := loop.create_future()))
        if isinstance(outcome := await answer, Exception):
            raise outcome
        return outcome

    def _commit_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        outcomes: list[Outcome] = [NotSaved() for _ in waiting]
        database = self.admission.database
        try:
            if self._check_folder():
                changes = database.connection.total_changes
                with database.transaction():
                    found = [self._outcome(dealing) for dealing, _ in waiting]
                outcomes = found
                if database.connection.total_changes > changes:
                    self._note("saving")
        except OF_THE_DISK as error:
            self._note("saving", f"Nothing is being saved in {database.path}: {error}. {KEPT}")
        for (_, answer), outcome in zip(waiting, outcomes, strict=True):
            if not answer.cancelled():
                answer.set_result(outcome)

    def _outcome(self, dealing: Dealing) -> Outcome:
        """A fault of the disk is everyone's. Any other is that request's alone."""
        try:
            return dealing(self.admission)
        except OF_THE_DISK:
            raise
        except Exception as error:
            return error

    def _admission_for(self, edition: Edition) -> Admission:
        """Refuses an edition that would part people from their design, or from their data."""
        protocol, now = edition.protocol, self.admission
        if edition.collect.place(self.name) != now.files.folder:
            raise InputError("`folder` has changed. Start the server again to use the new one.")
        people = sum(not each.simulated for each in now.everyone())
        if people and protocol.id != now.study:
            raise protocol.changed(self.name, now.protocol.values, people)
        return Admission(now.database, protocol, edition.collect, now.clock)

    async def update(self, load: Callable[[], Edition], served: str) -> str:
        """Serve the config as it is now, unless it is faulty. Returns the id of what is served."""
        try:
            edition = await asyncio.to_thread(load)
            if await asyncio.to_thread(lambda: edition.id) != served:
                self._admission_for(edition)
                site = await asyncio.to_thread(lambda: in_memory(edition.build()))
                # Someone may have consented during the build.
                self.admission, self.site = self._admission_for(edition), site
                served = edition.id
                log.warning("%s  Your edits are now being served.", time.strftime("%H:%M:%S"))
            self._note("the config")
        except Exception as error:  # of any kind, or later edits would go unseen
            self._note("the config", f"People still get the study as it was before. {error}")
        return served

    async def follow(self, load: Callable[[], Edition], served: str) -> None:
        """Keep up with edits. Looking, or a build that fails, takes a tenth of the time at most."""
        while True:
            began, before = time.monotonic(), served
            served = await self.update(load, served)
            self.troubles()
            spent = time.monotonic() - began if served == before else 0
            await asyncio.sleep(max(LOOK_EVERY, 10 * spent))
