"""A table as people save it (CSV, TSV or xlsx), read as text."""

import csv
import io
import sys
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pandas as pd
from bs4 import UnicodeDammit

from relatum.alignment.data.columns import MOST_BYTES, MOST_ROWS, canonical
from relatum.core.errors import InputError, listing

Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file
Wanted = Callable[[str], bool]  # of a canonical header

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100  # rows
MOST_UNPACKED = 2 * MOST_BYTES


class Sheet(NamedTuple):
    cells: pd.DataFrame  # the wanted columns by canonical header, indexed by row number
    header: list[str]  # every column, as typed
    faults: list[str]


def read_sheet(path: Path, wanted: Wanted, sheet: str | None = None) -> Sheet:
    """The header is the row near the top that names most of the wanted columns."""
    rows = _workbook_rows(path, wanted, sheet) if zipfile.is_zipfile(path) else _rows(path, wanted)
    header = [cell.strip() for cell in next(rows)[1]]
    names = [canonical(cell) for cell in header]
    places = [i for i, name in enumerate(names) if wanted(name)]
    kept = [names[i] for i in places]
    if repeated := sorted({name for name in kept if kept.count(name) > 1}):
        raise InputError(f"{path} has more than one column named {listing(repeated)}.")
    numbers, table, faults, own_names = [], [], [], [header[i] for i in places]
    for number, row in rows:
        if len(row) > len(header) and any(cell.strip() for cell in row[len(header) :]):
            faults.append(f"{path}, row {number}: {len(row)} cells, under {len(header)} headers")
            continue
        row += [""] * (len(header) - len(row))
        cells = [sys.intern(row[i].strip()) for i in places]
        if any(cells) and cells != own_names:  # joined files repeat their header
            numbers.append(number)
            table.append(cells)
            check_length(path, len(table))
    return Sheet(pd.DataFrame(table, numbers, kept, dtype=object), header, faults)


def check_length(path: Path, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{path} has over {MOST_ROWS:,} rows, which is the limit.")


def read_text(path: Path) -> str:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or "\0" in text:
        kind = "is empty" if not text else "is not a text table. Save it as CSV or xlsx"
        raise InputError(f"{path} {kind}.")
    return composed(text)


def composed(text: str) -> str:
    """An accent is part of its letter, however it was typed."""
    return unicodedata.normalize("NFC", text)


def split_rows(path: Path, lines: Iterable[str], separator: str, skipped: int = 0) -> Rows:
    csv.field_size_limit(MOST_BYTES)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        for row in reader:
            yield number, row
            number = skipped + reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}, row {number}: a quotation mark is stray or unclosed.") from None


def _score(row: Iterable[str], wanted: Wanted) -> int:
    return sum(map(wanted, set(map(canonical, row))))


def _no_header(path: Path) -> InputError:
    return InputError(
        f"{path} has no header that names the columns we need in its first {HEADER_WITHIN} rows. "
        "Cells must be separated by commas, semicolons or tabs. If yours have other names, map "
        "them under `columns`."
    )


def _rows(path: Path, wanted: Wanted) -> Rows:
    text = read_text(path)
    if text.count("\n") > MOST_ROWS:  # refuse at once, unless many of them are empty
        check_length(
            path, sum(bool(line.strip(" \r\n" + SEPARATORS)) for line in text.split("\n")) - 1
        )
    lines = io.StringIO(text, newline=None)
    top = list(islice(lines, HEADER_WITHIN))
    score, start, separator = min(
        (-_score((cell.strip().strip('"') for cell in line.split(separator)), wanted), i, separator)
        for i, line in enumerate(top)
        for separator in SEPARATORS
    )
    if not score:
        raise _no_header(path)
    return split_rows(path, chain(top[start:], lines), separator, start)


def _workbook_rows(path: Path, wanted: Wanted, sheet: str | None) -> Rows:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED:
                raise InputError(f"{path} is too large a workbook. Save it as CSV.")
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        found = []
        for page in book.worksheets:
            if sheet is None or canonical(page.title) == canonical(sheet):
                page.reset_dimensions()  # some programs record them wrongly
                rows = enumerate(([_as_text(cell) for cell in row] for row in page.values), 1)
                top = list(islice(rows, HEADER_WITHIN))
                scores = [_score(row, wanted) for _, row in top] or [0]
                start = scores.index(max(scores))
                found.append((max(scores), page.title, chain(top[start:], rows)))
        if not found:
            raise InputError(f"{path} has no sheet `{sheet}`; it has {listing(book.sheetnames)}.")
        most = max(score for score, *_ in found)
        best = [each for each in found if each[0] == most]
        if not most:
            raise _no_header(path)
        if len(best) > 1:
            titles = listing(title for _, title, _ in best)
            raise InputError(f"{path} has tables on the sheets {titles}. Choose with `sheet`.")
        yield from best[0][2]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path} cannot be read as an xlsx workbook: {error}") from None


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return "" if cell is None else composed(str(cell))
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # not 1.234 thousand
