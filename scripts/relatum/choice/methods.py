"""A choice task in words, for a report's methods and for whoever gets the data."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from relatum.choice.design import Design
from relatum.choice.settings import TaskKeys
from relatum.core.prose import capital, counted, joined

TRIALS = {
    "practice": ("practice trial", " (not analysed)"),
    "study": ("study trial", ""),
    "answer": ("choice", " after which the right answer was shown"),
    "verdict": ("choice", " after which they were told only whether they were right"),
    "": ("choice", " after which the reward was shown"),
    "none": ("choice", " with no feedback"),
    "generalise": ("generalisation trial", " with no feedback"),
}
SHUFFLED = {
    "blocks": "the order of the blocks",
    "trials": "the order of the trials within each part of a block",
    "options": "the options' places on each trial",
    "sides": "the options' places",
}


@dataclass(frozen=True)
class TaskSummary:
    """What the report is told of a task."""

    description: str
    cells: tuple[dict[str, str], ...]
    is_waiting: bool  # for anyone to finish, with no simulated people meanwhile


def sentences(design: Design, keys: TaskKeys, people: str) -> Iterator[str]:
    """`people` is the subject of the first."""
    by_cell: dict[str, list[str]] = {}
    for cell, blocks in zip(design.cells, design.blocks, strict=True):
        own = (row for block in blocks for row in block)
        counts = Counter(row.kind if row.kind in TRIALS else row.feedback for row in own)
        parts = [
            counted(counts[it], noun) + more for it, (noun, more) in TRIALS.items() if counts[it]
        ]
        analysed = sum(any(row.kind != "practice" for row in block) for block in blocks)
        words = f"{counted(analysed, 'block')}, with a total of {joined(parts)}"
        by_cell.setdefault(words, []).append(" and ".join(cell))
    if len(by_cell) == 1:
        yield f"{people} took {words}."
    else:
        yield f"{people} took one of {len(by_cell)} forms of the task."
        yield from (f"For {joined(cells)} it had {it}." for it, cells in by_cell.items())
    sizes = {len(row.options) for row in design.table.rows if row.options}
    names = [it.replace("arrow", "arrow ") if it[1:] else it.upper() for it in keys.keys or ()]
    means = f"with the keys {joined(names)}" if names else "by pressing buttons"
    within = f", within {keys.deadline:,} ms or else the trial was missed" if keys.deadline else ""
    yield f"They chose among {joined(map(str, sorted(sizes)), 'or')} options {means}{within}."
    if shuffled := [words for name, words in SHUFFLED.items() if name in design.shuffle]:
        verb = "was" if design.shuffle in (["blocks"], ["trials"]) else "were"
        yield f"{capital(joined(shuffled))} {verb} drawn at random for each trial list."
    if "trials" not in design.shuffle:
        yield "Within a block, the trials came in the order of the task's table."
    rows = design.table.rows
    times = [f"a fixation cross for {keys.timings.gap:,} ms"] * (keys.timings.gap > 0)
    times += [f"a study trial for {keys.timings.study:,} ms"] * any(not it.options for it in rows)
    times += [f"feedback for {keys.timings.feedback:,} ms"] * any(
        it.feedback != "none" for it in rows
    )
    if times:
        yield f"They saw {joined(times)}."
