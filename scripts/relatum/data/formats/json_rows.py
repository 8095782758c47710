"""JSON as experiments save it: an array of trials, a trial a line, or result after result."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby
from typing import Any

from relatum.data.parsing.sheets import Rows, check_length, decimal_text
from relatum.data.parsing.text import Unusable, composed

Record = dict[str, Any]

OPENING = re.compile(r'\s*(\[\s*)*\{\s*["}]|\s*\[\s*\]\s*$')
LINE = re.compile(r'^(\[?\{"[^"\n].*[\]}])[ \t\r]*$', re.MULTILINE)
BETWEEN_VALUES = re.compile(r"[\s,]*")
DECODER = json.JSONDecoder(parse_int=str, parse_float=decimal_text, strict=False)


def is_json(text: str) -> bool:
    return bool(OPENING.match(text))


def stretches(text: str) -> list[str]:
    """JATOS saves whatever text each run sent, so lines of JSON may lie between tables."""
    pieces = LINE.split(text)
    between = [piece.lstrip("\r\n") for piece in pieces[::2] if piece.strip()]
    return pieces if between and all(re.match(r'["\w]', each) for each in between) else [text]


def json_parts(name: str, text: str) -> Iterator[Rows]:
    """The rows of each result. They are numbered through the text."""
    check_length(name, text.count("{") // 4)  # a row may hold a few objects
    first = 1
    for records in _results(_values(name, text)):
        yield as_rows([_flat(record) for record in records], count(first))
        first += len(records)


def as_rows(records: list[Record], numbers: Iterable[int]) -> Rows:
    """Flat records as a header and rows."""
    header = list(dict.fromkeys(chain.from_iterable(records)))
    rows = ([record.get(key, "") for key in header] for record in records)
    return chain([(0, header)], zip(numbers, rows, strict=False))


def _values(name: str, text: str) -> Iterator[Any]:
    end = 0
    while (start := _past_separators(text, end)) < len(text):
        try:
            value, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            where = f" in line {getattr(error, 'lineno', 1)}"
            raise Unusable(name, f"is JSON that is cut short or broken{where}", "", True) from None
        yield value


def _past_separators(text: str, place: int) -> int:
    found = BETWEEN_VALUES.match(text, place)
    return found.end() if found else place


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _results(values: Iterator[Any]) -> Iterator[list[Record]]:
    """Records that follow each other are one result. Whatever holds a table is one of its own."""
    for are_records, group in groupby(values, lambda it: isinstance(it, dict) and not _trials(it)):
        if are_records:
            yield list(group)
            continue
        for value in group:
            if isinstance(value, list):
                yield from _results(iter(value))
            elif isinstance(value, dict):
                key = _trials(value)
                around = {name: each for name, each in value.items() if name != key}
                yield [around | record for record in value[key] if isinstance(record, dict)]


def _trials(record: Record) -> str:
    """The key under which a result holds its trials, beside what is true of them all."""
    if "trial_type" in record or "sender" in record:  # a trial may hold a table of mouse moves
        return ""
    keys = ("trials", "data", "trialdata", "trial_data", "results", "responses")
    return next((key for key in keys if _is_table(record.get(key))), "")


def _flat(record: Record, prefix: str = "") -> dict[str, str]:
    flat = {}
    for key, value in record.items():
        if type(value) is str:
            flat[prefix + key] = value if value.isascii() else _whole(value)
        elif isinstance(value, dict) and prefix.count(".") < 3:
            flat |= _flat(value, f"{prefix}{key}.")
        elif isinstance(value, bool) or value is None:
            flat[prefix + key] = {True: "true", False: "false", None: ""}[value]
        else:
            flat[prefix + key] = _whole(json.dumps(value, ensure_ascii=False))
    return flat


def _whole(text: str) -> str:
    """JSON can hold half of an emoji, which no file can."""
    return composed(text.encode(errors="replace").decode())
