"""A table of people or of items, joined on to the export's rows."""

from collections.abc import Iterable

import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.cells import APART, folded, is_absent, recoded, shown, where, whole
from relatum.data.formats.documents import on_disk
from relatum.data.formats.gathering import Gatherer, Headers
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED, Joined


def _item_key(text: str) -> str:
    """A table may name an image by its file, where the trials have HTML."""
    files, words = shown(text)
    return folded(files or words)


class Join:
    """`what` is `people` or `items`, and `by` has the headers that name them in the trials."""

    def __init__(
        self, what: str, joined: Joined, headers: Headers, by: list[str], problems: Problems
    ) -> None:
        self.what, self.joined, self.problems = what, joined, problems
        by = [joined.by] if joined.by else by
        cells = self._read(Headers([*headers.named, *by], headers.usual), by)
        table = cells.drop(columns=by).set_index(self._keys(cells[by])).drop("", errors="ignore")
        if table.columns.empty:
            problems.refuse(
                f"{joined.file} has no column that is read. Name its columns under `columns`, "
                "`between`, `within` or `keep`"
            )
        groups = table.mask(table == "").groupby(level=0)
        for name, counts in groups.nunique().items():
            if len(twice := counts.index[counts > 1]):
                problems.add([f"{joined.file} has several values of {name} for {_named(twice)}"])
        self.table = groups.first().fillna("")

    def _read(self, headers: Headers, by: list[str]) -> pd.DataFrame:
        gatherer, joined = Gatherer(headers, self.joined.sheet), self.joined
        file = gatherer.add(on_disk(joined.path)[0])
        if file.unusable:
            raise file.unusable
        self.problems.add(file.faults)
        if not file.keys.issuperset(by):
            advice = line(self.what, {"file": joined.file, "by": NEEDED})
            self.problems.refuse(
                f"{joined.file} has no column {listing(by)}. It has {listing(file.header, 30)}. "
                f"Say which names the {self.what}, as in{advice}"
            )
        return gatherer.gathered().cells.apply(recoded, function=str.strip)

    def _keys(self, columns: pd.DataFrame) -> pd.Series:
        key = _item_key if self.what == "items" else whole
        first, *more = (recoded(column, key) for _, column in columns.items())
        return first.str.cat(more, sep=APART).str.rstrip(APART) if more else first

    def onto(self, cells: pd.DataFrame, by: pd.DataFrame, expected: pd.Series) -> None:
        """Adds the table's columns to the cells. It is `expected` to have something for some."""
        file, keys = self.joined.file, self._keys(by)
        rows = self.table.index.get_indexer(pd.Index(keys))
        lacking = _named(keys[(rows < 0) & expected & (keys != "")].unique())
        if (rows < 0).all():
            self.problems.refuse(
                f"{file} names {_named(self.table.index[:4])}, and the trials only {lacking}. "
                f"Spell them alike, or name another of its columns under `{self.what}.by`"
            )
        if lacking:
            self.problems.account.notes.append(f"{file} has no row for {lacking}.")
        for name, column in self.table.items():
            given = pd.Series([*column, ""], dtype=object).iloc[rows].set_axis(cells.index)
            cells[name] = self._merged(name, cells[name], given, keys) if name in cells else given

    def _merged(self, name: str, own: pd.Series, given: pd.Series, keys: pd.Series) -> pd.Series:
        has_own = ~where(own, is_absent)
        differs = (
            has_own & ~where(given, is_absent) & (recoded(own, folded) != recoded(given, folded))
        )
        if who := _named(keys[differs].unique()):
            self.problems.add([f"{self.joined.file} and the trials disagree on {name} for {who}"])
        return given.mask(has_own, own.astype(object))


def _named(keys: Iterable[str]) -> str:
    return listing(repr(key.replace(APART, ", ")[:40]) for key in keys)
