"""The questions about what participants did."""

from collections.abc import Iterator

import pandas as pd

from relatum.alignment.behaviour import display as tables
from relatum.alignment.sections.results import Results
from relatum.alignment.sections.sentences import test_sentence
from relatum.core.errors import listing
from relatum.report import apa, display
from relatum.report.display import counted, effect_name, joined, words
from relatum.report.section import Question, Table

LEVEL = 0.05
MOST_NAMED = 4  # conditions in a sentence
FOLLOW_UPS = (
    "Each p has Holm's adjustment within its family, and the intervals have none. Tests at the "
    "levels of another factor are shown where the two interact significantly, and the CSV has "
    "all."
)


def questions(results: Results, warnings: list[str]) -> list[Question]:
    """Each warning of the analysis goes to the answer that it weakens."""
    found = [_effects(results), *_generalisation(results)]
    for each in warnings:
        found[-1 if "test of generalisation" in each else 0].doubts.append(each)
    return found


def _means(results: Results) -> Iterator[str]:
    means = results["block_means"].query("measure == 'accuracy'").dropna(subset="mean")
    if means.empty:
        return
    by_block = (means["mean"] * means["n"]).groupby(means["block"]).sum() / means.groupby("block")[
        "n"
    ].sum()
    first, last, chance = by_block.iloc[0], by_block.iloc[-1], means["chance"].mean()
    if len(by_block) > 1 and results.about.blocks_in_order:
        yield (
            f"Accuracy went from {first:.0%} in the first block to {last:.0%} in the last, where "
            f"chance is {chance:.0%}."
        )
    else:
        yield f"Accuracy was {by_block.mean():.0%}, where chance is {chance:.0%}."
    by_condition = means.groupby("condition")["mean"].mean()
    if 1 < len(by_condition) <= MOST_NAMED:
        yield (
            "Over all blocks it was "
            f"{joined(f'{mean:.0%} in {name}' for name, mean in by_condition.items())}."
        )


def _summary(measure: str, rows: pd.DataFrame) -> str:
    names = rows.loc[rows["is_significant"], "effect"].map(effect_name)
    if names.empty:
        factors = (each for each in rows["effect"] if ":" not in each)
        return f"No effect of {joined(factors, 'or')} on {words(measure)} was significant."
    noun, verb = ("effect", "was") if len(names) == 1 else ("effects", "were")
    only = "only " * (len(names) < len(rows))
    return f"On {words(measure)}, {only}the {noun} of {joined(names)} {verb} significant."


def _called_for(follow_ups: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    found = [
        (it.measure, {*it.effect.split(":")}) for it in effects.itertuples() if it.is_significant
    ]
    wanted = [
        pd.isna(row.by)
        or any(it == row.measure and {row.factor, row.by} <= names for it, names in found)
        for row in follow_ups.itertuples()
    ]
    return follow_ups.loc[wanted]


def _effects(results: Results) -> Question:
    anova, dataset, about = results["anova"], results.dataset, results.about
    tested = anova.dropna(subset="F")
    tested = tested.assign(
        is_significant=[display.reported(it)[2] < LEVEL for it in tested.itertuples()]
    )
    summaries = [_summary(*each) for each in tested.groupby("measure", sort=False)]
    means = list(_means(results)) or ["Everyone is excluded, so there is nothing to test."]
    if summaries and "block" not in about.within and results["block_means"]["block"].nunique() > 1:
        summaries[0] += " Block is no factor of this ANOVA, so learning itself was not tested."
    question = Question(
        "How well did they learn, and what affected that?",
        [*means, *summaries],
        figures=["learning_curves", "cell_means"],
        finding=" ".join([means[0], *summaries[:1]]),
    )
    for row in tested.itertuples():
        (question.sentences if row.is_significant else question.more_sentences).append(
            apa.anova_sentence(row)
        )
    question.sentences += map(
        test_sentence, results["tests"].query("test == 'accuracy_against_chance'").itertuples()
    )
    for reason, rows in tested.groupby("reason"):
        question.notes.append(
            f"There is no sphericity test for {listing(rows['effect'].unique())}: {reason}."
        )
    by_cell = results["cell_means"][: 0 if dataset.within == ["block"] else None]
    question.tables = [
        Table(
            "Mixed ANOVA",
            display.anova(anova),
            "anova.csv",
            f"Type {dataset.sum_of_squares} sums of squares.",
        ),
        Table(
            "Follow-up tests",
            tables.shown_follow_ups(_called_for(results["follow_ups"], tested)),
            "follow_ups.csv",
            FOLLOW_UPS,
        ),
        Table(
            "The main tests with and without exclusions",
            tables.shown_sensitivity(results["sensitivity"]),
            "sensitivity.csv",
        ),
        Table(
            "Means by block", tables.shown_means(results["block_means"], about), "block_means.csv"
        ),
        Table("Means by cell", tables.shown_means(by_cell, about), "cell_means.csv"),
    ]
    return question


def _generalisation(results: Results) -> Iterator[Question]:
    counts, tests = results["generalisation"], results["tests"].set_index("test", drop=False)
    if counts.empty:
        return
    answer = []
    for condition, rows in counts.groupby("condition"):
        right, n = rows[["correct", "n"]].sum()
        chance, p = (
            (rows["chance"] * rows["n"]).sum() / n,
            tests.at[f"generalisation_{condition}", "p"],
        )
        side = "significantly above" if right / n > chance else "significantly below"
        relation = (
            "against" if pd.isna(p) else side if p < LEVEL else "not significantly different from"
        )
        opening = "They were" if condition == "all" else f"In the {condition} condition they were"
        answer.append(
            f"{opening} right on {right:,.0f} of {counted(int(n), 'trial')}, {relation} the "
            f"{chance:.0%} of chance."
        )
    question = Question("Do they generalise to new items?", answer)
    for row in tests[tests["test"].str.startswith("generalisation")].itertuples():
        is_main = row.test.removeprefix("generalisation_") in set(counts["condition"])
        (question.sentences if is_main else question.more_sentences).append(test_sentence(row))
    shown = tables.shown_generalisation(counts, results.about)
    question.tables.append(Table("Generalisation", shown, "generalisation.csv"))
    yield question
