"""A result table as a reader sees it: headings in words, even decimals, and joined intervals."""

import math
import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from relatum.report.display import capital, p_value, percent, words
from relatum.report.section import Table

Columns = Mapping[str | tuple[str, str, str], str]  # headings, by the names of what they show
NUMBER = re.compile(r"([<>] )?-?[\d,]*\.?\d+(e-?\d+)?%?( [\[(].*|(, | of | to )-?[\d.,]+)?|–?")
PROPORTION = re.compile(r"(.*_)?(fraction_.*|share(_paid)?|power|chance|coverage|found|accuracy)")


def is_numeric(cells: pd.Series) -> bool:
    """Whether a column of text is to be set flush right."""
    return all(map(NUMBER.fullmatch, cells)) and any(cells)


def places_for(values: pd.Series | pd.DataFrame, digits: int = 3) -> int:
    """The decimals that give the largest value so many digits. Whole numbers need none."""
    sizes = np.abs(values.to_numpy(float))
    sizes = sizes[np.isfinite(sizes)]
    if (sizes == sizes.round()).all():
        return 0
    largest = 0.5 if sizes.max() == 1 else sizes.max()  # so that all shares look alike
    return int(np.clip(digits - 1 - math.floor(math.log10(largest)), 0, 8))


def numbers(values: pd.Series, places: int | None = None) -> pd.Series:
    """A column of numbers as text, all with the same decimals."""
    form = f"z,.{places_for(values) if places is None else places}f"
    return values.astype(object).map(lambda it: "" if pd.isna(it) else format(it, form))


def levels(values: pd.Series) -> pd.Series:
    """A factor's levels as text, with the fewest decimals that tell them apart."""
    if not pd.api.types.is_numeric_dtype(values):
        return values.fillna("")
    given = values.dropna().unique().astype(float)
    for places in range(12):
        near = np.isclose(given.round(places), given, rtol=5e-3, atol=0).all()
        if near and len(np.unique(given.round(places))) == len(given):
            break
    return numbers(values, places)


def with_interval(rows: pd.DataFrame, places: int | None = None) -> pd.Series:
    """`value [low, high]` from three columns. A dash stands for a limit that is missing. If the
    first column's name is that of a proportion, all are percentages."""
    values = rows.astype(float)
    places = places_for(values.iloc[:, 0]) or places_for(values) if places is None else places
    texts = [numbers(values.iloc[:, i], places) for i in range(3)]
    if PROPORTION.fullmatch(str(rows.columns[0])):
        texts = [values.iloc[:, i].map(percent) for i in range(3)]
    cells = [
        f"{value} [{low or '–'}, {high or '–'}]".strip() if low or high else value
        for value, low, high in zip(*texts, strict=True)
    ]
    return pd.Series(cells, rows.index, dtype=object)


def shown(
    table: pd.DataFrame,
    columns: Columns | None = None,
    factors: Mapping[str, str] | Collection[str] = (),
) -> pd.DataFrame:
    """The factors, and then the columns under their headings: by default all, named in words.
    Three names give a value and its interval. A column that is absent or empty is left out."""
    names = factors if isinstance(factors, Mapping) else {it: capital(words(it)) for it in factors}
    rest = table.columns.drop([*names, "simulated"], errors="ignore")
    found = [(heading, levels(table[name])) for name, heading in names.items() if name in table]
    for name, heading in (columns or {it: capital(words(it)) for it in rest}).items():
        if isinstance(name, tuple):
            found.append((heading, with_interval(table[list(name)])))
        elif name in table:
            found.append((heading, _cells(table[name])))
    kept = [cells.rename(heading) for heading, cells in found if any(cells)]
    return pd.concat(kept, axis=1) if kept else pd.DataFrame()


def _cells(column: pd.Series) -> pd.Series:
    if pd.api.types.is_bool_dtype(column):
        return column.map({True: "yes", False: "no"})
    if not pd.api.types.is_numeric_dtype(column):
        return column.fillna("").astype(object).map(str)
    if re.fullmatch(r"(.*_)?p(_adjusted)?", name := str(column.name)):
        return column.astype(object).map(p_value)
    if PROPORTION.fullmatch(name):
        return column.astype(object).map(percent)
    return numbers(column, 2 if name in ("statistic", "z") else None)


def checks(title: str, verdicts: pd.DataFrame, source: str) -> Table:
    """A table of verdicts, each with its reason."""
    columns: Columns = {"check": "Check", "subject": "Of", "verdict": "Verdict", "detail": "Why"}
    rows = verdicts.assign(
        check=verdicts["check"].map(capital),
        subject=verdicts["subject"].replace(r"(^|, )all($|,)", r"\1everyone\2", regex=True),
    )
    return Table(f"{title}: every check, with its verdict", shown(rows, columns), source)
