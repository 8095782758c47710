"""Whose records count."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from relatum.alignment.experiment.design import TrialList
from relatum.collect.gathering import Session, check_unchanged, gather
from relatum.collect.protocol import Protocol
from relatum.collect.records import Start, fits
from relatum.data.import_log import ImportLog

FINISHED, UNFINISHED = "finished", "unfinished"
LEFT_OUT = {
    "no_answers": "gave no answer",
    "second_visit": "had taken part before, and only their first run counts",
    "simulated": "are simulated, or came in an automated browser, and people have taken part",
    "other_design": "are simulated on an earlier design",
    "not_the_list": "saved trials that are not those of their list",
    "gaps": "lack trials before their last, as when a file is missing",
}


class Entry(NamedTuple):
    session: Session
    start: Start
    trials: TrialList
    status: str

    @property
    def counts(self) -> bool:
        return self.status not in LEFT_OUT


def entries(
    name: str, folder: Path, protocol: Protocol, account: ImportLog, in_brief: bool = False
) -> list[Entry]:
    """Everyone who consented, in the order in which they began."""
    sessions = gather(folder, account, in_brief)
    check_unchanged(name, sessions, protocol)
    begun = [(each.start, each) for each in sessions if each.start]
    begun.sort(key=lambda it: (it[0].began, it[0].run))
    found = list(_judged(begun, protocol))
    if any(each.counts and not each.start.simulated for each in found):
        found = [it._replace(status="simulated") if it.start.simulated else it for it in found]
    return found


def anyone_finished(name: str, folder: Path, protocol: Protocol) -> bool:
    """Every start of Snakemake asks this, so it spares most of a large database."""
    briefly = (entries(name, folder, protocol, ImportLog(), each) for each in (True, False))
    return any(entry.status == FINISHED for found in briefly for entry in found)


def _judged(begun: list[tuple[Start, Session]], protocol: Protocol) -> Iterator[Entry]:
    have_learnt: set[tuple[str, bool]] = set()
    for start, session in begun:
        trials, shown = protocol.list(start.list), session.shown
        faults = {
            "other_design": start.study != protocol.id,
            "second_visit": (start.who, start.simulated) in have_learnt,
            "not_the_list": not all(fits(each, trials, protocol) for each in shown.values()),
            "no_answers": all(each.response is None for each in shown.values()),
            "gaps": len(shown) != max(shown, default=0),
            UNFINISHED: len(shown) < protocol.trials,
        }
        if shown and start.who:
            have_learnt.add((start.who, start.simulated))
        yield Entry(session, start, trials, next((k for k, it in faults.items() if it), FINISHED))
