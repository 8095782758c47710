"""The user's files as one table of text, with our column names and labels."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from relatum.alignment.data.columns import canonical
from relatum.alignment.data.locations import table_files
from relatum.alignment.data.problems import Problems
from relatum.alignment.data.reading import Reading
from relatum.alignment.data.sheets import check_length, composed, read_sheet
from relatum.core.errors import listing


def read_files(
    path: Path,
    reading: Reading,
    ours: Callable[[str], str | None],
    required: Sequence[str],
    problems: Problems,
) -> pd.DataFrame:
    """`ours` gives our name for a canonical header, if it is a column that we read."""
    mapped = {name: canonical(header) for name, header in reading.columns.items() if header}
    keep = {canonical(header): values for header, values in reading.keep.items()}
    named = {*mapped.values(), *keep}
    problems.headers = {name: header for name, header in reading.columns.items() if header}
    parts, length, unusable = [], 0, []
    for file in table_files(path):
        sheet = read_sheet(file, lambda h: h in named or bool(ours(h)), reading.sheet)
        problems.add(sheet.faults)
        cells = sheet.cells
        headers = {
            name: header
            for header in cells
            if (name := ours(header)) and name not in reading.columns
        } | mapped
        from_name = ["participant"] if path.is_dir() and "participant" not in headers else []
        missing = [name for name in required if name not in [*headers, *from_name]]
        if missing := missing + sorted(named - set(cells)):
            unusable.append(
                f"{file} has no column {listing(missing)}. It has {listing(sheet.header, 30)}. "
                "Map other names under `columns`"
            )
            continue
        for header, values in keep.items():
            cells = cells[cells[header].str.casefold().isin([v.strip().casefold() for v in values])]
        part = pd.DataFrame({name: cells[header] for name, header in headers.items()})
        parts.append(
            part.assign(
                **dict.fromkeys(from_name, composed(file.stem)), file=str(file), row=part.index
            )
        )
        check_length(path, length := length + len(part))
    if not unusable and not length:
        unusable = [f"{path} has no rows" + (" that `keep` lets through" if keep else "")]
    if unusable:
        problems.add(unusable)
        problems.raise_any()
    table = pd.concat(parts, ignore_index=True).fillna("")
    for name, labels in reading.labels.items():
        if name in table:
            table[name] = relabel(table[name], labels)
    return table


def relabel(column: pd.Series, labels: dict[str, str]) -> pd.Series:
    """Replace labels, whatever their letter case."""
    folded = {old.strip().casefold(): new for old, new in labels.items()}
    return column.map({text: folded.get(text.casefold(), text) for text in column.unique()})
