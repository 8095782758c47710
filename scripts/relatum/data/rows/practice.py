"""Rows that look like practice, by a value, a header or their file's name."""

from collections.abc import Iterator

import pandas as pd

from relatum.core.errors import InputError
from relatum.data import names
from relatum.data.cells import NO, where
from relatum.data.parsing.headers import canonical
from relatum.data.rows.episodes import MOST_KINDS
from relatum.data.rows.export import Export


class Practice(InputError):
    """Practice that comes before all other trials, with the `keep` that leaves it out."""

    def __init__(self, message: str, header: str, others: list[str]) -> None:
        super().__init__(message)
        self.header, self.others = header, others


def refuse(export: Export, headers: list[str]) -> None:
    """Unless `keep` already chooses by that column. `headers` are the unread ones to look at."""
    text, problems = export.text, export.problems
    if "practice" in problems.reading.confirmed:
        return
    found = [each for each in _marked(export, headers) if _is_a_phase(each[1], text)]
    if found:
        # The column that marks most, as a response's own leaves out missed trials.
        header, rows, others = max(
            found, key=lambda it: (it[1].sum(), it[0] in names.MACHINE, -len(it[2]))
        )
        words = f"{rows.sum():,} trials look like practice, by {header}. To leave them out, add"
        problems.ask("practice", words + problems.keep_line(header, others), "If they count")
        is_late = rows & (~rows).groupby([text["participant"], text["file"]]).cummax()
        if is_late.any() or len(problems.lines) > 1:
            problems.refuse()
        raise Practice(problems.message(), header, others)
    paths = {name: str(file.document.relative) for name, file in export.files.items()}
    rows = where(text["file"], lambda it: paths[it] in names.PRACTICE)
    if _is_a_phase(rows, text):
        words = f"{rows.sum():,} trials look like practice, by their files' names. To leave them "
        files = export.ignore_line(list(text.loc[rows, "file"].unique()))
        problems.ask("practice", f"{words}out, add these or a pattern{files}", "If they count")
        problems.raise_any()


def _marked(export: Export, headers: list[str]) -> Iterator[tuple[str, pd.Series, list[str]]]:
    """Each column's header, the rows that it marks, and its other values."""
    text, decided = export.text, set(map(canonical, export.problems.reading.keep))
    columns = {header: export.other(header) for header in headers}
    for name in ("block", "session", "item"):
        if len(own := export.sources.get(name, [])) == 1 and canonical(own[0]) not in decided:
            columns[own[0]] = text[name]
    for header, column in columns.items():
        values = list(column.unique())
        if header in names.PRACTICE:  # a loop of this name counts from 0, and is empty elsewhere
            marks = [it for it in values if it and ("" in values or it.casefold() not in NO)]
        else:
            marks = [it for it in values[:1000] if len(it) < 60 and it in names.PRACTICE]
        others = [each for each in values if each not in marks]
        is_item = [header] == export.sources.get("item")
        if marks and (len(others) <= MOST_KINDS or is_item) and not _is_a_word(marks, is_item):
            yield header, column.isin(marks), others


def _is_a_word(marks: list[str], is_item: bool) -> bool:
    """A list of words to learn may well have "example" in it."""
    return is_item and len(marks) == 1


def _is_a_phase(rows: pd.Series, text: pd.DataFrame) -> bool:
    """Whether they are the smaller part, and of people who have other trials too."""
    is_mixed = rows.groupby(text["participant"]).nunique() > 1
    return bool(0 < rows.mean() <= 0.5 and is_mixed.any())
