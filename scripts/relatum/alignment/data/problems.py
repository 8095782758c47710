"""Collect all that is wrong with a table, so that the user hears it at once."""

from collections.abc import Iterable, Sequence

import pandas as pd

from relatum.alignment.data import numbers
from relatum.core.errors import InputError

SHOWN = 5  # of each kind
MOST_LINES = 100


class Problems:
    def __init__(self, what: str) -> None:
        self.what = what
        self.lines: list[str] = []
        self.headers: dict[str, str] = {}  # the user's name for a column of ours

    def add(self, lines: Sequence[str], total: int = 0) -> None:
        """Problems of one kind."""
        self.lines += lines[:SHOWN]
        if (rest := max(total, len(lines)) - SHOWN) > 0:
            self.lines.append(f"... and {rest:,} more like these")

    def at(self, rows: pd.DataFrame, column: str, fault: str, show: bool = True) -> None:
        """`rows` have their `file`, `row` and `participant`."""
        lines = []
        for _, row in rows.head(SHOWN).iterrows():
            value = f"{row[column]:.12g}" if isinstance(row[column], float) else row[column]
            who = f", participant {row['participant']!r}" if row["participant"] else ""
            where = f"{row['file']}, row {row['row']}, column {self.headers.get(column, column)}"
            lines.append(f"{where}{who}: " + (f"{value[:60]!r} " if show else "") + fault)
        self.add(lines, len(rows))

    def raise_any(self) -> None:
        if self.lines:
            rest = ["... and more"] if len(self.lines) > MOST_LINES else []
            lines = "\n  ".join(self.lines[:MOST_LINES] + rest)
            raise InputError(f"{self.what} cannot be used.\n  {lines}")


def parse_numbers(
    table: pd.DataFrame, columns: Iterable[str], decimal: str | None, problems: Problems
) -> pd.Series:
    """Turn these columns from text to numbers. Returns which rows could be read."""
    texts = {column: table[column].unique() for column in columns}
    every = (text for each in texts.values() for text in each)
    marks = {decimal} if decimal else numbers.decimal_marks(every)
    readable = pd.Series(True, table.index)
    for column, distinct in texts.items():
        values: dict[str, float] = {}
        faults: dict[str, list[str]] = {}
        for text in distinct:
            try:
                values[text] = numbers.parse(text, marks)
            except ValueError as error:
                faults.setdefault(str(error), []).append(text)
        for fault, wrong in faults.items():
            unreadable = table[column].isin(wrong)
            problems.at(table[unreadable], column, fault)
            readable &= ~unreadable
        table[column] = table[column].map(values).astype(float)
    return readable
