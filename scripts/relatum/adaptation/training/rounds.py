"""What a search has asked for so far."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from relatum.core.stored import Stored, opens
from relatum.migrations import searches


@dataclass(frozen=True)
class Round:
    """The state of a search after one round."""

    cells: list[tuple[dict[str, Any], int]]  # by its labels, each cell's networks in all rounds
    is_last: bool  # it adds none


ROUND = Stored(Round, [searches.upgrade])


def round_file(folder: Path, search: str, number: int) -> Path:
    """Where a round is stored."""
    return folder / "search" / f"{search}-{number}.json"


def latest_round(folder: Path, search: str) -> Round:
    """The last stored round of a search, or an empty one."""
    found = Round([], is_last=False)
    for path in (round_file(folder, search, number) for number in count()):
        if found.is_last or not opens(path):
            break
        found = ROUND.read(path)
    return found
