"""`relatum people`: who is behind each id, to pay or to exclude them. It is never stored."""

import csv
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TextIO, get_args

from relatum.collect.records import RecruitmentKey
from relatum.collect.selection import Entry


def write_roster(entries: Sequence[Entry], file: TextIO) -> None:
    keys, writer = get_args(RecruitmentKey), csv.writer(file, lineterminator="\n")
    headers = ("lab_id" if key == "participant" else key for key in keys)
    writer.writerow(["participant", "status", "n_trials", "began", "simulated", *headers])
    for session, start, _, status in entries:
        began = datetime.fromtimestamp(start.began / 1000, UTC).isoformat(timespec="seconds")
        ids = (_inert(start.recruitment.get(key, "")) for key in keys)
        writer.writerow(
            [session.participant, status, len(session.shown), began, start.simulated, *ids]
        )


def _inert(text: str) -> str:
    """A participant chose it, so neither a spreadsheet nor a terminal may act on it."""
    text = "".join(each for each in text if each.isprintable()).strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
