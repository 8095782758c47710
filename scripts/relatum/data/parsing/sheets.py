"""A table as people save it (CSV, TSV or xlsx), read as text."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, dropwhile, islice
from statistics import mode

from relatum.core.errors import InputError, listing
from relatum.data.parsing import limits
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.text import Unusable, composed

Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file; the header is first
Wanted = Callable[[str], bool]  # of a header

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100  # rows
SURELY_A_HEADER = 3  # wanted names


def check_length(name: str, rows: int) -> None:
    if rows > limits.MOST_EXPORT_ROWS:
        raise InputError(f"{name} has over {limits.MOST_EXPORT_ROWS:,} rows, which is the limit.")


def split_rows(name: str, lines: Iterable[str], separator: str, skipped: int = 0) -> Rows:
    csv.field_size_limit(limits.MOST_BYTES)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        for row in reader:
            yield number, row
            number = skipped + reader.line_num + 1
    except csv.Error:
        fault = f"has a stray or unclosed quotation mark in row {number}"
        raise Unusable(name, fault, damaged=True) from None


def _score(row: Iterable[str], wanted: Wanted) -> int:
    return sum(map(wanted, set(row)))


def _whole_row(lines: list[str]) -> str:
    """The first, which runs on if a quoted cell in it has line breaks."""
    opens = re.search(rf'(^|[{SEPARATORS}])"[^"]*$', lines[0]) and lines[0].count('"') % 2
    ends = (row for row in accumulate(lines[:10]) if not row.count('"') % 2)
    return next(ends, lines[0]) if opens else lines[0]


def text_rows(
    name: str, text: str, wanted: Wanted, header: Sequence[str] = (), skipped: int = 0
) -> Rows:
    """Unless a `header` is given, it is the row near the top that names most of the wanted columns.
    The text begins after so many `skipped` lines of its file."""
    _check_size(name, text)
    lines = io.StringIO(text, newline=None)
    top = list(islice(lines, HEADER_WITHIN))
    if header:
        return _under(header, name, top, lines)
    best = (0, 0, 0, ",")
    for number in range(len(top)):
        line = _whole_row(top[number:])
        for separator in SEPARATORS:
            cells = [cell.strip().strip('"') for cell in line.split(separator)]
            score = _score(cells, wanted)
            # With no wanted name anywhere, the widest row serves to say what the file has.
            best = max(best, (score, 0 if score else len(cells), -number, separator))
        if best[0] >= SURELY_A_HEADER:
            break
    start, separator = -best[2], best[3]
    if _is_parted_by_spaces(top):
        start, separator = 0, " "
    return split_rows(name, chain(top[start:], lines), separator, skipped + start)


def _check_size(name: str, text: str) -> None:
    """Before any line is split into cells."""
    if text.count("\n") > limits.MOST_EXPORT_ROWS:  # refuse at once, unless many of them are empty
        filled = re.finditer(rf"(?m)^[ \r{SEPARATORS}]*+[^\n]", text)
        check_length(name, sum(1 for _ in islice(filled, limits.MOST_EXPORT_ROWS + 2)) - 1)
    half = limits.MOST_LINE // 2  # a longer line covers one of these stretches
    for start in range(0, len(text) - half, half):
        if all(text.find(end, start, start + half) < 0 for end in "\r\n"):
            raise InputError(f"{name} has a line of over {half / 1e6:,.0f} MB, so it is no table.")


def _widths(lines: list[str], separator: str) -> list[int]:
    """How many cells each line has, not counting empty ones at its end."""
    unquoted = (re.sub(r'"[^"]*"', "x", line).rstrip(f"\n {separator}") for line in lines)
    return [len(it.split(separator.strip(" ") or None)) for it in unquoted if it]


def _is_parted_by_spaces(top: list[str]) -> bool:
    """As R and PsyToolkit write tables. Only a decimal comma may stand beside the spaces."""
    widths = _widths(top, " ")
    has_other = re.search(r"[;\t|]|(?<!\d),|,(?!\d)", re.sub(r'"[^"]*"', "", "".join(top)))
    return not has_other and len(widths) > 1 and widths[0] > 2 and widths[0] == mode(widths)


def _under(header: Sequence[str], name: str, top: list[str], rest: Iterable[str]) -> Rows:
    """The separator is the one that gives most rows a cell for each name."""
    separator = max(SEPARATORS + " ", key=lambda it: _widths(top, it).count(len(header)))
    if len(header) not in _widths(top, separator):
        most = max(mode(_widths(top, it) or [0]) for it in SEPARATORS + " ")
        fault = f"has {most} columns, and `header` names {len(header)}"
        raise Unusable(name, fault, damaged=True)
    yield 0, list(header)
    rows = split_rows(name, chain(top, rest), separator)
    for number, row in dropwhile(lambda it: len(it[1]) < len(header), rows):  # past any title
        if separator == " " and 0 < len(list(filter(None, row))) < len(header):
            fault = f"lacks a cell in row {number}, and spaces do not show which"
            raise Unusable(name, fault, damaged=True)
        yield number, row


def workbook_rows(
    name: str, content: bytes, wanted: Wanted, sheet: str | None, header: Sequence[str] = ()
) -> Rows:
    import openpyxl  # which the start of every run is spared

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if len(content) > limits.MOST_WORKBOOK_BYTES or unpacked > 2 * limits.MOST_BYTES:
            raise InputError(f"{name} is too large a workbook. Save it as CSV.")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        found = []
        for page in book.worksheets:
            if sheet is None or canonical(page.title) == canonical(sheet):
                page.reset_dimensions()  # some programs record them wrongly
                rows = enumerate(([_as_text(cell) for cell in row] for row in page.values), 1)
                named = chain([(0, list(header))], rows) if header else rows
                found.append((*_from_header(name, named, wanted), page.title))
        if not found:
            sheets = listing(book.sheetnames)
            raise Unusable(name, f"has no sheet `{sheet}`", f"It has {sheets}.", damaged=True)
        most = max(score for score, *_ in found)
        best = [each for each in found if each[0] == most]
        if most and len(best) > 1:
            titles = [title for *_, title in best]
            raise InputError(
                f"{name} has tables on the sheets {listing(titles)}. Choose one, as in\n"
                f"    sheet: {titles[0]!r}"
            )
        yield from best[0][1]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise Unusable(name, f"cannot be read as an xlsx workbook: {error}", damaged=True) from None


def _from_header(name: str, rows: Rows, wanted: Wanted) -> tuple[int, Rows]:
    top = list(islice(rows, HEADER_WITHIN))
    rows = chain(top, rows)
    if top and all(not any(row[1:]) for _, row in top):  # a CSV file that Excel did not split
        rows = text_rows(name, "\n".join("".join(row[:1]) for _, row in rows), wanted)
        top = list(islice(rows, 1))
        rows = chain(top, rows)
    scores = [_score(row, wanted) for _, row in top] or [0]
    return max(scores), islice(rows, scores.index(max(scores)), None)


def decimal_text(text: str) -> str:
    """A float as a program stored it, written so that 1.234 cannot be taken for thousands."""
    text = text.removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text.lower() else text


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return decimal_text(repr(cell))
    return "" if cell is None else composed(str(cell))
