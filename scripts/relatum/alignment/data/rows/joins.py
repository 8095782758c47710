"""A table of people or of items, joined on to the export's rows."""

from collections.abc import Callable

import pandas as pd

from relatum.alignment.data.advice import line
from relatum.alignment.data.cells import folded, is_absent, plain_number, recoded, shown, where
from relatum.alignment.data.formats.documents import on_disk
from relatum.alignment.data.formats.gathering import Gatherer, Headers
from relatum.alignment.data.problems import Problems
from relatum.alignment.data.reading import Joined
from relatum.core.errors import listing

Key = Callable[[str], str]


def item_key(text: str) -> str:
    """A table may name an image by its file, where the trials have HTML."""
    files, words = shown(text)
    return folded(files or words)


KEYS: dict[str, Key] = {"people": plain_number, "items": item_key}


def read_joined(
    what: str, joined: Joined, headers: Headers, by: list[str], problems: Problems
) -> pd.DataFrame:
    """The columns that we read, with one row for each key. `by` has the trials' headers for it."""
    by = [joined.by] if joined.by else by
    gatherer = Gatherer(Headers([*headers.named, *by], headers.usual), joined.sheet)
    file = gatherer.add(on_disk(joined.path)[0])
    if file.unusable:
        raise file.unusable
    problems.add(file.faults)
    if not file.keys.issuperset(by):
        advice = line(what, {"file": joined.file, "by": file.header[0]})
        problems.refuse(
            f"{joined.file} has no column {listing(by)}. It has {listing(file.header, 30)}. Say "
            f"which names the {what}, as in{advice}"
        )
    table = gatherer.gathered().cells.astype(object).map(str.strip)
    table.index = pd.Index(keys_of(table[by], KEYS[what]))
    table = table.drop(columns=by)[table.index.str.strip("\0") != ""]
    if table.columns.empty:
        problems.refuse(
            f"{joined.file} has no column that is read. Name its columns under `columns`, "
            "`between`, `within` or `keep`"
        )
    for name, column in table.items():
        counts = column[column != ""].groupby(level=0).nunique()
        if len(twice := counts.index[counts > 1]):
            problems.add([f"{joined.file} has several values of {name} for {_named(twice)}"])
    return table.mask(table == "").groupby(level=0).first().fillna("")


def keys_of(columns: pd.DataFrame, key: Key) -> pd.Series:
    first, *more = (recoded(column, key) for _, column in columns.items())
    return first.str.cat(more, sep="\0") if more else first


def join(
    cells: pd.DataFrame, keys: pd.Series, table: pd.DataFrame, file: str, problems: Problems
) -> pd.Series:
    """Adds the table's columns to the cells. Returns which rows it has nothing for."""
    rows = table.index.get_indexer(pd.Index(keys))
    for name, column in table.items():
        given = pd.Series([*column, ""], dtype=object).iloc[rows].set_axis(cells.index)
        if name in cells:
            own = cells[name].astype(object)
            both = ~where(own, is_absent) & ~where(given, is_absent)
            differs = recoded(own[both], folded) != recoded(given[both], folded)
            if differs.any():
                who = _named(pd.Index(keys[both][differs].unique()))
                problems.add([f"{file} and the trials disagree on {name} for {who}"])
            given = given.where(where(own, is_absent), own)
        cells[name] = given
    return pd.Series(rows < 0, cells.index)


def _named(keys: pd.Index) -> str:
    return listing(repr(key.replace("\0", ", ")) for key in keys)
