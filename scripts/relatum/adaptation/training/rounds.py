"""What a search has asked for so far."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from relatum.core.stored import Stored, opens


@dataclass(frozen=True)
class Round:
    cells: list[tuple[dict[str, Any], int]]  # by its labels, each cell's networks in all rounds
    is_last: bool  # it adds none
    of_release_2: bool = False  # which placed networks by another curve


ROUND = Stored(Round, [lambda content: content | {"of_release_2": True}])


def round_file(folder: Path, search: str, number: int) -> Path:
    return folder / "search" / f"{search}-{number}.json"


def latest_round(folder: Path, search: str) -> Round:
    found = Round([], is_last=False)
    for path in (round_file(folder, search, number) for number in count()):
        if found.is_last or not opens(path):
            break
        found = ROUND.read(path)
    return found


def rounds_of_release_2(folder: Path) -> dict[Path, Round]:
    """Today's search would not retrace their steps, so it starts from their networks."""
    found = {path: ROUND.read(path) for path in sorted(folder.glob("search/*.json")) if opens(path)}
    return {path: each for path, each in found.items() if each.of_release_2}
