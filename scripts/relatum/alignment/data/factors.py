"""What is constant within a participant: between factors, age and gender."""

from itertools import product

import numpy as np
import pandas as pd

from relatum.alignment.data.columns import MOST_CELLS, PAPER_FACTORS
from relatum.alignment.data.files import relabel
from relatum.alignment.data.numbers import MISSING
from relatum.alignment.data.problems import Problems
from relatum.core.errors import listing

YES, NO = ("true", "yes", "1", "1.0"), ("false", "no", "0", "0.0")
SYNONYMS = {
    "alignment": {"aligned": "aligned", "misaligned": "misaligned"},
    "rotation": dict.fromkeys(("rotated", *YES), "rotated")
    | dict.fromkeys(("unrotated", *NO), "unrotated"),
    "gender": {name: name for name in ("female", "male", "other")} | dict.fromkeys(MISSING, ""),
    "simulated": dict.fromkeys(YES, "True") | dict.fromkeys(NO, "False"),
}


def personal_columns(table: pd.DataFrame, between: list[str] | None) -> list[str]:
    names = [*PAPER_FACTORS, *(between or []), "age", "gender", "simulated"]
    return [name for name in dict.fromkeys(names) if name in table]


def tidy_labels(text: pd.DataFrame, personal: list[str], notes: list[str]) -> None:
    """Give each level one spelling, and fill a participant's empty cells from their others."""
    for name in personal:
        column = relabel(text[name], SYNONYMS.get(name, {}))
        spellings: dict[str, list[str]] = {}
        for label in (
            column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
        ):
            spellings.setdefault(label.casefold(), []).append(label)
        for labels in spellings.values():
            if len(labels) > 1:
                notes.append(f"In `{name}`, {listing(map(repr, labels))} were taken as one level.")
        column = relabel(column, {labels[0]: labels[0] for labels in spellings.values()})
        given = column.where(column != "")
        text[name] = given.fillna(given.groupby(text["participant"]).transform("first")).fillna("")


def chosen(table: pd.DataFrame, between: list[str] | None) -> list[str]:
    return [name for name in PAPER_FACTORS if name in table] if between is None else between


def varying(table: pd.DataFrame, between: list[str] | None) -> list[str]:
    return [name for name in chosen(table, between) if table[name].nunique() > 1]


def check(table: pd.DataFrame, between: list[str] | None, problems: Problems) -> None:
    before = len(problems.lines)
    table = table[table["participant"] != ""]
    for name in personal_columns(table, between):
        values = table.dropna(subset=name).drop_duplicates(["participant", name])
        second = values[values["participant"].duplicated()]
        problems.at(second, name, "differs from this participant's other rows")
    people = table.drop_duplicates("participant")
    for name in chosen(table, between):
        problems.at(people[people[name] == ""], name, "is empty", show=False)
    names = varying(people, between)
    if len(problems.lines) > before or not names:
        return
    levels = [sorted(people[name].unique()) for name in names]
    if (cells := np.prod([len(each) for each in levels])) > MOST_CELLS:
        problems.add([f"{listing(names)} make {cells:,} between cells; the limit is {MOST_CELLS}"])
        return
    filled = set(people[names].itertuples(index=False, name=None))
    problems.add(
        [
            "the between cell "
            + ", ".join(f"{name} = {level}" for name, level in zip(names, cell, strict=True))
            + " is empty. Leave a factor out of `between`, or a level out with `keep`"
            for cell in product(*levels)
            if cell not in filled
        ]
    )
