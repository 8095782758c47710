"""Dates as programs write them, read only as far as is needed to put runs in order."""

import math
import re
from datetime import UTC, datetime

# How a month's name begins, in English, German, French, Spanish, Italian and Dutch.
MONTHS = (
    *("jan|jän|ene|gen", "f[eé][bv]", "m[aä]r|mae|mrz|mrt", "a[pbv]r", "ma[yig]|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|ao[uû]|ago", "se[pt]", "o[ckt]t", "nov", "d[eéi][cz]"),
)
_MONTH = r"(\d\d?|[^\W\d_]{3,10})\.?"
_CLOCK = r"(?:[T\s_,.-]+(\d\d?)[h:._-]?(\d\d)(?:[:._-]?(\d\d))?(?:\.\d+)?\s*([ap]m)?)?"
YEAR_FIRST = re.compile(rf"(?<!\d)(\d{{4}})[-_/. ]{_MONTH}[-_/. ](\d\d?)(?!\d){_CLOCK}", re.I)
YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-_/. ]{_MONTH}[-_/. ](\d{{4}}|\d\d)(?!\d){_CLOCK}", re.I)
UNPARTED = re.compile(rf"(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d){_CLOCK}", re.I)
EXCEL_DAYS = re.compile(r"[3-5]\d{4}([.,]\d+)?")  # since 1900, in a cell that lost its format
UNIX_TIME = re.compile(r"(1\d{9})(\d{3})?(\.\d+)?")  # in seconds or milliseconds


def moments(text: str) -> tuple[float, float]:
    """The date in a text as seconds, read day first and month first. The two differ only for a
    form such as 01/02/2024, and a reading that is no date is NaN."""
    if found := UNIX_TIME.fullmatch(text):
        return float(found[1]), float(found[1])
    if EXCEL_DAYS.fullmatch(text):
        moment = (float(text.replace(",", ".")) - 25569) * 86400
        return moment, moment
    if found := YEAR_FIRST.search(text) or UNPARTED.search(text):
        moment = _seconds(*found.groups(""))
        return moment, moment
    if found := YEAR_LAST.search(text):
        one, other, year, *clock = found.groups("")
        year = year if len(year) == 4 else f"20{year}"
        day_first = _seconds(year, other, one, *clock)
        return day_first, _seconds(year, one, other, *clock) if other.isdigit() else day_first
    return math.nan, math.nan


def _seconds(year: str, month: str, day: str, *clock: str) -> float:
    *parts, half = clock
    hour, minute, second = (int(each or 0) for each in parts)
    if half:
        hour = hour % 12 + {"am": 0, "pm": 12}[half.lower()]
    named = (number for number, start in enumerate(MONTHS, 1) if re.match(start, month, re.I))
    number = int(month) if month.isdigit() else next(named, 0)
    try:
        return datetime(int(year), number, int(day), hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return math.nan
