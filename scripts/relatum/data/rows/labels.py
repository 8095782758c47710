"""The config's `keep` and `labels`, held against the values that the files really have."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.cells import folded, recoded, where, whole
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED

# YAML reads each of these words as true or false.
TRUTHS = {"true": ("yes", "on", "y", "1"), "false": ("no", "off", "n", "0")}


def meant(value: str, present: Collection[str]) -> set[str]:
    """Which of a column's folded values a value in the config stands for."""
    if (key := folded(value)) in present:
        return {key}
    return {word for word in TRUTHS.get(key, ()) if word in present}


def unmatched(values: Iterable[str], texts: Collection[str]) -> str:
    """Words on the values that match none of these texts, or nothing."""
    present = set(map(folded, texts))
    if not (missing := [value for value in values if not meant(value, present)]):
        return ""
    known = sorted(text for text in texts if text.strip())
    words = f"{listing(map(repr, missing))}, which is not among {listing(map(repr, known), 12)}."
    if any(map(str.isdigit, missing)) and any(re.fullmatch(r"0\d+", text) for text in known):
        return f'{words} YAML drops a leading zero or reads it as octal, so put "007" in quotes.'
    close = get_close_matches(missing[0], known[:2000], 1)
    return f"{words} Did you mean {close[0]!r}?" if close else words


def kept(column: pd.Series, header: str, problems: Problems) -> pd.Series:
    values, texts = problems.reading.keep[header], list(column.unique())
    if fault := unmatched(values, texts):
        fault = "a value that it does not have." if problems.is_personal(header) else fault
        offered = sorted(text for text in texts if text.strip())[:30]
        advice = f"Choose among its values, in{problems.keep_line(header, offered)}"
        problems.add([f"`keep` asks {header} for {fault}"], advice=advice)
    present = set(map(folded, texts))
    wanted = set().union(*(meant(value, present) for value in values))
    exact = {whole(value.casefold()) for value in values}
    settled = {folded(text) for text in texts if whole(text.casefold()) in exact}  # 1.10, not 1.1
    return where(column, lambda it: whole(it.casefold()) in exact or folded(it) in wanted - settled)


def relabel(column: pd.Series, labels: dict[str, str]) -> pd.Series:
    """Replace labels, whatever their spelling."""
    present = set(map(folded, column.unique()))
    new = {key: label for old, label in labels.items() for key in meant(old, present)}
    new |= {folded(old): label for old, label in labels.items()}
    return recoded(column, lambda text: new.get(folded(text), text))


def apply_labels(
    text: pd.DataFrame, strict: Collection[str], counted: pd.Series, problems: Problems
) -> None:
    """In a `strict` column, a label that misses would leave its rows as a level of their own."""
    reading = problems.reading
    for key, labels in reading.labels.items():
        if (name := reading.column(key)) not in text:
            problems.add([f"`labels` has {key}, and no such column was read. Map it, or remove it"])
            continue
        texts = list(text[name].unique())
        text[name] = relabel(text[name], labels)
        if not (fault := unmatched(labels, texts)):
            continue
        covered = {"", *map(folded, labels.values())}
        left = sorted(
            each for each in text.loc[counted, name].unique() if folded(each) not in covered
        )
        if problems.is_personal(name):
            fault, left = "a value that it does not have.", [NEEDED] if left else []
        if left and name in strict:
            used = {old: new for old, new in labels.items() if not unmatched([old], texts)}
            fixed = {**reading.labels, key: used | {each: each for each in left[:30]}}
            advice = f"Name each of its values, in{line('labels', fixed)}"
            problems.add([f"`labels` for {key} replaces {fault}"], advice=advice)
        elif left:
            problems.account.notes.append(f"`labels` for {key} replaces {fault}")
    problems.raise_any()
