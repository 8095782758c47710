"""The searches that release 2 stored. Today's would not retrace their steps, so it starts from
their networks."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from relatum.core.records import Json
from relatum.core.stored import opens

Cells = list[tuple[Json, int]]  # by its labels, each cell's networks


def upgrade(content: Json) -> Json:
    """A round has the same form as then. Its format tells that it placed networks otherwise."""
    return content


def rounds(folder: Path) -> dict[Path, Cells]:
    """The rounds of release 2 in an experiment's folder."""
    paths = filter(opens, sorted(folder.glob("search/*.json")))
    found = {path: json.loads(path.read_bytes()) for path in paths}
    return {path: it["content"]["cells"] for path, it in found.items() if it.get("format") == 1}


def inherited(
    folder: Path,
    family: list[Json],
    over: str,
    values: list[float],
    most: int,
    is_stored: Callable[[float, int], bool],
) -> Counter[int]:
    """By place in `values`, the most networks that a search of release 2 trained for these curves,
    within the cap."""
    best, places = Counter[int](), {value: i for i, value in enumerate(values)}
    for cells in rounds(folder).values():
        own = {
            labels[over]: count
            for labels, count in cells
            if labels.get(over) in places
            and labels | {over: 0} in (it | {over: 0} for it in family)
        }
        if best.total() < sum(own.values()) <= most and all(is_stored(*it) for it in own.items()):
            best = Counter({places[value]: count for value, count in own.items()})
    return best
