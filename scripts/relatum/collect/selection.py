"""Whose records count, and who is behind each id."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO, get_args

from relatum.collect.gathering import Session, extent, gather
from relatum.collect.protocol import Protocol
from relatum.collect.records import RecruitmentKey, Start
from relatum.collect.withdrawn import Withdrawn
from relatum.core.digests import digest
from relatum.core.errors import InputError, listing
from relatum.data.import_log import ImportLog

OWN_ID = re.compile(r"(p-|simulated-)?([0-9a-f]{12})")
FINISHED, UNFINISHED = "finished", "unfinished"
LEFT_OUT = {
    "no_answers": "gave no answer",
    "second_visit": "had taken part before, and only their first run counts",
    "simulated": "are simulated, or came in an automated browser, and people have taken part",
    "other_design": "are simulated on an earlier design",
    "not_the_list": "saved trials that are not those of their list",
    "gaps": "lack trials before their last, as when a file is missing",
}


class Participant(NamedTuple):
    """Someone who consented, with how far they came or why they are left out."""

    session: Session
    start: Start
    status: str

    @property
    def counts(self) -> bool:
        return self.status not in LEFT_OUT


def participants(
    name: str, folder: Path, protocol: Protocol, account: ImportLog, in_brief: bool = False
) -> list[Participant]:
    """Everyone who consented, in the order in which they began."""
    sessions = gather(folder, account, in_brief)
    begun = [(each.start, each) for each in sessions if each.start]
    # Simulated participants do not fix a design.
    if others := [it for it, _ in begun if it.study != protocol.id and not it.simulated]:
        raise protocol.changed(name, others[0].protocol, len(others))
    begun.sort(key=lambda it: (it[0].began, it[0].run))
    found = list(_judged(begun, protocol))
    if any(each.counts and not each.start.simulated for each in found):
        found = [it._replace(status="simulated") if it.start.simulated else it for it in found]
    return found


def anyone_finished(name: str, folder: Path, protocol: Protocol) -> bool:
    """Whether anyone has finished. Every run asks, so it spares most of a large database."""
    briefly = (participants(name, folder, protocol, ImportLog(), each) for each in (True, False))
    return any(each.status == FINISHED for found in briefly for each in found)


def _judged(begun: list[tuple[Start, Session]], protocol: Protocol) -> Iterator[Participant]:
    have_learnt: set[tuple[str, bool]] = set()
    for start, session in begun:
        shown = session.shown
        faults = {
            "other_design": start.study != protocol.id,
            "second_visit": (start.who, start.simulated) in have_learnt,
            "not_the_list": not all(protocol.fits(start.list, each) for each in shown.values()),
            "no_answers": all(each.response is None for each in shown.values()),
            "gaps": len(shown) != max(shown, default=0),
            UNFINISHED: len(shown) < protocol.trials,
        }
        if shown and start.who:
            have_learnt.add((start.who, start.simulated))
        yield Participant(session, start, next((k for k, it in faults.items() if it), FINISHED))


def write_roster(people: Sequence[Participant], file: TextIO) -> None:
    """Write who is behind each id as CSV, to pay or to exclude them. It is never stored."""
    keys, writer = get_args(RecruitmentKey), csv.writer(file, lineterminator="\n")
    headers = ("lab_id" if key == "participant" else key for key in keys)
    writer.writerow(["participant", "status", "n_trials", "began", "simulated", *headers])
    for session, start, status in people:
        ids = (session.ids.get(key, "") for key in keys)
        writer.writerow(
            [session.participant, status, len(session.shown), session.began, start.simulated, *ids]
        )


def named(given: str, sessions: Iterable[Session]) -> list[Session]:
    """Those who have this id in the roster. All from one study on Prolific share its `STUDY_ID`."""
    wanted = given.strip().casefold()
    return [
        each
        for each in sessions
        if wanted in (each.participant, each.run)
        or any(wanted == it.casefold() for key, it in each.ids.items() if it and key != "STUDY_ID")
    ]


def _to_exclude(listed: Sequence[str], folder: Path) -> list[str]:
    """The study's own ids of the people whom a config lists by any id of the roster."""
    if not listed:
        return []
    sessions, gone = gather(folder, ImportLog(), in_brief=True), Withdrawn.read(folder)
    found = {each: named(each, sessions) for each in listed}
    if unknown := [each for each, own in found.items() if not own and not gone.names(each)]:
        raise InputError(
            f"`exclusions.participants` lists {listing(map(repr, unknown))}, but nobody in "
            f"{folder} has such an id. `relatum people` prints the ids. Put one with a leading "
            "zero in quotes."
        )
    return sorted({each.participant for own in found.values() for each in own})


class Snapshot(NamedTuple):
    """What a run needs to know of a folder. It is taken once, since a server may be adding records
    all the while. The run's jobs on a cluster get it by environment variable, and so never open
    the database from their hosts."""

    extent: str
    is_empty: bool  # nobody has finished
    excluded: list[str]

    @staticmethod
    def variable(folder: Path) -> str:
        return f"RELATUM_COLLECTED_{digest(str(folder.resolve()))}"

    @classmethod
    def of(cls, name: str, folder: Path, protocol: Protocol, listed: Sequence[str]) -> "Snapshot":
        """Refuses a design that has changed, and an id to exclude that is nobody's."""
        if given := os.getenv(cls.variable(folder)):
            return cls(*json.loads(given))
        now, is_empty = extent(folder), not anyone_finished(name, folder, protocol)
        return cls(now, is_empty, [] if is_empty else _to_exclude(listed, folder))
