"""Admit participants, hand out lists and take their records. Nothing here knows HTTP."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from secrets import compare_digest

from relatum.alignment.experiment.design import CELLS
from relatum.collect.balance import next_list
from relatum.collect.database import Database, Run
from relatum.collect.protocol import Protocol, list_count
from relatum.collect.records import Ended, Shown, Start, fits
from relatum.collect.settings import Collect

STATES = ("finished", "at work", "dropped out")


class Refusal(Exception):
    """Its message is for the participant."""


@dataclass(frozen=True)
class Known:
    """All that a participant may read: their own state."""

    run: str
    list: int
    began: float
    done: int
    completion: str | None


def _hashed(key: str) -> str:
    return sha256(key.encode()).hexdigest()


class Desk:
    """Simulated participants have cells and places of their own."""

    def __init__(
        self,
        database: Database,
        protocol: Protocol,
        collect: Collect,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.database, self.protocol, self.collect, self.clock = database, protocol, collect, clock
        self.study, self.list = protocol.id, lru_cache(1024)(protocol.list)

    def state(self, run: Run) -> str:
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
        if known := self.arrive(start, key):
            if known.run != start.run:
                raise Refusal("You have begun this study elsewhere meanwhile. Please reload.")
            return known
        runs = self.database.runs(self.study, start.simulated)
        held = (each.list for each in runs if self.state(each) != "dropped out")
        number = next_list(held, list_count(self.collect.participants))
        entry = start.model_copy(update={"list": number, "protocol": self.protocol.values})
        if not (run := self.database.add_run(entry, _hashed(key), self.clock())):
            raise Refusal("The study could not be started. Please open it in a private window.")
        return self._known(run)

    def save(self, records: list[Start | Shown | Ended], key: str) -> Known:
        run = self.database.owned_by(_hashed(key))
        if run is None or run.study != self.study or any(it.run != run.run for it in records):
            raise Refusal("The server does not know this participant.")
        trials = [each for each in records if not isinstance(each, Start)]  # which `claim` saved
        if not all(fits(each, self.list(run.list), self.protocol) for each in trials):
            raise Refusal("These are not the trials of this study.")
        run = self.database.add_records(run, trials, self.clock())
        if self.state(run) == "finished":
            self.database.checkpoint()
        return self._known(run)

    def progress(self, simulated: bool) -> dict[tuple[str, str], dict[str, int]]:
        counts = {cell: dict.fromkeys(STATES, 0) for cell in CELLS}
        for run in self.database.runs(self.study, simulated):
            counts[CELLS[run.list % len(CELLS)]][self.state(run)] += 1
        return counts
