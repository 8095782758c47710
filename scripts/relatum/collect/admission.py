"""Admit participants, hand out lists and take their records. Nothing here knows HTTP."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from secrets import compare_digest

from relatum.collect import gathering
from relatum.collect.database import Database, Run
from relatum.collect.protocol import Protocol
from relatum.collect.records import Saved, Start
from relatum.collect.settings import Collect
from relatum.collect.withdrawn import Withdrawn
from relatum.core.errors import InputError
from relatum.data.import_log import ImportLog

STATES = ("finished", "at work", "dropped out")
# By the name under which the page has its own wording, which a researcher may have replaced.
REFUSALS = {
    "full": "This study has all the participants that it needs.",
    "taken": "This study has already been started with this id, in another browser.",
    "changed": "The study has been changed. Please reload this page.",
    "elsewhere": "You have begun this study elsewhere meanwhile. Please reload this page.",
    "withdrawn": "Your answers have been removed from this study.",
    "closed": "The server does not know this participant.",
    "not_the_list": "These are not the trials of this study.",
}


class Refusal(Exception):
    """A request that is turned down. Its reason is one of the `REFUSALS`."""

    def __init__(self, reason: str) -> None:
        super().__init__(REFUSALS[reason])
        self.reason = reason


@dataclass(frozen=True)
class Known:
    """A participant's own state, which is all that they may read."""

    run: str
    list: int
    began: float
    done: int
    answered: bool  # the questions at the end
    completion: str | None = None
    code: str | None = None


def _hashed(key: str) -> str:
    return sha256(key.encode()).hexdigest()


def next_list(held: Iterable[int], lists: int, cells: int) -> int:
    """The first of the least used lists of the emptiest cells. `held` has those of the people who
    have finished or are at work, so a dropout's list goes to the next to arrive."""
    on_list = Counter(held)
    in_cell = Counter(number % cells for number in on_list.elements())
    return min(range(lists), key=lambda it: (in_cell[it % cells], on_list[it], it))


class Files:
    """The sessions in the folder's other files, such as those that participants sent by mail."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.fault = folder, ""
        self.sessions: dict[str, gathering.Session] = {}
        self._read_at: list[object] = []

    def refresh(self) -> None:
        """Read them again if any has changed. A damaged one stops nobody from taking part."""
        try:
            stats = map(Path.stat, gathering.files(self.folder))
            if (now := [(it.st_ino, it.st_ctime_ns, it.st_size) for it in stats]) != self._read_at:
                self._read_at, self.sessions, self.fault = [*now], {}, ""
                texts = gathering.file_texts(self.folder, ImportLog())
                found = gathering.sessions_in(texts, ImportLog())
                withdrawn = Withdrawn.read(self.folder)
                self.sessions = {
                    it.run: it for it in found if not withdrawn.covers(it.run, it.start)
                }
        except (InputError, OSError) as error:
            self.fault = str(error)

    def completed(self, run: Run) -> Run:
        return run.with_trials(self.sessions[run.run].shown) if run.run in self.sessions else run


class Admission:
    """The server's dealings with participants. Simulated ones have places of their own."""

    def __init__(
        self,
        database: Database,
        protocol: Protocol,
        collect: Collect,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.database, self.protocol, self.collect, self.clock = database, protocol, collect, clock
        self.study, self.files = protocol.id, Files(database.path.parent)

    def everyone(self) -> list[Run]:
        """Of any design, and with all that the folder's other files add."""
        self.files.refresh()
        runs = {
            it.run: Run.of(it.start, -math.inf) for it in self.files.sessions.values() if it.start
        }
        runs |= {each.run: each for each in self.database.runs()}
        return list(map(self.files.completed, runs.values()))

    def _pool(self, runs: list[Run], simulated: bool) -> list[Run]:
        return [each for each in runs if (each.study, each.simulated) == (self.study, simulated)]

    def state(self, run: Run) -> str:
        """One of the `STATES`."""
        if run.done == self.protocol.trials:
            return "finished"
        is_idle = self.clock() - run.seen > 60 * self.collect.idle_minutes
        return "dropped out" if is_idle else "at work"

    def _known(self, run: Run) -> Known:
        run = self.files.completed(run)
        own = run.run, run.list, run.began, run.done, self.database.has_answers(run.run)
        if run.simulated or self.state(run) != "finished":
            return Known(*own)
        return Known(*own, self.collect.completion_url, self.collect.completion_code)

    def _check_withdrawal(self, run: str, start: Start | None = None) -> None:
        if Withdrawn.read(self.files.folder).covers(run, start):
            raise Refusal("withdrawn")

    def arrive(self, start: Start, key: str) -> Known | None:
        """Their run if they have one, and None if they may begin."""
        self._check_withdrawal(start.run, start)
        if start.study != self.study:
            raise Refusal("changed")
        runs = self._pool(self.everyone(), start.simulated)
        if (run := self.database.owned_by(_hashed(key))) and run.study == self.study:
            return self._known(run)
        if earlier := next((each for each in runs if start.who and each.who == start.who), None):
            return self._come_back(earlier, start, key)
        if sum(self.state(each) == "finished" for each in runs) >= self.collect.participants:
            raise Refusal("full")
        return None

    def _come_back(self, run: Run, start: Start, key: str) -> Known:
        """In another browser. An id can be guessed, so it alone opens nothing."""
        session = start.recruitment.get("SESSION_ID")
        if not (run.session and session and compare_digest(_hashed(run.session), _hashed(session))):
            raise Refusal("taken")
        if run.seen == -math.inf:  # they took it on another server
            raise Refusal("taken")
        self.database.add_key(_hashed(key), run.run)
        return self._known(run)

    def claim(self, start: Start, key: str) -> Known:
        """Begin a run, on the list that best keeps the cells balanced."""
        if known := self.arrive(start, key):
            if known.run != start.run:
                raise Refusal("elsewhere")
            return known
        runs = self.everyone()
        if any(each.run == start.run for each in runs):
            raise Refusal("closed")
        held = (
            it.list for it in self._pool(runs, start.simulated) if self.state(it) != "dropped out"
        )
        lists = self.protocol.list_count(self.collect.participants)
        number = next_list(held, lists, len(self.protocol.cells))
        entry = start.model_copy(update={"list": number, "protocol": self.protocol.values})
        return self._known(self.database.add_run(entry, _hashed(key), self.clock()))

    def save(self, records: list[Saved], key: str) -> Known:
        """Store records that fit the participant's list."""
        run = self.database.owned_by(_hashed(key))
        if run is None or run.study != self.study or any(it.run != run.run for it in records):
            self._check_withdrawal(records[0].run)
            raise Refusal("closed")
        trials = [each for each in records if not isinstance(each, Start)]  # which `claim` saved
        if not all(self.protocol.fits(run.list, each) for each in trials):
            raise Refusal("not_the_list")
        return self._known(self.database.add_records(run, trials, self.clock()))

    def progress(self, simulated: bool) -> dict[str, dict[str, int]]:
        """By cell, how many people are in each state."""
        cells = [", ".join(each.values()) or "all" for each in self.protocol.cells]
        counts = {cell: dict.fromkeys(STATES, 0) for cell in cells}
        for run in self._pool(self.everyone(), simulated):
            counts[cells[run.list % len(cells)]][self.state(run)] += 1
        return counts
