"""The three raw files of Aho, Roads and Love. See docs/explanation/papers.md."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from relatum.alignment.raw_files import RAW_FILES, raw_files
from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.data import limits
from relatum.data.columns import LOCATIONS
from relatum.data.description import write_trials
from relatum.data.import_log import ImportLog
from relatum.data.locations import unchanged
from relatum.data.parsing import numbers
from relatum.data.parsing.sheets import SEPARATORS, split_rows
from relatum.data.parsing.text import decoded
from relatum.data.problems import Problems
from relatum.data.reading import Reading, Source
from relatum.data.rows.labels import relabel
from relatum.data.trials import from_rows

FIELDS = dict(zip(RAW_FILES, (17, 6, 9), strict=True))
ROUNDS_OBSERVED = 2
OPENS = {"trial-maintrial": "choice", "trial-generalisation": "generalise"}
PLACES = ("target_x", "target_y", "feature_1", "feature_2")
COLUMNS = ("trial", "block", "kind", "item", *PLACES, *LOCATIONS[2:])
Row = tuple[int, list[str]]


class Event(NamedTuple):
    """One row of the authors' event log."""

    time: float
    row: int
    type: str
    number: str
    trial_id: str
    detail: str


@dataclass
class Trial:
    """The events from the opening of one trial to the next."""

    kind: str
    opened: Event
    clicks: list[Event] = field(default_factory=list)
    submits: list[Event] = field(default_factory=list)


def read_raw_logs(folder: Path, reading: Reading) -> tuple[pd.DataFrame, ImportLog]:
    """The trial table from the authors' three files, and what became of their rows."""
    limits.check_sizes(str(folder), raw_files(folder))
    problems = Problems(f"The raw logs in {folder}", reading)
    assignments, events, maps = (_by_participant(folder / name, problems) for name in RAW_FILES)
    problems.raise_any()
    rows, notes, without = [], [], sorted(set(assignments) - set(events))
    for participant, logged in events.items():
        reader = _Reader(folder / RAW_FILES[1], participant, problems)
        trials = reader.trials(logged)
        own = {tuple(cells[1:3] + cells[4:6]) for _, cells in assignments.get(participant, [])}
        if not trials:
            without.append(participant)
        elif len(own) != 1:
            reader.refuse(logged[0][0], f"has {len(own)} different rows in {RAW_FILES[0]}")
        else:
            person = dict(zip(("age", "gender", "alignment", "rotation"), own.pop(), strict=True))
            rows += [person | row for row in reader.rows(trials, maps.get(participant, []))]
            notes += reader.notes
    if not rows:
        problems.add(["nobody has any trials"])
    problems.raise_any()
    if without:
        notes.append(f"Assigned, but with no trials: {listing(sorted(without), 50)}.")
    text = (
        pd.DataFrame(rows)
        .fillna("")
        .replace({name: {"n": "", "N": ""} for name in ("age", *PLACES)})
    )
    for name in set(reading.labels) & set(text):
        text[name] = relabel(text[name], reading.labels[name])
    problems.account.files, problems.account.notes = len(RAW_FILES), sorted(notes)
    return from_rows(text, problems), problems.account


def _by_participant(path: Path, problems: Problems) -> dict[str, list[Row]]:
    """Identical rows count once. A title or a header above the data is skipped."""
    text, width = decoded(str(path), path.read_bytes()), FIELDS[path.name]
    separator = max(SEPARATORS, key=text.count)
    people: dict[str, list[Row]] = defaultdict(list)
    seen, faults = set(), []
    for number, row in split_rows(str(path), io.StringIO(text, newline=None), separator):
        cells = [cell.strip() for cell in row]
        if (not people and _is_heading(cells)) or not any(cells) or tuple(cells) in seen:
            continue
        seen.add(tuple(cells))
        if len(cells) < width or any(cells[width:]):
            faults.append(f"{path}, row {number}: {len(cells)} fields, where {width} are expected")
        people[cells[0]].append((number, cells[:width]))
    problems.add(faults)
    return people


def _is_heading(cells: list[str]) -> bool:
    return sum(map(bool, cells)) < 3 or all(_number(cell) is None for cell in cells)


def _number(text: str) -> float | None:
    try:
        value = numbers.parse(text, {"."})
    except ValueError:
        return None
    return value if value == value else None


class _Reader:
    """One participant's events."""

    def __init__(self, path: Path, participant: str, problems: Problems) -> None:
        self.path, self.participant, self.problems = path, participant, problems
        self.notes: list[str] = []

    def refuse(self, row: int, fault: str) -> None:
        self.problems.add([f"{self.path}, row {row}, participant {self.participant!r}: {fault}"])

    def note(self, event: Event, text: str) -> None:
        self.notes.append(f"Participant {self.participant}, event row {event.row}: {text}.")

    def trials(self, logged: list[Row]) -> list[Trial]:
        events = []
        for row, (_, kind, time, count, trial_id, detail) in logged:
            if (moment := _number(time)) is None:
                self.refuse(row, f"the time {time!r} is not a number")
            else:
                events.append(Event(moment, row, kind.lower(), count, trial_id, detail.lower()))
        trials: list[Trial] = []
        opened: dict[float | None, Trial] = {}
        for event in sorted(events, key=lambda each: (each.time, each.type != "load", each.detail)):
            number = _number(event.number)
            if event.type == "unsupervised":
                trials.append(Trial("observe", event))
            elif event.type == "load" and event.detail in OPENS and number not in opened:
                opened[number] = Trial(OPENS[event.detail], event)
                trials.append(opened[number])
            elif event.type in ("click", "submit") and number in opened:
                (opened[number].clicks if event.type == "click" else opened[number].submits).append(
                    event
                )
        return trials

    def rows(self, trials: list[Trial], map_rows: list[Row]) -> list[dict[str, object]]:
        houses = {cells[1].lower(): cells[2:6] for _, cells in map_rows}
        main = [c for _, c in map_rows if (c[7].lower(), c[8].lower()) == ("main", "trial")]
        places = {key: cells[2:6] for cells in main if (key := _number(cells[6])) is not None}
        items = {key: i + 1 for i, key in enumerate(sorted(places))}
        rows: list[dict[str, object]] = []
        for trial, block in self._in_blocks(trials, max(len(items), 1)):
            event, foil = trial.opened, ["", ""]
            if trial.kind == "generalise":
                item, place = len(items) + 1, houses.get("zeroshot-correct")
                foil = houses.get("zeroshot-incorrect", foil)[:2]
            else:
                key = _number(event.detail if trial.kind == "observe" else event.trial_id)
                item, place = (0, None) if key not in places else (items[key], places[key])
            if place is None:
                self.refuse(event.row, f"{RAW_FILES[2]} has no house for this trial")
                break
            response = self._response(trial, houses, place[:2])
            values = [str(len(rows) + 1), block, trial.kind, str(item), *place, *response, *foil]
            origin = {"participant": self.participant, "file": str(self.path), "row": event.row}
            rows.append(origin | dict(zip(COLUMNS, values, strict=True)))
        return rows

    def _in_blocks(self, trials: list[Trial], items: int) -> list[tuple[Trial, str]]:
        """An observation takes the block of the next choice. One logged again is dropped."""
        found: list[tuple[Trial, str]] = []
        waiting: list[Trial] = []
        block = 0
        for trial in trials:
            if trial.kind != "observe":
                block = int(_number(trial.opened.number) or 0) // items + 1
                found += [(each, str(block)) for each in [*waiting, trial]]
                waiting = []
                continue
            shown, item = [each.opened.detail for each in waiting], trial.opened.detail
            this_round = shown[items * min(len(shown) // items, ROUNDS_OBSERVED - 1) :]
            waiting.append(trial)
            if item in this_round or len(this_round) == items:
                # The last of one round, logged again, looks like the first of the next until
                # the same item comes once more.
                again = items if shown[items - 1 : items + 1] == [item, item] else -1
                self.note(waiting.pop(again).opened, "an observation logged again counts once")
        return found + [(each, str(block + 1)) for each in waiting]

    def _response(self, trial: Trial, houses: dict[str, list[str]], target: list[str]) -> list[str]:
        """The last house clicked before the last submit."""
        if trial.kind == "observe":
            return ["", ""]
        submit = trial.submits[-1] if trial.submits else None
        clicks = [
            c for c in trial.clicks if submit and c.time <= submit.time and c.detail in houses
        ]
        if not submit or not clicks:
            self.note(trial.opened, "no house was submitted, so the trial has no answer")
            return ["", ""]
        last = [houses[click.detail][:2] for click in clicks if click.time == clicks[-1].time]
        agreeing = [place for place in last if (place == target) == (submit.detail == "correct")]
        if len(agreeing or last) > 1:
            self.note(submit, "two houses were clicked at one instant, so the trial has no answer")
            return ["", ""]
        if not agreeing:
            self.note(submit, f"the log says `{submit.detail}`, but the last click does not agree")
        return (agreeing or last)[0]


def main(job: Job, source: Source) -> None:
    """Turn the authors' three raw files into the trial table."""
    with unchanged(raw_files(path := Path(source.path)), source.digest):
        trials, account = read_raw_logs(path, source.reading)
    write_trials(job.outputs[0].parent, trials, source.reading, account)
