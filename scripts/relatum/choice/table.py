"""A task's table: each row checked, with its options, outcomes and feedback settled."""

import csv
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

from relatum.choice import pictures
from relatum.choice.pictures import Picture
from relatum.choice.settings import Feedback, TaskKeys
from relatum.choice.sheet import COLUMNS, Sheet
from relatum.core.errors import listing
from relatum.data.parsing import numbers
from relatum.data.parsing.headers import canonical

MOST_OPTIONS, MOST_TRIALS, MOST_CHARACTERS = 20, 2000, 500
MOST_TEXT_BYTES = 300_000  # since each person's first record holds the table
KINDS = {kind: kind for kind in ("study", "choice", "test", "practice", "generalise")} | {
    **{"": "choice", "observe": "study", "observation": "study"},
    **dict.fromkeys(("generalize", "generalisation", "generalization"), "generalise"),
}


@dataclass(frozen=True)
class Row:
    """A trial, or `n_trials` that are alike."""

    number: int  # in the file
    block: str
    kind: str
    item: str
    options: tuple[str, ...]
    target: str
    rewards: tuple[float, ...]  # by option, as are the probabilities of getting them
    probabilities: tuple[float, ...]
    feedback: str  # `answer`, `verdict`, `none`, or empty for the reward alone
    prompt: str
    n_trials: int
    levels: tuple[str, ...]  # of the conditions. An empty one stands for all
    factors: dict[str, str]

    @property
    def stakes(self) -> tuple[float, ...]:
        """What each option can pay, if the person is told. A verdict is a reward of 1 or 0."""
        if self.feedback == "verdict":
            return tuple(float(it == self.target) for it in self.options)
        return () if self.feedback == "none" else self.rewards


@dataclass(frozen=True)
class Table:
    """The rows of a task, and the pictures that they name."""

    path: Path
    conditions: list[str]
    rows: list[Row]
    pictures: dict[str, Picture]

    @cached_property
    def options(self) -> dict[str, int]:
        """The number of every option and target."""
        every = (it for row in self.rows for it in (*row.options, row.target) if it)
        return {name: number for number, name in enumerate(dict.fromkeys(every))}

    @cached_property
    def text(self) -> str:
        """All that a person can be shown, as a CSV file that reads as the same task. It is the same
        however the table was saved, and has its pictures under their names in the site."""

        def cell(value: object) -> str:
            if isinstance(value, tuple):
                return "|".join(map(cell, value))
            if isinstance(value, float):
                return repr(value).removesuffix(".0")
            return self.pictures[str(value)].name if value in self.pictures else str(value)

        writer = csv.writer(file := io.StringIO(), lineterminator="\n")
        writer.writerow([*COLUMNS, *map(canonical, self.conditions)])
        for row in self.rows:
            writer.writerow([*(cell(getattr(row, name)) for name in COLUMNS), *row.levels])
        return file.getvalue()


def read_table(keys: TaskKeys, sheet_name: str | None = None, decimal: str | None = None) -> Table:
    """Raises an InputError that lists the rows at fault."""
    sheet = Sheet(Path(keys.task).expanduser(), sheet_name)
    reader, rows = _RowReader(sheet, keys, decimal), []
    for number, cells in sheet.rows.items():
        try:
            rows.append(reader.row(number, dict.fromkeys(COLUMNS, "") | cells))
        except ValueError as error:
            sheet.fault(number, str(error))
    table = Table(sheet.path, keys.conditions, rows, reader.pictures)
    if (size := sum(it.size for it in table.pictures.values())) > pictures.MOST_BYTES_IN_ALL:
        sheet.faults.append(
            f"its pictures have {size / 1e6:,.0f} MB, and the limit is "
            f"{pictures.MOST_BYTES_IN_ALL // 10**6} MB"
        )
    if len(table.text.encode()) > MOST_TEXT_BYTES:
        sheet.faults.append(
            f"its trials have over {MOST_TEXT_BYTES // 1000} kB of text, which is the limit. Rows "
            "that are alike can be one, with their count in `n_trials`"
        )
    sheet.raise_any()
    return table


def _parted(cell: str) -> tuple[str, ...]:
    return tuple(it.strip() for it in cell.split("|")) if cell else ()


def _label(cell: str) -> str:
    """The same for all spellings of a level. A spreadsheet may write 1 as 1.0."""
    return " ".join(cell.casefold().split()).removesuffix(".0")


class _RowReader:
    """Reads one row at a time, and raises ValueError with its first fault."""

    def __init__(self, sheet: Sheet, keys: TaskKeys, decimal: str | None) -> None:
        self.sheet, self.keys, self.pictures = sheet, keys, dict[str, Picture]()
        self.spellings: dict[tuple[str, str], str] = {}
        cells = (
            row.get(it, "") for row in sheet.rows.values() for it in ("rewards", "probabilities")
        )
        amounts = (it.rstrip("% ") for cell in cells for it in _parted(cell))
        self.marks = {decimal} if decimal else numbers.decimal_marks(amounts)
        headers = {canonical(it): it for it in sheet.factors}
        if absent := [it for it in keys.conditions if canonical(it) not in headers]:
            sheet.faults.append(
                f"`conditions` names {listing(absent)}, and the table's own columns are "
                f"{listing(sheet.factors) or 'none'}"
            )
        sheet.raise_any()
        self.conditions = [headers[canonical(it)] for it in keys.conditions]
        self.has_blocks = any(row.get("block") for row in sheet.rows.values())
        self.has_options = any(row.get("options") for row in sheet.rows.values())
        self.targets: dict[str, dict[str, None]] = {}  # by block
        for row in sheet.rows.values():
            self.targets.setdefault(_label(row.get("block", "")), {})[row.get("target", "")] = None

    def row(self, number: int, cells: dict[str, str]) -> Row:
        if not (kind := KINDS.get(cells["kind"].casefold())):
            raise ValueError(f"`kind` is {cells['kind']!r}, and none of {listing(list(KINDS)[:5])}")
        if self.has_blocks and not cells["block"] and kind not in ("practice", "generalise"):
            raise ValueError("`block` is empty")
        options = () if kind == "study" else self._options(cells)
        target = self._target(cells["target"], options)
        if kind == "study" and not (cells["item"] or target):
            raise ValueError("a study trial needs an `item` or a `target` to show")
        for shown in (cells["item"], target, *options):
            self._note_picture(shown)
        probabilities = self._amounts("probabilities", cells, options)
        if not all(0 <= it <= 1 for it in probabilities):
            raise ValueError("`probabilities` must lie from 0 to 1. Write 80% with its sign")
        rewards = self._amounts("rewards", cells, options) or (1.0,) * len(probabilities)
        return Row(
            number=number,
            block=self._level("block", cells),
            kind=kind,
            item=cells["item"],
            options=options,
            target=target,
            rewards=rewards,
            probabilities=probabilities,
            feedback=self._feedback(cells, kind, bool(target), bool(rewards)),
            prompt=cells["prompt"],
            n_trials=_count(cells["n_trials"]),
            levels=tuple(self._level(it, cells) for it in self.conditions),
            factors={it: cells[it] for it in self.sheet.factors if it not in self.conditions},
        )

    def _level(self, header: str, cells: dict[str, str]) -> str:
        cell = cells[header].removesuffix(".0")
        return self.spellings.setdefault((header, _label(cell)), cell)

    def _options(self, cells: dict[str, str]) -> tuple[str, ...]:
        """A table with no options offers the targets of the block, in an order that tells none."""
        targets = sorted(filter(None, self.targets[_label(cells["block"])]))
        options = _parted(cells["options"]) if self.has_options else tuple(targets)
        given = f"`options` is {cells['options'][:60]!r}, and" if self.has_options else "its block"
        if len(options) < 2 or not all(options):
            raise ValueError(f"{given} needs two options or more, with | between them")
        if len(set(options)) < len(options):
            raise ValueError(f"{given} has an option twice")
        if len(options) > MOST_OPTIONS:
            raise ValueError(f"it has {len(options)} options, and the limit is {MOST_OPTIONS}")
        if self.keys.keys and len(options) > len(self.keys.keys):
            raise ValueError(f"it has {len(options)} options, and `keys` has {len(self.keys.keys)}")
        return options

    @staticmethod
    def _target(cell: str, options: tuple[str, ...]) -> str:
        if not cell or not options or cell in options:
            return cell
        if len(alike := [it for it in options if _label(it) == _label(cell)]) != 1:
            raise ValueError(f"`target` is {cell[:60]!r}, and none of {listing(options)}")
        return alike[0]

    def _note_picture(self, cell: str) -> None:
        if len(cell) > MOST_CHARACTERS:
            raise ValueError(f"{cell[:30]!r}… has over {MOST_CHARACTERS} characters, the limit")
        try:
            if cell not in self.pictures and (it := pictures.picture(cell, self.sheet.path.parent)):
                self.pictures[cell] = it
        except ValueError as error:
            raise ValueError(f"{cell!r} {error}") from None

    def _amounts(
        self, name: str, cells: dict[str, str], options: tuple[str, ...]
    ) -> tuple[float, ...]:
        """One reward may stand for all the options, where they differ in its probability."""
        parts = _parted(cells[name]) if options else ()
        if name == "rewards" and len(parts) == 1 and cells["probabilities"]:
            parts *= len(options)
        if parts and len(parts) != len(options):
            raise ValueError(
                f"`{name}` is {cells[name][:60]!r}, and needs a number for each of the "
                f"{len(options)} options, with | between them"
            )
        if parts and not self.has_options:
            raise ValueError(f"`{name}` needs a column `options`, to say whose each is")
        found = []
        for part in parts:
            is_percent = name == "probabilities" and part.endswith("%")
            try:
                value = numbers.parse(part[: -1 if is_percent else None].strip(), self.marks)
                if value != value:
                    raise ValueError("is not a number")
            except ValueError as error:
                raise ValueError(f"in `{name}`, {part[:60]!r} {error}") from None
            found.append(round(value / 100, 12) if is_percent else value)
        return tuple(found)

    def _feedback(self, cells: dict[str, str], kind: str, has_target: bool, pays: bool) -> str:
        own, known = cells["feedback"].casefold(), get_args(Feedback)
        if own and own not in known:
            raise ValueError(f"`feedback` is {cells['feedback']!r}, and none of {listing(known)}")
        if kind not in ("choice", "practice"):
            if own not in ("", "none") and kind != "study":
                raise ValueError(f"a trial of the kind {kind} has no feedback. Make it a `choice`")
            return "none"
        feedback = own or self.keys.feedback or ("" if pays else "answer")
        if feedback == "verdict" and pays:
            raise ValueError("it has rewards, so its feedback cannot be a `verdict`")
        if feedback in ("answer", "verdict") and not has_target:
            if pays:
                return ""
            if own or self.keys.feedback or "target" in self.sheet.headers:
                raise ValueError(
                    "it has no `target` or rewards to give feedback on. If no answer is right, "
                    "make its `kind` test"
                )
            return "none"
        return feedback


def _count(cell: str) -> int:
    count = (cell or "1").removesuffix(".0")
    if not (count.isdecimal() and len(count) < 9 and 1 <= int(count) <= MOST_TRIALS):
        raise ValueError(f"`n_trials` is {cell[:60]!r}, and must be from 1 to {MOST_TRIALS:,}")
    return int(count)
