"""Whether people do better than chance on trials with new items."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relatum.behaviour.effects import LEVEL
from relatum.behaviour.results import Results
from relatum.behaviour.scores import headings
from relatum.data import scoring
from relatum.data.info import DatasetInfo
from relatum.report import apa
from relatum.report.display import capital, counted, percent
from relatum.report.section import Question, Table
from relatum.report.tables import Columns, shown
from relatum.stats import classical
from relatum.stats.classical import Result

Named = Iterator[tuple[str, Result]]
COLUMNS: Columns = {"n_people": "People", "n": "Trials", "correct": "Correct", "chance": "Chance"}


def outcomes_by_person(trials: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """Each person's count of such trials that have a right answer, their successes, and chance."""
    tests = trials[trials["kind"] == "generalise"]
    scored = tests[["participant"]].assign(
        correct=scoring.is_correct(tests), chance=about.generalisation_chance or np.nan
    )
    is_scored = scoring.is_scored(tests)
    if is_scored.any() and about.has_options and not about.generalisation_chance:
        scored["chance"] = scoring.generalisation_chance(trials, scoring.Options(trials))[0]
    groups = scored[is_scored].groupby("participant")
    return groups.agg(
        n=("correct", "size"), correct=("correct", "sum"), chance=("chance", "mean")
    ).reset_index()


def count_table(outcomes: pd.DataFrame, split: list[str]) -> pd.DataFrame:
    """The outcomes by cell. `n` and `correct` count trials."""
    groups = outcomes.assign(chance=outcomes["chance"] * outcomes["n"]).groupby(split)
    table = groups[["n", "correct"]].sum().assign(n_people=groups.size())
    return table.assign(chance=groups["chance"].sum(min_count=1) / table["n"]).reset_index()


def against_chance(people: pd.DataFrame) -> Result:
    """The test against chance. One person's trials are not independent, so with several it is a
    test of people's shares."""
    chance = people["chance"].to_numpy()
    if np.isnan(chance).any():
        return Result(len(people), reason="no chance level is known; set `generalisation_chance`")
    if (people["n"] == 1).all():
        return classical.successes(int(people["correct"].sum()), chance)
    return classical.one_sample((people["correct"] / people["n"]).to_numpy() - chance)


def tests(outcomes: pd.DataFrame, about: DatasetInfo, by: tuple[str, str] | None) -> Named:
    """Each condition against chance, and then the condition of `by` across its factor."""
    for condition, people in outcomes.groupby("condition"):
        yield f"generalisation_{condition}", against_chance(people)
    if not by:
        return
    condition, factor = by
    own, name = (
        outcomes[outcomes["condition"] == condition],
        f"generalisation_{condition}_by_{factor}",
    )
    if factor not in about.between or own.empty:
        return
    if (own["n"] > 1).any():
        shares = (own["correct"] / own["n"]).groupby(own[factor])
        yield name, classical.one_way([each.to_numpy() for _, each in shares])
        return
    table = pd.crosstab(own[factor], own["correct"]).reindex(columns=[0, 1], fill_value=0)
    yield name, classical.independence(table)
    yield f"{name}_uncorrected", classical.independence(table, yates=False)


def questions(results: Results) -> Iterator[Question]:
    """The report's question on generalisation, if there were such trials."""
    counts, tests = results["generalisation"], results["tests"].set_index("test", drop=False)
    if counts.empty:
        return
    answer = []
    for condition, rows in counts.groupby("condition"):
        right, n = rows[["correct", "n"]].sum()
        chance = (rows["chance"] * rows["n"]).sum(min_count=1) / n
        p = tests["p_exact"].fillna(tests["p"])[f"generalisation_{condition}"]
        side = "significantly above" if right / n > chance else "significantly below"
        relation = (
            "against" if pd.isna(p) else side if p < LEVEL else "not significantly different from"
        )
        who = counted(rows["n_people"].sum(), "person", "people")
        opening = f"The {who}" if condition == "all" else f"In the {condition} condition, {who}"
        against = "" if pd.isna(chance) else f", {relation} the {percent(chance)} of guessing"
        answer.append(f"{opening} got {right:,.0f} of {counted(int(n), 'trial')} right{against}.")
    question, named = Question("Do they generalise to new items?", answer), {}
    for row in tests[tests["test"].str.startswith("generalisation")].itertuples():
        name = row.test.removeprefix("generalisation_")
        subject = capital(name.removesuffix("_uncorrected").replace("_by_", " generalisation by "))
        if is_main := name in set(counts["condition"]):
            subject = "Generalisation against chance" + f" ({name})" * (name != "all")
        elif pd.isna(row.statistic):
            continue
        elif row.statistic_name == "chi_square":
            subject += (
                f" ({'without' if name.endswith('_uncorrected') else 'with'} Yates's correction)"
            )
        named[subject] = row
        sentences = question.sentences if is_main else question.more_sentences
        sentences.append(apa.statistic_sentence(subject, row))
    table = shown(counts, COLUMNS, headings(results.about.between, results.about))
    question.tables.append(Table("Generalisation", table, "generalisation.csv"))
    question.tables.append(apa.statistic_table("Tests of generalisation", named, "tests.csv"))
    yield question
