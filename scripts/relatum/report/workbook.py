"""Tables as one xlsx file, with text that a spreadsheet never evaluates."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from relatum.core.stored import atomic

SHEET_ROWS = 1_000_000  # a longer table runs on over further sheets


def workbook(tables: dict[str, pd.DataFrame]) -> bytes:
    """The file, with a sheet of its name for each table that has rows."""
    book = Workbook(write_only=True)
    for name, table in tables.items():
        for first in range(0, len(table), SHEET_ROWS):
            sheet = book.create_sheet(name)
            sheet.freeze_panes = "A2"
            for row in [
                table.columns,
                *table.iloc[first : first + SHEET_ROWS].astype(object).to_numpy(),
            ]:
                sheet.append([_cell(sheet, value) for value in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def write_workbook(path: Path, tables: dict[str, pd.DataFrame]) -> None:
    """Write that file."""
    with atomic(path) as partial:
        partial.write_bytes(workbook(tables))


def _cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return None if pd.isna(value) else value
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
    cell.data_type, cell.number_format = "s", "@"
    return cell
