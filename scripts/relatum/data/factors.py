"""Factors, and what else is constant within a participant."""

from itertools import product

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data import limits
from relatum.data.advice import line
from relatum.data.cells import NO, YES, folded, is_absent, one_spelling, recoded, respelt
from relatum.data.parsing.numbers import MISSING, is_number
from relatum.data.problems import Problems
from relatum.data.reading import Reading

SYNONYMS = {
    "gender": {name: name for name in ("female", "male", "other")} | dict.fromkeys(MISSING, ""),
    "simulated": dict.fromkeys(YES, "True") | dict.fromkeys(NO, "False"),
}
MOST_WITHOUT = 0.25  # of the people may lack a between factor, and are then excluded


def personal_columns(table: pd.DataFrame, reading: Reading) -> list[str]:
    """Those that are constant within a participant."""
    names = [*reading.usual_factors(), *(reading.between_columns() or []), "age", "gender"]
    names += [*reading.columns_of(reading.covariates), "simulated"]
    return [it for it in dict.fromkeys(names) if it in table and it not in reading.within_columns()]


def without_missing(column: pd.Series, name: str, reading: Reading) -> pd.Series:
    """NA is no level, unless `labels` makes it one."""
    named = set(reading.labels.get(reading.key(name), {}).values())
    missing = MISSING if name in ("age", "gender") else (".",)
    return recoded(
        column,
        lambda it: "" if (is_absent(it) or it.casefold() in missing) and it not in named else it,
    )


def tidy_levels(text: pd.DataFrame, names: list[str], problems: Problems) -> None:
    """Give each level one spelling."""
    for name in names:
        column = without_missing(text[name], name, problems.reading)
        column = _as_ours(column, (SYNONYMS | problems.reading.usual_factors()).get(name, {}))
        spellings = one_spelling(column, folded)
        problems.account.notes += [
            f"In `{name}`, {listing(map(repr, labels))} were taken as one level."
            for labels in spellings.values()
            if not problems.is_personal(name)
        ]
        text[name] = respelt(column, spellings)


def _as_ours(column: pd.Series, synonyms: dict[str, str]) -> pd.Series:
    return recoded(column, lambda text: synonyms.get(text.casefold(), text))


def chosen(table: pd.DataFrame, reading: Reading) -> list[str]:
    """The between factors."""
    usual = [name for name in personal_columns(table, reading) if name in reading.usual_factors()]
    return usual if reading.between is None else reading.between_columns() or []


def varying(table: pd.DataFrame, reading: Reading) -> list[str]:
    return [
        name
        for name in chosen(table, reading)
        if len(set(table[name].dropna().unique()) - {""}) > 1
    ]


def is_score(by_person: pd.Series) -> bool:
    """Whether these are measurements, with too few people at each to be the levels of a factor."""
    counts = by_person.value_counts()
    are_numbers = all(is_number(str(each)) for each in counts.index)
    return are_numbers and len(counts) > 4 and (counts == 1).mean() > 0.25


def check_between(table: pd.DataFrame, problems: Problems, may_lack: bool = True) -> None:
    reading, before = problems.reading, len(problems.lines)
    table = table[table["participant"] != ""]
    for name in personal_columns(table, reading):
        values = table.dropna(subset=name).drop_duplicates(["participant", name])
        second = values[values["participant"].duplicated()]
        moved = [*problems.reading.within, problems.reading.key(name)]
        advice = (
            f"If it changes within people, take it out of `between` and add{line('within', moved)}"
        )
        many = name in chosen(table, reading) and len(second) > 1
        problems.at(
            second,
            name,
            "differs from this participant's other rows",
            advice=advice if many else "",
        )
    people = table.drop_duplicates("participant")
    for name in chosen(table, reading):
        lacking, levels = people[name] == "", sorted(set(people[name]) - {""})
        if lacking.sum() > may_lack * max(MOST_WITHOUT * len(people), 1) or not levels:
            advice = (
                f"To leave these people out, add{problems.keep_line(problems.header(name), levels)}"
                f"\n    If NA is a level, add{problems.labels_line(name, {'NA': 'NA'})}"
            )
            problems.at(people[lacking], name, "is empty or 'NA'", False, advice)
        people = people[~lacking]
        if is_score(people[name]):
            problems.add(
                [
                    f"{reading.key(name)} has {len(levels):,} values among {len(people):,} people, "
                    "so it is a score and no factor. Move it from `between` to `covariates`"
                ]
            )
    names = [] if problems.is_growing else varying(people, reading)
    if len(problems.lines) == before and names:
        _check_crossed(people, names, "between", limits.MOST_CELLS, problems)


def check_within(table: pd.DataFrame, problems: Problems) -> None:
    choices, before = table[table["kind"] == "choice"], len(problems.lines)
    names = problems.reading.within_columns()
    for name in names:
        if name == "block":
            continue
        problems.at(choices[choices[name] == ""], name, "is empty", show=False)
        if choices[name].nunique() > 1 == choices.groupby("participant")[name].nunique().max():
            key = problems.reading.key(name)
            moved = " and add" + line("between", [*(problems.reading.between or ()), key])
            if is_score(choices.drop_duplicates("participant")[name]):
                moved = " and add" + line("covariates", [*problems.reading.covariates, key])
            problems.add([f"{key} changes within nobody. Take it out of `within`{moved}"])
    if len(problems.lines) == before and len(names) > 1:
        rows = choices.dropna(subset="block")
        holders = [rows.groupby(name)["participant"].transform("nunique") for name in names]
        is_usual = np.min(holders, axis=0) > rows["participant"].nunique() / 2  # so no one's extra
        _check_crossed(rows[is_usual], names, "within", limits.MOST_WITHIN_CELLS, problems)


def _check_crossed(
    rows: pd.DataFrame, names: list[str], key: str, limit: int, problems: Problems
) -> None:
    levels = [sorted(rows[name].unique()) for name in names]
    if (cells := np.prod([len(each) for each in levels])) > limit:
        problems.add([f"{listing(names)} make {cells:,} {key} cells; the limit is {limit:,}"])
        return
    filled = set(rows[names].drop_duplicates().itertuples(index=False, name=None))
    fewer = line(key, [problems.reading.key(name) for name in names[1:]])
    problems.add(
        [
            f"the {key} cell "
            + ", ".join(f"{name} = {level}" for name, level in zip(names, cell, strict=True))
            + " is empty"
            for cell in product(*levels)
            if cell not in filled
        ],
        advice=f"Leave a level out with `keep`, or a factor, as in{fewer}",
    )
