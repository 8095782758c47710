"""The questions about what participants did."""

from collections.abc import Iterator

import pandas as pd

from relatum.behaviour import display as tables
from relatum.behaviour.effects import NEEDED
from relatum.behaviour.overview import levels_left_out, undefined
from relatum.behaviour.scores import curve_factors, in_order
from relatum.behaviour.sections.results import Results
from relatum.behaviour.sections.sentences import test_sentence
from relatum.behaviour.sensitivity import disagreements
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


def questions(results: Results) -> list[Question]:
    """What the exclusions change goes to the answer that it weakens."""
    found, rows = [_effects(results), *_generalisation(results)], results["sensitivity"]
    is_new = rows["measure"] == "generalisation"
    found[0].doubts += disagreements(rows[~is_new])
    found[-1].doubts += disagreements(rows[is_new])
    return found


def _means(results: Results) -> Iterator[str]:
    means = results["block_means"].query("measure == 'accuracy'").dropna(subset="mean")
    if means.empty:
        return
    factors = curve_factors(results.about)
    sums = in_order(means.eval("total = mean * n"), factors).groupby(factors, sort=False)
    by_block = sums["total"].sum() / sums["n"].sum()
    chance = f", where chance is {means['chance'].mean():.0%}" if results.about.has_options else ""
    if len(by_block) > 1 and results.about.blocks_in_order:
        last = results["participants"].query("status == 'kept'")["final_accuracy"].mean()
        whose = "the" if sums["n"].sum().nunique() == 1 else "each person's"
        yield (
            f"Accuracy went from {by_block.iloc[0]:.0%} in the first block to {last:.0%} in "
            f"{whose} last{chance}."
        )
    else:
        yield f"Accuracy was {by_block.mean():.0%}{chance}."
    shared = means[means.groupby(factors)["mean"].transform("size") == means["condition"].nunique()]
    by_condition = shared.groupby("condition")["mean"].mean()
    if 1 < len(by_condition) <= MOST_NAMED:
        yield (
            f"Over {'all blocks' if len(shared) == len(means) else 'the blocks in common'} it was "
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
    question.notes += levels_left_out(results["cell_scores"], results["participants"], about)
    question.doubts += undefined(anova)
    for measure, rows in results["not_in_anova"].groupby("measure", sort=False):
        question.doubts.append(
            f"The ANOVA of {words(measure)} could not use {len(rows):,} of those who were kept, "
            f"who have no {NEEDED[measure]} in some cell. not_in_anova.csv names them."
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
        chance = (rows["chance"] * rows["n"]).sum(min_count=1) / n
        p = tests["p_exact"].fillna(tests["p"])[f"generalisation_{condition}"]
        side = "significantly above" if right / n > chance else "significantly below"
        relation = (
            "against" if pd.isna(p) else side if p < LEVEL else "not significantly different from"
        )
        opening = "They were" if condition == "all" else f"In the {condition} condition they were"
        against = "" if pd.isna(chance) else f", {relation} the {chance:.0%} of chance"
        answer.append(f"{opening} right on {right:,.0f} of {counted(int(n), 'trial')}{against}.")
    question = Question("Do they generalise to new items?", answer)
    for row in tests[tests["test"].str.startswith("generalisation")].itertuples():
        is_main = row.test.removeprefix("generalisation_") in set(counts["condition"])
        (question.sentences if is_main else question.more_sentences).append(test_sentence(row))
    shown = tables.shown_generalisation(counts, results.about)
    question.tables.append(Table("Generalisation", shown, "generalisation.csv"))
    yield question
