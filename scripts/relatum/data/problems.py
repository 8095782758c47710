"""Collect all that is wrong with a table, so that the user hears it at once."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

import pandas as pd

from relatum.core.errors import InputError
from relatum.data import names
from relatum.data.advice import added, line
from relatum.data.import_log import ImportLog
from relatum.data.parsing import numbers
from relatum.data.reading import NEEDED, Doubt, Reading

SHOWN = 5  # of each kind
MOST_LINES = 100


class Problems:
    """What stops a run. What was done and assumed goes into its `account`."""

    def __init__(self, what: str, reading: Reading) -> None:
        self.what, self.reading = what, reading
        self.account = ImportLog()
        self.is_growing = False  # people are still coming, so a between cell may be empty
        self.may_lack_misses = False  # `keep` has left out rows with no response
        self.lines: list[str] = []
        self.headers: dict[str, str] = {}  # the user's name for a column of ours

    def add(self, lines: Sequence[str], total: int = 0, advice: str = "") -> None:
        """Problems of one kind."""
        self.lines += lines[:SHOWN]
        if (rest := max(total, len(lines)) - SHOWN) > 0:
            self.lines.append(f"... and {rest:,} more like these")
        if lines and advice:
            self.lines.append(f"  {advice}")

    def at(
        self, rows: pd.DataFrame, column: str, fault: str, show: bool = True, advice: str = ""
    ) -> None:
        """`rows` have their `file`, `row` and `participant`."""
        lines, show = [], show and not self.is_personal(column)
        for _, row in rows.head(SHOWN).iterrows():
            value = f"{row[column]:.12g}" if isinstance(row[column], float) else row[column]
            who = f", participant {row['participant']!r}" if row["participant"] else ""
            where = f"{row['file']}, row {row['row']}, column {self.header(column)}"
            lines.append(f"{where}{who}: " + (f"{value[:60]!r} " if show else "") + fault)
        self.add(lines, len(rows), advice)

    def ask(self, doubt: Doubt, words: str, if_meant: str = "If that is as it should be") -> None:
        """A problem, unless the config has confirmed that it is none."""
        if doubt not in self.reading.confirmed:
            self.add([f"{words}\n    {if_meant}, add{self.confirming(doubt)}"])

    def confirming(self, doubt: Doubt) -> str:
        return line("confirmed", [*self.reading.confirmed, doubt])

    def message(self, *problems: str) -> str:
        lines = [*self.lines, *problems]
        rest = ["... and more"] if len(lines) > MOST_LINES else []
        text = "\n  ".join(lines[:MOST_LINES] + rest)
        return f"{self.what} cannot be used.\n  {text}"

    def refuse(self, *problems: str) -> NoReturn:
        raise InputError(self.message(*problems))

    def raise_any(self) -> None:
        if self.lines:
            self.refuse()

    def header(self, column: str) -> str:
        return self.headers.get(column, column)

    def is_personal(self, column: str) -> bool:
        """Whether its values must stay out of messages, which go into logs."""
        is_covariate = column in self.reading.columns_of(self.reading.covariates)
        return is_covariate or column in names.PERSONAL or self.header(column) in names.PERSONAL

    def keep_line(self, header: str, values: Iterable[str]) -> str:
        listed = [NEEDED] if self.is_personal(header) else list(values)
        return added("keep", self.reading.keep, {header: listed})

    def labels_line(self, column: str, labels: Mapping[str, str]) -> str:
        key, given = self.reading.key(column), self.reading.labels
        return added("labels", given, {key: {**given.get(key, {}), **labels}})

    def columns_line(self, headers: Mapping[str, object]) -> str:
        keys = {self.reading.key(column): header for column, header in headers.items()}
        return added("columns", self.reading.columns, keys)

    def ignore_line(self, files: Iterable[str]) -> str:
        return line("ignore", [*self.reading.ignore, *list(files)[:20]])


def parse_numbers(table: pd.DataFrame, columns: Iterable[str], problems: Problems) -> pd.Series:
    """Turn these columns from text to numbers. Returns which rows could be read."""
    texts = {column: table[column].unique() for column in columns}
    every, decimal = (text for each in texts.values() for text in each), problems.reading.decimal
    marks: set[str] = {decimal} if decimal else numbers.decimal_marks(every)
    readable = pd.Series(True, table.index)
    for column, distinct in texts.items():
        values, faults = numbers.parse_all(distinct, marks)
        for fault, wrong in faults.items():
            unreadable = table[column].isin(wrong)
            advice = _on_words(column, wrong, problems) if "number" in fault else ""
            problems.at(table[unreadable], column, fault, advice=advice)
            readable &= ~unreadable
        table[column] = table[column].map(values).astype(float)
    return readable


def _on_words(column: str, words: list[str], problems: Problems) -> str:
    if problems.is_personal(column):
        line = problems.columns_line({column: None})
        return f"Replace it under `labels`, or leave this column unread with{line}"
    labels = problems.labels_line(column, dict.fromkeys(words[:12], NEEDED))
    return f'Give its number, or "" if it has none, in{labels}'
