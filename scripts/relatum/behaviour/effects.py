"""The mixed ANOVA of each measure, on the people who have all its cells."""

from collections.abc import Iterator
from itertools import compress, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.behaviour.completeness import cell_names
from relatum.behaviour.scores import ordered
from relatum.data.info import DatasetInfo
from relatum.stats.anova import COLUMNS, mixed_anova
from relatum.stats.classical import Result, one_sample

NO_FACTOR = (
    "no factor has two levels, so there is nothing to compare. Map `block` under `columns`, or set "
    "`block_size`, `between` or `within`"
)
NOTHING_SHARED = "no level of a within factor is in everyone's usual run"
NEEDED = {"accuracy": "answer", "distance_error": "answer", "rt": "timed correct answer"}


class Design(NamedTuple):
    """One measure as the statistics take it, with factors under the config's names."""

    measure: str
    scores: np.ndarray  # by person, and by level of each within factor
    between: pd.DataFrame
    within: dict[str, list[str]]


def anova_levels(cell_scores: pd.DataFrame, about: DatasetInfo) -> dict[str, list[str]]:
    """By within factor, the levels that the ANOVA compares."""
    return {name: ordered(cell_scores.loc[cell_scores["in_anova"], name]) for name in about.within}


def designs(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Iterator[Design]:
    levels = anova_levels(cell_scores, about)
    within = {
        about.name(name): [about.label(name, level) for level in each]
        for name, each in levels.items()
    }
    for measure, scores in _scores(cell_scores, people, about):
        whole = np.isfinite(scores).all(tuple(range(1, scores.ndim)))
        between = people.loc[whole, about.between].rename(columns=about.name)
        yield Design(measure, scores[whole], between, within)


def _scores(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Iterator[tuple[str, np.ndarray]]:
    """Each measure by person and level of each within factor, with NaN where they have none."""
    levels = anova_levels(cell_scores, about)
    every = pd.MultiIndex.from_product([people["participant"], *levels.values()])
    table = cell_scores[cell_scores["in_means"]].set_index(["participant", *levels])
    table = table.reindex(every if levels else people["participant"])
    shape = (len(people), *map(len, levels.values()))
    for measure in about.measures:
        yield measure, table[measure].to_numpy(float).reshape(shape)


def not_in_anova(cell_scores: pd.DataFrame, kept: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """Those who were kept, and lack a score that the ANOVA of a measure needs."""
    cells, rows = list(product(*anova_levels(cell_scores, about).values())), []
    for measure, scores in _scores(cell_scores, kept, about):
        lacks = np.isnan(scores).reshape(len(kept), len(cells))
        for who, own in zip(kept["participant"], lacks, strict=True):
            if lacking := list(compress(cells, own)):
                where = f" in {cell_names(lacking, about.within, about)}" if about.within else ""
                rows.append((measure, who, f"no {NEEDED[measure]}{where}"))
    return pd.DataFrame(rows, columns=["measure", "participant", "reason"])


def anova_table(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo, sum_of_squares: int
) -> pd.DataFrame:
    parts = []
    for measure, scores, between, within in designs(cell_scores, people, about):
        rows = mixed_anova(scores, between, list(within), sum_of_squares)
        if rows.empty or not all(within.values()):
            reason = NO_FACTOR if all(within.values()) else NOTHING_SHARED
            rows = pd.DataFrame({"effect": ["none"], "reason": reason}, columns=COLUMNS)
        parts.append(rows.assign(measure=measure, n=len(scores)))
    return stack_measures(parts)


def stack_measures(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table from those of each measure, with `measure` as its first column."""
    table = pd.concat(parts, ignore_index=True)
    return table[["measure", *table.columns.drop("measure")]]


def against_chance(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Result | None:
    """Where there is no factor, this is all that is left to ask."""
    cells = cell_scores[cell_scores["in_anova"]]
    if about.between or cells["participant"].duplicated().any() or not about.has_options:
        return None
    own = cells[cells["participant"].isin(people["participant"])]
    return one_sample((own["accuracy"] - own["chance_accuracy"]).to_numpy())
