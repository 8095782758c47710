"""How well people did, in sentences whose every number is a cell of a table below them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relatum.behaviour.results import Results
from relatum.behaviour.scores import blocks_are_apart, curve_factors, in_order, means_in_words
from relatum.core.errors import listing
from relatum.data.files import kept_people
from relatum.data.info import DatasetInfo
from relatum.report.display import capital, joined, label, words
from relatum.report.section import Table
from relatum.report.tables import Columns, shown

MOST_NAMED = 3  # curves or conditions in a sentence
OVERALL: Columns = {
    "n": "People",
    "mean_accuracy": "Accuracy",
    "chance": "Chance",
    "share_paid": "Trials rewarded",
    "mean_reward": "Mean reward",
}


def overall(results: Results) -> Table:
    """Each condition's means over people, of their scores over all their trials."""
    people, about = kept_people(results["participants"], results.about), results.about
    groups = people.groupby("condition")
    table = groups[[it for it in OVERALL if it in people]].mean().assign(n=groups.size())
    table["chance"] = (
        results["block_means"].query("measure == 'accuracy'").groupby("condition")["chance"].mean()
    )
    if "share_paid" in table:  # one of the two says it all where a reward is 1 or 0, or never 0
        if np.allclose(table["share_paid"], table["mean_reward"]):
            del table["mean_reward"]
        elif table["share_paid"].isin([0, 1]).all():
            del table["share_paid"]
    rows = shown(table.reset_index(), OVERALL, ["condition"] if about.condition else [])
    return Table("Means over all trials", rows, "participants.csv")


def _by_condition(table: pd.DataFrame, heading: str) -> str:
    cells = table.loc[table[heading] != "", heading]
    if cells.nunique() == 1:
        return cells.iloc[0]
    parts = cells + " in " + table["Condition"][cells.index]
    if len(cells) <= MOST_NAMED:
        return joined(parts)
    values = cells.str.replace("[%,]", "", regex=True).astype(float)
    return f"between {parts[values.idxmin()]} and {parts[values.idxmax()]}"


def _cell(row: pd.Series, factors: list[str], about: DatasetInfo) -> str:
    levels = (row[it] if it == "block" else label(row[it]) for it in factors)
    return ", ".join(
        f"{words(about.name(it))} {about.label(it, level)}"
        for it, level in zip(factors, levels, strict=True)
    )


def course(means: pd.DataFrame, along: list[str], split: list[str], about: DatasetInfo) -> str:
    """The first measure's curves, from the first point to the last that most people reached."""
    measure, ends = about.measures[0], []
    rows = in_order(means_in_words(means, measure), along)
    for _, curve in rows.groupby(["condition", *split], sort=False):
        if len(full := curve[curve["n"] >= curve["n"].max() / 2]) > 1:
            ends.append((full.iloc[0], full.iloc[-1]))
            dips = full[full["ci_high"] < min(it["ci_low"] for it in ends[-1])]
    if not ends:
        return ""
    chosen = ""
    if len(ends) > MOST_NAMED:
        chosen = f" Of the {len(ends)} curves, those two end lowest and highest."
        ends = [pick(ends, key=lambda it: it[1]["mean"]) for pick in (min, max)]
    spans = [" to ".join(_cell(it, along, about) for it in pair) for pair in ends]
    parts = []
    for (first, last), span in zip(ends, spans, strict=True):
        where = [f" in {first['condition']}"] * bool(about.condition)
        where += [f" at {_cell(first, split, about)}"] * bool(split)
        where += [f" ({span})"] * (len(set(spans)) > 1)
        parts.append(f"from {first['said']} to {last['said']}{''.join(where)}")
    opening = (
        f"From {spans[0]}, {words(measure)}" if len(set(spans)) == 1 else capital(words(measure))
    )
    if len(ends) == 1 and len(dips):
        lowest = dips.loc[dips["mean"].idxmin()]
        parts[0] += f", with a dip to {lowest['said']} at {_cell(lowest, along, about)}"
    return f"{opening} went {joined(parts)}.{chosen}"


def _extremes(results: Results) -> str:
    """Where there is a within factor other than block."""
    about = results.about
    rows = means_in_words(results["cell_means"], about.measures[0])
    if set(about.within) <= {"block"} or rows["said"].nunique() < 2:
        return ""
    low, high = (
        f"{it['said']} ({_cell(it, [*about.between, *about.within], about)})"
        for it in (rows.loc[i] for i in rows["mean"].agg(["idxmin", "idxmax"]))
    )
    return f"Mean {words(about.measures[0])} ranged from {low} to {high}."


def _changes(means: pd.DataFrame, about: DatasetInfo) -> str:
    """The blocks at which the right answer changed for half of a condition or more."""
    if "target_changed" not in means:
        return ""
    factors = curve_factors(about)
    rows = in_order(means[means["target_changed"] >= 0.5], factors).drop_duplicates(factors)
    where = listing(_cell(it, factors, about) for _, it in rows.iterrows())
    some = "" if (means.merge(rows[factors])["target_changed"] == 1).all() else " for some people"
    return where and f" The right answer changed{some} at {where}."


def sentences(results: Results) -> Iterator[str]:
    """The most telling first."""
    about, table = results.about, overall(results).shown
    if table.empty or not (about.has_targets or about.has_rewards):
        return
    has_curve = about.blocks_in_order and not blocks_are_apart(about)
    said = [course(results["block_means"], curve_factors(about), [], about)] * has_curve
    said.append(_extremes(results))
    forms = {
        "Accuracy": "Over all trials, accuracy was {}.",
        "Trials rewarded": "The proportion of trials that earned a reward was {}.",
        "Mean reward": "The mean reward for a trial was {}.",
    }
    if results.reward_is_accuracy:
        del forms["Trials rewarded"]
    said += [form.format(_by_condition(table, it)) for it, form in forms.items() if it in table]
    for number, sentence in enumerate(filter(None, said)):
        if not number:
            sentence += _changes(results["block_means"], about)
        if not number and "Chance" in table:
            sentence = f"{sentence} Guessing gives {_by_condition(table, 'Chance')}."
        yield sentence
