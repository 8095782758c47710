"""What the text of a cell means, apart from numbers."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

# How programs write that there is no value. "None", "-" and "." may also be names.
ABSENT = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "undefined", "<na>"))
YES, NO = ("true", "yes", "1", "1.0"), ("false", "no", "0", "0.0")
APART = "\x1f"  # joins cells that must be parted again; pandas would cut a text at a NUL
NUMBER = re.compile(r"[+-]?(0|[1-9]\d*)([.,]\d+)?")  # 007 is a name
UNPARSED = (ValueError, SyntaxError, RecursionError, MemoryError, TypeError)
TAG = re.compile(r"<[a-zA-Z][^<>]*>")


def recoded(column: pd.Series, function: Callable[[Any], object], kind: type = object) -> pd.Series:
    """Apply a function once to each distinct text."""
    codes, texts = pd.factorize(column)
    values: np.ndarray = np.fromiter(map(function, texts), kind, len(texts))
    return pd.Series(values[codes], column.index, kind)


def where(column: pd.Series, holds: Callable[[Any], object]) -> pd.Series:
    return recoded(column, lambda text: bool(holds(text)), bool)


def is_absent(text: str) -> bool:
    return text.casefold() in ABSENT


def plain_number(text: str) -> str:
    """1.0 is 1, and 0,50 is 0.5."""
    if not NUMBER.fullmatch(text) or text.isdigit():
        return text
    text = text.replace(",", ".").removeprefix("+")
    return text.rstrip("0").removesuffix(".") if "." in text else text


def whole(text: str) -> str:
    """For names, among which 1.0 is 1, but 1.10 is not 1.1."""
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def folded(text: str) -> str:
    """The same for all spellings of one label."""
    return plain_number(" ".join(text.casefold().split()))


def one_spelling(column: pd.Series, key: Callable[[str], str] = folded) -> dict[str, list[str]]:
    """The texts that have several spellings, by the one to use: a number's shortest, or else the
    commonest."""
    spellings: dict[str, list[str]] = {}
    for text in (
        column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    ):
        spellings.setdefault(key(text), []).append(text)
    return {min(texts, key=len): texts for texts in spellings.values() if len(texts) > 1}


def respelt(column: pd.Series, spellings: dict[str, list[str]]) -> pd.Series:
    chosen = {text: first for first, texts in spellings.items() for text in texts}
    return recoded(column, lambda text: chosen.get(text, text)) if chosen else column


def listed(text: str) -> list[str] | None:
    """The entries of a list, as JSON, Python or numpy write it."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    for parse in (json.loads, ast.literal_eval):
        with suppress(*UNPARSED), warnings.catch_warnings(action="ignore"):
            return ["" if each is None else str(each).strip() for each in parse(text)]
    return re.sub(r"np\.\w+\((.*?)\)", r"\1", text[1:-1]).replace(",", " ").split()


def shown(html: str) -> tuple[str, str]:
    """The files and the words that a piece of HTML shows."""
    if not TAG.search(html):
        return "", " ".join(html.split())
    from bs4 import BeautifulSoup  # which most jobs are spared

    page = BeautifulSoup(html, "html.parser")
    files = [str(each["src"]) for each in page.find_all(src=True)]
    return " ".join(files), " ".join(page.get_text(" ").split())


def without_html(texts: Iterable[str]) -> dict[str, str]:
    """A short name for each. Stimuli that differ only in their style keep their HTML."""
    flat = {text: " ".join(text.split()) if TAG.search(text) else text for text in texts}
    parts = {text: shown(text) for text in set(flat.values()) if TAG.search(text)}
    plain = set(flat.values()) - set(parts)
    for name in (lambda it: it[0] or it[1], lambda it: " ".join(filter(None, it))):
        names = {text: name(each) for text, each in parts.items()}
        if len(set(names.values()) - plain - {""}) == len(names):
            return {text: names.get(each, each) for text, each in flat.items()}
    return flat
