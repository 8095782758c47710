"""Whether people do better than chance on trials with new items."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relatum.data import scoring
from relatum.data.info import DatasetInfo
from relatum.stats import classical
from relatum.stats.classical import Result

Named = Iterator[tuple[str, Result]]


def outcomes_by_person(trials: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    tests = trials[trials["kind"] == "generalise"]
    scored = tests[["participant"]].assign(
        correct=scoring.is_correct(tests), chance=about.generalisation_chance or np.nan
    )
    if len(tests) and about.has_options and not about.generalisation_chance:
        scored["chance"] = scoring.generalisation_chance(trials, scoring.Options(trials))[0]
    groups = scored.groupby("participant")
    return groups.agg(
        n=("correct", "size"), correct=("correct", "sum"), chance=("chance", "mean")
    ).reset_index()


def count_table(outcomes: pd.DataFrame, split: list[str]) -> pd.DataFrame:
    """`n` and `correct` count trials."""
    groups = outcomes.assign(chance=outcomes["chance"] * outcomes["n"]).groupby(split)
    table = groups[["n", "correct"]].sum().assign(n_people=groups.size())
    return table.assign(chance=groups["chance"].sum(min_count=1) / table["n"]).reset_index()


def against_chance(people: pd.DataFrame) -> Result:
    """One person's trials are not independent, so with several the test is on their shares."""
    chance = people["chance"].to_numpy()
    if np.isnan(chance).any():
        return Result(len(people), reason="no chance level is known; set `generalisation_chance`")
    if (people["n"] == 1).all():
        return classical.successes(int(people["correct"].sum()), chance)
    return classical.one_sample((people["correct"] / people["n"]).to_numpy() - chance)


def tests(outcomes: pd.DataFrame, about: DatasetInfo) -> Named:
    for condition, people in outcomes.groupby("condition"):
        yield f"generalisation_{condition}", against_chance(people)
    aligned = outcomes[outcomes["condition"] == "aligned"]
    if "rotation" not in about.between or about.condition != "alignment" or aligned.empty:
        return
    name = "generalisation_aligned_by_rotation"
    if (aligned["n"] > 1).any():
        shares = (aligned["correct"] / aligned["n"]).groupby(aligned["rotation"])
        yield name, classical.one_way([each.to_numpy() for _, each in shares])
        return
    table = pd.crosstab(aligned["rotation"], aligned["correct"]).reindex(
        columns=[0, 1], fill_value=0
    )
    yield name, classical.independence(table)
    yield f"{name}_uncorrected", classical.independence(table, yates=False)
