"""The columns of a formula's terms: numbers as they stand, and factors in sum contrasts."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.core.errors import InputError
from relatum.stats.formula import INTERCEPT, Term, Variable

MOST_COLUMNS = 100
ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}


class Column(NamedTuple):
    """One column of a design matrix."""

    term: Term
    name: str  # as R names it, such as `group1:block`
    level: str  # of each factor, the one that it holds against the mean of all
    values: np.ndarray


def is_factor(values: pd.Series) -> bool:
    """Whatever is not numbers."""
    return pd.api.types.is_bool_dtype(values) or not pd.api.types.is_numeric_dtype(values)


def evaluated(variable: Variable, values: pd.Series) -> pd.Series:
    """A column after the variable's functions. A factor has only the levels that occur."""
    for function in variable.functions:
        if function.endswith("factor"):
            values = values.astype("category")
            continue
        values = pd.to_numeric(values.astype(object), errors="coerce").astype(float)
        with np.errstate(all="ignore"):
            if function == "scale":
                values = (values - values.mean()) / (values.std() or 1)
            elif function == "centre":
                values = values - values.mean()
            elif function.startswith(("log", "sqrt")):
                values = getattr(np, function)(values)
            elif function[0] in ARITHMETIC:
                values = ARITHMETIC[function[0]](values, float(function[1:]))
    if is_factor(values):
        return values.astype("category").cat.remove_unused_categories()
    if not np.isfinite(values).all():
        raise InputError(f"{variable} is not a finite number on every trial")
    return values.astype(float)


def level_name(level: object) -> str:
    """3.0 is 3."""
    return f"{level:.12g}" if isinstance(level, float) else str(level)


def _coded(variable: Variable, values: pd.Series, in_full: bool) -> list[Column]:
    if not is_factor(values):
        return [Column((), str(variable), "", values.to_numpy())]
    codes, levels = values.cat.codes.to_numpy(), list(map(level_name, values.cat.categories))
    if len(levels) > MOST_COLUMNS:
        raise InputError(f"{variable} has {len(levels):,} levels, too many for a fixed effect")
    last = 0 if in_full else codes == len(levels) - 1
    return [
        Column((), f"{variable}{level if in_full else i + 1}", level, 1.0 * (codes == i) - last)
        for i, level in enumerate(levels if in_full else levels[:-1])
    ]


def design(terms: list[Term], table: Mapping[Variable, pd.Series], rows: int) -> Iterator[Column]:
    """As in R, a factor gets a column for every level where the term without it is absent."""
    spanned: list[set[Variable]] = []
    count = 0
    for term in terms:
        parts = []
        for variable in term:
            margin = set(term) - {variable}
            parts.append(_coded(variable, table[variable], margin not in spanned))
            spanned += [margin] if is_factor(table[variable]) else []
        spanned.append(set(term))
        if (count := count + prod(map(len, parts))) > MOST_COLUMNS:
            raise InputError(f"it has over {MOST_COLUMNS} coefficients, which is the limit")
        for each in product(*parts[::-1]):  # so that the first factor varies fastest
            name = ":".join(it.name for it in each[::-1]) or INTERCEPT
            level = ", ".join(it.level for it in each[::-1] if it.level)
            yield Column(
                term, name, level, np.prod([np.ones(rows), *(it.values for it in each)], 0)
            )
