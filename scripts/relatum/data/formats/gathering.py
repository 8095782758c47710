"""All the files of an export as one table of text, under the files' own headers."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count, islice

import numpy as np
import pandas as pd

from relatum.data import names
from relatum.data.advice import line
from relatum.data.formats import eprime, foreign, programs
from relatum.data.formats.documents import Document
from relatum.data.formats.json_rows import is_json, json_parts, stretches
from relatum.data.locations import JSON_SUFFIXES
from relatum.data.parsing import sheets
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import is_number
from relatum.data.parsing.sheets import Rows
from relatum.data.parsing.text import Unusable, decoded
from relatum.data.reading import NEEDED

CHUNK = 20_000  # rows
MOST_LEVELS = 60  # of a column that may tell kinds of rows apart
MOST_OTHERS = 200  # such columns
SPACE_BAR = " "


class Headless(Unusable):
    """A table whose first row is data. That row may be personal, so no message shows it."""

    def __init__(self, name: str, width: int) -> None:
        advice = f"Name its {width} columns in their order, in{line('header', [NEEDED] * width)}"
        super().__init__(name, "has no header", advice)
        self.width = width


class Headers:
    """Which columns are read: those `named` as typed, and those `usual` under our spelling."""

    def __init__(self, named: Iterable[str], usual: Callable[[str], object]) -> None:
        self.named, self.usual = list(dict.fromkeys(named)), usual
        plain = set(map(canonical, self.named))
        self.wanted = cache(lambda cell: canonical(cell) in plain or bool(usual(canonical(cell))))
        self.places = cache(self._places)

    def _places(self, header: tuple[str, ...]) -> tuple[dict[str, int], dict[str, list[str]]]:
        """Each column's place, and the rival headers where that is in doubt."""
        alike: dict[str, list[int]] = defaultdict(list)
        for place, name in enumerate(header):
            alike[canonical(name)].append(place)
        places, doubts = {}, {}
        for key in [*filter(self.usual, alike), *self.named]:
            if found := alike.get(canonical(key)):
                exact = [place for place in found if header[place] == key.strip()]
                places[key] = (exact or found)[0]
                if len(exact if exact and key in self.named else found) > 1:
                    doubts[key] = [header[place] for place in found]
        return places, doubts


@dataclass
class File:
    document: Document
    header: list[str] = field(default_factory=list)
    read_as: dict[str, str] = field(default_factory=dict)  # its header for each wanted column
    doubts: dict[str, list[str]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    rows: int = 0
    unusable: Unusable | None = None

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def keys(self) -> set[str]:
        return set(self.read_as)


class _Column:
    """Each distinct text is held once."""

    def __init__(self) -> None:
        self.codes = array("i")
        self.lookup: dict[str, int] = defaultdict(count(1).__next__, {"": 0})

    def add(self, start: int, cells: Iterable[str]) -> None:
        self.codes.frombytes(bytes(self.codes.itemsize * (start - len(self.codes))))
        self.codes.extend(map(self.lookup.__getitem__, cells))

    def series(self, length: int) -> pd.Categorical:
        self.add(length, ())
        texts = [
            text if text == SPACE_BAR else text.strip().replace("\0", " ") for text in self.lookup
        ]
        codes, distinct = pd.factorize(np.array(texts, object))
        return pd.Categorical.from_codes(codes[self.codes], pd.Index(distinct, object))


@dataclass
class Gathered:
    files: list[File]
    cells: pd.DataFrame  # the wanted columns, by their keys
    others: pd.DataFrame  # by header: every column with few values, and those that are clues
    origin: pd.DataFrame  # `file` and `part` by number, `row`, and a `hash` of all its cells
    parts: list[frozenset[str]]  # the canonical header of each table or JSON result


class Gatherer:
    """Collects the rows of one file after another. `header` is for tables that have none."""

    def __init__(self, headers: Headers, sheet: str | None = None, header: Sequence[str] = ()):
        self.headers, self.sheet, self.header = headers, sheet, header
        self.files: list[File] = []
        self.cells: dict[str, _Column] = defaultdict(_Column)
        self.others: dict[str, _Column | None] = {}
        self.origin = {name: array("q") for name in ("file", "part", "row", "hash")}
        self.parts: list[frozenset[str]] = []
        self.length = 0

    def add(self, document: Document) -> File:
        self.files.append(file := File(document))
        try:
            for rows in self._parts(document):
                self._add_tables(file, rows)
            if not file.rows:
                raise Unusable(document.name, "has no rows" if file.header else "is empty")
        except Unusable as error:
            file.unusable = error.with_traceback(None)
        return file

    def _parts(self, document: Document) -> Iterator[Rows]:
        programs.refuse_by_name(document)
        name, content = document.name, document.read()
        foreign.refuse_binary(document, content)
        wanted = self.headers.wanted
        if content.startswith(b"PK\x03\x04"):
            yield sheets.workbook_rows(name, content, wanted, self.sheet, self.header)
        elif eprime.is_log(text := decoded(name, content)):
            yield from eprime.log_parts(name, text)
        elif document.relative.suffix.lower() in JSON_SUFFIXES:
            yield from json_parts(name, text)
        else:
            skipped = 0
            for stretch in stretches(text):
                if is_json(stretch):
                    yield from json_parts(name, stretch)
                elif not stretch.isspace():
                    yield sheets.text_rows(name, stretch, wanted, self.header, skipped)
                skipped += stretch.count("\n")

    def _add_tables(self, file: File, rows: Rows) -> None:
        """Files that were joined each bring their header."""
        number, first = next(rows, (0, []))
        headers = [first]
        for header in headers:  # which grows
            filled = _filled(rows, header, file, headers)
            self._add_part(file, [cell.strip() for cell in header], filled, number > 0)

    def _add_part(self, file: File, header: list[str], rows: Rows, may_be_data: bool) -> None:
        programs.refuse_by_header(file.document, header)
        self.parts.append(frozenset(map(canonical, header)))
        file.header += [name for name in header if name not in file.header]
        while chunk := list(islice(rows, CHUNK)):
            numbers, table = zip(*chunk, strict=True)
            columns: programs.Columns = list(zip(header, zip(*table, strict=True), strict=True))
            if may_be_data and not file.rows and _lacks_header(columns):
                raise Headless(file.name, max(i for i, name in enumerate(header, 1) if name))
            self._add_columns(file, columns + programs.answers(columns))
            self.origin["file"].extend([len(self.files) - 1] * len(chunk))
            self.origin["part"].extend([len(self.parts) - 1] * len(chunk))
            self.origin["row"].extend(numbers)
            self.origin["hash"].extend(map(hash, map(tuple, table)))
            self.length, file.rows = self.length + len(chunk), file.rows + len(chunk)
            sheets.check_length(f"The export of {file.name}", self.length)

    def _add_columns(self, file: File, columns: programs.Columns) -> None:
        places, doubts = self.headers.places(tuple(name for name, _ in columns))
        file.read_as |= {key: columns[place][0] for key, place in places.items()}
        file.doubts |= doubts
        for key, place in places.items():
            self.cells[key].add(self.length, columns[place][1])
        for name, cells in dict(columns).items():
            is_clue = names.is_clue(name)
            if name not in self.others and (is_clue or len(self.others) < MOST_OTHERS):
                self.others[name] = _Column()
            if column := self.others.get(name):
                column.add(self.length, cells)
                if len(column.lookup) > MOST_LEVELS and not is_clue:
                    self.others[name] = None

    def gathered(self) -> Gathered:
        cells, others = (
            pd.DataFrame(
                {name: column.series(self.length) for name, column in columns.items() if column},
                pd.RangeIndex(self.length),
            )
            for columns in (self.cells, self.others)
        )
        origin = pd.DataFrame({name: np.array(each) for name, each in self.origin.items()})
        return Gathered(self.files, cells, others, origin, self.parts)


def _lacks_header(columns: programs.Columns) -> bool:
    """Whether most supposed names are numbers, or are values of their own columns."""
    named = [(name, cells) for name, cells in columns if name]
    alike = sum(is_number(name) or name in cells for name, cells in named)
    is_wide = "1 2 3 4" in " ".join(name for name, _ in named)
    return alike > 1 and alike >= len(named) / 2 and not is_wide


def _filled(rows: Rows, header: Sequence[str], file: File, headers: list[list[str]]) -> Rows:
    """The rows that hold anything, as wide as the header. A further header ends them, and is added
    to `headers`."""
    width, known = len(header), {canonical(it) for it in header if it.strip() and not is_number(it)}
    enough = max(min(sheets.SURELY_A_HEADER, len(known)), 2)
    is_known = lru_cache(10_000)(lambda cell: canonical(cell) in known)
    for number, row in rows:
        if not any(map(str.strip, row)):
            continue
        may_be_header = is_known(row[0]) or is_known(row[-1]) or is_known(row[len(row) // 2])
        if (
            may_be_header
            and sum(map(is_known, set(row))) >= enough
            and not any(map(is_number, row))
        ):
            headers.append(row)
            return
        if len(row) == width:
            yield number, row
        elif any(map(str.strip, row[width:])):
            where = f"{file.name}, row {number}"
            file.faults.append(f"{where}: {len(row)} cells, under {width} headers")
        else:
            yield number, (row + [""] * width)[:width]
