"""Files as parts of the page, so that it can be sent alone and they can still be saved."""

import base64
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from relatum.report.latex import latex_tables
from relatum.report.section import Table
from relatum.report.workbook import workbook

LARGEST = 3_000_000  # bytes of one file. A larger one is only named
KINDS = {
    ".png": ("PNG", "image/png"),
    ".pdf": ("PDF", "application/pdf"),
    ".csv": ("CSV", "text/csv;charset=utf-8"),
    ".tex": ("LaTeX", "application/x-tex"),
    ".xlsx": ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


class Attachment(NamedTuple):
    """A file that a reader can save from the page."""

    kind: str
    path: str  # where its content is in the results
    name: str  # to save it under
    address: str  # empty if it is too large


def _attached(folder: Path, file: str, content: bytes, source: str) -> Attachment:
    kind, media = KINDS[Path(file).suffix]
    address = f"data:{media};base64,{base64.b64encode(content).decode()}"
    name = f"{folder.name}-{file.replace('/', '-')}"
    return Attachment(kind, (folder / source).as_posix(), name, address * (len(content) <= LARGEST))


def of_figure(folder: Path, name: str, copy: Callable[[str], bytes] | None) -> list[Attachment]:
    """A figure's files. `copy` gives what the page holds in a file's place."""
    files = (f"figures/{name}.{ending}" for ending in ("pdf", "png", "csv"))
    return [
        _attached(folder, it, copy(it) if copy else (folder / it).read_bytes(), it) for it in files
    ]


def _saved(table: Table, simulated: bool) -> pd.DataFrame:
    return table.shown.assign(Simulated="yes") if simulated else table.shown


def of_table(folder: Path, table: Table, simulated: bool) -> list[Attachment]:
    """The page's own columns and cells. The byte order mark tells Excel that they are UTF-8."""
    content = _saved(table, simulated).to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
    name = "-".join(re.findall(r"\w+", table.title.lower()))
    return [_attached(folder, f"{name}.csv", content, table.source)]


def of_tables(folder: Path, tables: Sequence[Table], simulated: bool) -> list[Attachment]:
    """All of a section's tables, as a workbook that begins with its contents, and as LaTeX."""
    names = [
        f"{number} {' '.join(re.findall(r'[A-Za-z]+', it.title))}"[:31].strip()  # as Excel allows
        for number, it in enumerate(tables, 1)
    ]
    contents = pd.DataFrame({"Sheet": names, "Table": [f"{it.title}. {it.note}" for it in tables]})
    sheets = {name: _saved(it, simulated) for name, it in zip(names, tables, strict=True)}
    latex = latex_tables(tables, "Simulated participants." * simulated)
    return [
        _attached(folder, "tables.xlsx", workbook({"Contents": contents} | sheets), "tables.xlsx"),
        _attached(folder, "tables.tex", latex.encode(), "tables.tex"),
    ]
