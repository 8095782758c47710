"""The columns that `curves`, `covariates`, `reset`, a formula or a model names."""

import pandas as pd

from relatum.data.cells import is_absent, recoded
from relatum.data.parsing.numbers import is_number
from relatum.data.problems import Problems, parse_numbers


def parse(table: pd.DataFrame, problems: Problems) -> None:
    """A covariate must be numbers. Any other is numbers if nearly all its values are."""
    reading = problems.reading
    for name in reading.further_names():
        table[name] = recoded(table[name], lambda it: "" if is_absent(it) else it)
        given = table.loc[table[name] != "", name]
        if (
            name in reading.columns_of(reading.covariates)
            or recoded(given, is_number, bool).mean() > 0.9
        ):
            parse_numbers(table, [name], problems)


def number_resets(table: pd.DataFrame, problems: Problems) -> None:
    """Once the trials are in order. `reset` rises whenever the column that it names changes."""
    if problems.reading.reset:
        (name,) = problems.reading.columns_of([problems.reading.reset])
        own = table[name].mask(table[name] == "").groupby(table["participant"]).ffill()
        before = own.groupby(table["participant"]).shift()
        table["reset"] = (before.notna() & (own != before)).groupby(
            table["participant"]
        ).cumsum() + 1
        if table["reset"].max() == 1:
            problems.add([f"`reset` names {problems.reading.reset}, which changes within nobody"])
