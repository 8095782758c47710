"""Admit participants, hand out lists and take their records. Nothing here knows HTTP."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from secrets import compare_digest

from relatum.collect.database import Database, Run
from relatum.collect.protocol import Protocol
from relatum.collect.records import Ended, Shown, Start
from relatum.collect.settings import Collect

STATES = ("finished", "at work", "dropped out")


class Refusal(Exception):
    """A request that is turned down. Its message is for the participant."""


@dataclass(frozen=True)
class Known:
    """A participant's own state, which is all that they may read."""

    run: str
    list: int
    began: float
    done: int
    completion: str | None


def _hashed(key: str) -> str:
    return sha256(key.encode()).hexdigest()


def next_list(held: Iterable[int], lists: int, cells: int) -> int:
    """The first of the least used lists of the emptiest cells. `held` has those of the people who
    have finished or are at work, so a dropout's list goes to the next to arrive."""
    on_list = Counter(held)
    in_cell = Counter(number % cells for number in on_list.elements())
    return min(range(lists), key=lambda it: (in_cell[it % cells], on_list[it], it))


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
        self.study = protocol.id

    def state(self, run: Run) -> str:
        """One of the `STATES`."""
        if run.done == self.protocol.trials:
            return "finished"
        is_idle = self.clock() - run.seen > 60 * self.collect.idle_minutes
        return "dropped out" if is_idle else "at work"

    def _known(self, run: Run) -> Known:
        is_paid = self.state(run) == "finished" and not run.simulated
        completion = self.collect.completion_url if is_paid else None
        return Known(run.run, run.list, run.began, run.done, completion)

    def arrive(self, start: Start, key: str) -> Known | None:
        """Their run if they have one, and None if they may begin."""
        if start.study != self.study:
            raise Refusal("The study has been changed. Please reload this page.")
        if (run := self.database.owned_by(_hashed(key))) and run.study == self.study:
            return self._known(run)
        runs = self.database.runs(self.study, start.simulated)
        if earlier := next((each for each in runs if start.who and each.who == start.who), None):
            return self._come_back(earlier, start, key)
        if sum(self.state(each) == "finished" for each in runs) >= self.collect.participants:
            raise Refusal(
                "This study has all the participants that it needs. Thank you for coming."
            )
        return None

    def _come_back(self, run: Run, start: Start, key: str) -> Known:
        """In another browser. An id can be guessed, so it alone opens nothing."""
        session = start.recruitment.get("SESSION_ID")
        if not (run.session and session and compare_digest(_hashed(run.session), _hashed(session))):
            raise Refusal(
                "This study has already been started with this id, and can be taken only once. To "
                "carry on, please open it in the browser in which you began."
            )
        self.database.add_key(_hashed(key), run.run)
        return self._known(run)

    def claim(self, start: Start, key: str) -> Known:
        """Begin a run, on the list that best keeps the cells balanced."""
        if known := self.arrive(start, key):
            if known.run != start.run:
                raise Refusal("You have begun this study elsewhere meanwhile. Please reload.")
            return known
        runs = self.database.runs(self.study, start.simulated)
        held = (each.list for each in runs if self.state(each) != "dropped out")
        lists = self.protocol.list_count(self.collect.participants)
        number = next_list(held, lists, len(self.protocol.cells))
        entry = start.model_copy(update={"list": number, "protocol": self.protocol.values})
        if not (run := self.database.add_run(entry, _hashed(key), self.clock())):
            raise Refusal("The study could not be started. Please open it in a private window.")
        return self._known(run)

    def save(self, records: list[Start | Shown | Ended], key: str) -> Known:
        """Store records that fit the participant's list."""
        run = self.database.owned_by(_hashed(key))
        if run is None or run.study != self.study or any(it.run != run.run for it in records):
            raise Refusal("The server does not know this participant.")
        trials = [each for each in records if not isinstance(each, Start)]  # which `claim` saved
        if not all(self.protocol.fits(run.list, each) for each in trials):
            raise Refusal("These are not the trials of this study.")
        run = self.database.add_records(run, trials, self.clock())
        if self.state(run) == "finished":
            self.database.checkpoint()
        return self._known(run)

    def progress(self, simulated: bool) -> dict[str, dict[str, int]]:
        """By cell, how many people are in each state."""
        cells = [", ".join(each.values()) for each in self.protocol.cells]
        counts = {cell: dict.fromkeys(STATES, 0) for cell in cells}
        for run in self.database.runs(self.study, simulated):
            counts[cells[run.list % len(cells)]][self.state(run)] += 1
        return counts
