"""Numbers as people type them."""

import math
import re
from collections.abc import Iterable

MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "-", "."))
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
GROUPING = {".": ",", ",": "."}
FORMS = {
    mark: re.compile(
        rf"[+-]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}([{group}\s']\d{{3}})+)(\{mark}\d*)?(e[+-]?\d+)?"
    )
    for mark, group in GROUPING.items()
}


def _plain(text: str) -> str:
    return text.casefold().replace("−", "-")


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that some number in the table can only be using as its decimal mark."""
    marks = set()
    for text in map(_plain, texts):
        fitting = [mark for mark, form in FORMS.items() if form.fullmatch(text)]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks


def parse(text: str, marks: set[str]) -> float:
    """NaN for a missing value. Raises ValueError with the cause."""
    plain = _plain(text)
    if plain in MISSING:
        return math.nan
    fitting = [mark for mark, form in FORMS.items() if form.fullmatch(plain)]
    if not fitting:
        raise ValueError("is not a number")
    if AMBIGUOUS.fullmatch(plain):
        fitting = list(marks or {"."} & set(plain))
        if len(fitting) != 1:
            raise ValueError(
                'may have a decimal mark or a thousands mark. Set `decimal: ","` or "."'
            )
    mark = fitting[0]
    value = float(re.sub(rf"[{GROUPING[mark]}\s']", "", plain).replace(mark, "."))
    if not abs(value) < 1e15:
        raise ValueError("is too large")
    return value


def parse_all(
    texts: Iterable[str], marks: set[str]
) -> tuple[dict[str, float], dict[str, list[str]]]:
    """The values of those that can be read, and the others by their fault."""
    values: dict[str, float] = {}
    faults: dict[str, list[str]] = {}
    for text in texts:
        try:
            values[text] = parse(text, marks)
        except ValueError as error:
            faults.setdefault(str(error), []).append(text)
    return values, faults


def is_number(text: str) -> bool:
    return any(form.fullmatch(_plain(text)) for form in FORMS.values())
