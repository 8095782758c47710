"""The mixed ANOVA of each measure, on the people who have all its cells."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.alignment.data.about import About
from relatum.stats.anova import COLUMNS, mixed_anova
from relatum.stats.classical import Result, one_sample

NO_FACTOR = (
    "no factor has two levels, so there is nothing to compare. Map `block` under `columns`, or set "
    "`block_size`, `between` or `within`"
)


class Design(NamedTuple):
    """One measure as the statistics take it, with factors under the config's names."""

    measure: str
    scores: np.ndarray  # by person, and by level of each within factor
    between: pd.DataFrame
    within: dict[str, list[str]]


def ordered(levels: pd.Series) -> list[str]:
    """Numbers by their value, and other labels as text."""
    distinct = pd.Series(sorted(levels.dropna().unique()), dtype=object)
    values = pd.to_numeric(distinct, errors="coerce")
    return list(distinct if values.isna().any() else distinct[values.argsort()])


def designs(cell_scores: pd.DataFrame, people: pd.DataFrame, about: About) -> Iterator[Design]:
    levels = {name: ordered(cell_scores[name]) for name in about.within}
    every = pd.MultiIndex.from_product([people["participant"], *levels.values()])
    table = cell_scores.set_index(["participant", *levels])
    table = table.reindex(every if levels else people["participant"])
    within = {
        about.name(name): [about.label(name, level) for level in each]
        for name, each in levels.items()
    }
    shape = (len(people), *map(len, levels.values()))
    for measure in about.measures:
        scores = table[measure].to_numpy(float).reshape(shape)
        whole = np.isfinite(scores).all(tuple(range(1, len(shape))))
        between = people.loc[whole, about.between].rename(columns=about.name)
        yield Design(measure, scores[whole], between, within)


def anova_table(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: About, sum_of_squares: int
) -> pd.DataFrame:
    parts = []
    for measure, scores, between, within in designs(cell_scores, people, about):
        rows = mixed_anova(scores, between, list(within), sum_of_squares)
        if rows.empty:
            rows = pd.DataFrame({"effect": ["none"], "reason": NO_FACTOR}, columns=COLUMNS)
        parts.append(rows.assign(measure=measure, n=len(scores)))
    return stack_measures(parts)


def stack_measures(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table from those of each measure, with `measure` as its first column."""
    table = pd.concat(parts, ignore_index=True)
    return table[["measure", *table.columns.drop("measure")]]


def against_chance(cell_scores: pd.DataFrame, people: pd.DataFrame, about: About) -> Result | None:
    """Where there is no factor, this is all that is left to ask."""
    if about.between or cell_scores["participant"].duplicated().any():
        return None
    own = cell_scores[cell_scores["participant"].isin(people["participant"])]
    return one_sample((own["accuracy"] - own["chance_accuracy"]).to_numpy())
