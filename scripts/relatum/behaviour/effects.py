"""The mixed ANOVA of each measure, on the people who have all its cells."""

from collections.abc import Iterator
from itertools import compress, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.behaviour.scores import ordered, stack_measures
from relatum.behaviour.usual_run import cell_names
from relatum.core.errors import listing
from relatum.data.info import DatasetInfo
from relatum.report.display import counted, effect_name, joined, reported, words
from relatum.stats.anova import COLUMNS, mixed_anova
from relatum.stats.classical import Result, one_sample

NO_FACTOR = (
    "no factor has two levels, so there is nothing to compare. Map `block` under `columns`, or set "
    "`block_size`, `between` or `within`"
)
NOTHING_SHARED = "no level of a within factor is in everyone's usual run"
TYPES = {2: "II", 3: "III"}  # of sums of squares
LEVEL = 0.05

Levels = dict[str, list[str]]  # by within factor


class Design(NamedTuple):
    """One measure as the statistics take it, with factors under the config's names."""

    measure: str
    scores: np.ndarray  # by person, and by level of each within factor
    between: pd.DataFrame
    within: dict[str, list[str]]


def anova_levels(cell_scores: pd.DataFrame, about: DatasetInfo, measure: str = "") -> Levels:
    """By within factor, the levels that the ANOVA compares. A measure's are those at which anyone
    has it: a block of tests may have no right answers, or no rewards."""
    rows = cell_scores[cell_scores["in_anova"]]
    if measure and rows[measure].notna().any():
        rows = rows.dropna(subset=measure)
    return {name: ordered(rows[name]) for name in about.within}


def designs(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Iterator[Design]:
    """Each measure, of the people who have a score in all its cells."""
    for measure, scores, levels in _scores(cell_scores, people, about):
        within = {
            about.name(name): [about.label(name, level) for level in each]
            for name, each in levels.items()
        }
        whole = np.isfinite(scores).all(tuple(range(1, scores.ndim)))
        between = people.loc[whole, about.between].rename(columns=about.name)
        yield Design(measure, scores[whole], between, within)


def _scores(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Iterator[tuple[str, np.ndarray, Levels]]:
    """Each measure by person and level of each within factor, with NaN where they have none."""
    table = cell_scores[cell_scores["in_means"]].set_index(["participant", *about.within])
    for measure in about.measures:
        levels = anova_levels(cell_scores, about, measure)
        every = pd.MultiIndex.from_product([people["participant"], *levels.values()])
        scores = table[measure].reindex(every if levels else people["participant"])
        yield (
            measure,
            scores.to_numpy(float).reshape(len(people), *map(len, levels.values())),
            levels,
        )


def needed(measure: str, about: DatasetInfo) -> str:
    """What a person must have in a cell, to have a score of this measure there."""
    timed = "timed correct answer" if about.has_targets else "timed answer"
    return {"rt": timed, "reward": "recorded reward"}.get(measure, "answer")


def not_in_anova(cell_scores: pd.DataFrame, kept: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """Those who were kept, and lack a score that the ANOVA of a measure needs."""
    rows = []
    for measure, scores, levels in _scores(cell_scores, kept, about):
        cells = list(product(*levels.values()))
        lacks = np.isnan(scores).reshape(len(kept), len(cells))
        for who, own in zip(kept["participant"], lacks, strict=True):
            if lacking := list(compress(cells, own)):
                where = f" in {cell_names(lacking, about.within, about)}" if about.within else ""
                rows.append((measure, who, f"no {needed(measure, about)}{where}"))
    return pd.DataFrame(rows, columns=["measure", "participant", "reason"])


def anova_table(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo, sum_of_squares: int
) -> pd.DataFrame:
    """The mixed ANOVA of each measure."""
    parts = []
    for measure, scores, between, within in designs(cell_scores, people, about):
        rows = mixed_anova(scores, between, list(within), sum_of_squares)
        if rows.empty or not all(within.values()):
            reason = NO_FACTOR if all(within.values()) else NOTHING_SHARED
            rows = pd.DataFrame({"effect": ["none"], "reason": reason}, columns=COLUMNS)
        parts.append(rows.assign(measure=measure, n=len(scores), type=TYPES[sum_of_squares]))
    return stack_measures(parts, [*COLUMNS, "n", "type"])


def against_chance(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Result | None:
    """The test of accuracy against chance, for a design with no factor."""
    cells = cell_scores[cell_scores["in_anova"]]
    if about.between or cells["participant"].duplicated().any():
        return None
    if not (about.has_options and about.has_targets):
        return None
    own = cells[cells["participant"].isin(people["participant"])].dropna(subset="accuracy")
    return one_sample((own["accuracy"] - own["chance_accuracy"]).to_numpy())


def tested_effects(anova: pd.DataFrame) -> pd.DataFrame:
    """The rows that have an F, each with whether it `is_significant` as it is reported."""
    tested = anova.dropna(subset="F")
    return tested.assign(is_significant=[reported(it)[2] < LEVEL for it in tested.itertuples()])


def dependence(subject: str, effects: dict[str, bool], directions: dict[str, str]) -> str:
    """A sentence on which `effects` are significant, each with its direction if it has one."""
    found = [it for it, is_significant in effects.items() if is_significant]
    involved = {part for it in found for part in it.split(":")}
    others = joined((words(it) for it in effects if ":" not in it and it not in involved), "or")
    if not found:
        return f"{subject} did not depend significantly on {others}."
    names = (
        f"{'the interaction of ' * (':' in it)}{effect_name(it)}"
        + (f" ({directions[it]})" if it in directions else "")
        for it in found
    )
    but = f", but not on {others}" if others else ""
    return f"{subject} depended significantly on {joined(names)}{but}."


def direction(more: str, levels: list[str], difference: float) -> str:
    """As in "higher for a than b", given the first level minus the second."""
    first, second = levels if difference > 0 else levels[::-1]
    return f"{more} for {first} than {second}"


def levels_left_out(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Iterator[str]:
    """Sentences on the levels that people did, but that the ANOVA does not compare."""
    kept = people.loc[people["status"] == "kept", "participant"]
    own = cell_scores[cell_scores["participant"].isin(kept) & (cell_scores["n_answered"] > 0)]
    for name, levels in anova_levels(cell_scores, about).items():
        factor = words(about.name(name))
        if len(rest := own[~own[name].isin(levels)]):
            labels = listing(about.label(name, level) for level in ordered(rest[name]))
            who = counted(rest["participant"].nunique(), "person", "people")
            yield f"The ANOVA leaves out {factor} {labels}, which only {who} reached."
        for measure in about.measures:
            having = anova_levels(cell_scores, about, measure)[name]
            if labels := listing(about.label(name, it) for it in levels if it not in having):
                yield (
                    f"The ANOVA of {words(measure)} leaves out {factor} {labels}, "
                    "where nobody has it."
                )


def undefined(anova: pd.DataFrame) -> Iterator[str]:
    """Sentences on why an ANOVA could not be computed."""
    for reason, rows in anova[anova["F"].isna()].groupby("reason"):
        measures = listing(map(words, rows["measure"].unique()))
        yield f"The ANOVA of {measures} is undefined: {reason}."
