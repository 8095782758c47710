"""The step that says what was chosen on trials with no right answer."""

import numpy as np
import pandas as pd

from relatum.behaviour.figures import MOST_ROWS
from relatum.behaviour.results import Results
from relatum.behaviour.scores import in_order, ordered
from relatum.core.job import Job
from relatum.core.tables import Tables
from relatum.data.columns import axes_of
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.data.scoring import is_scored
from relatum.report.display import capital, counted, joined, label, percent
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    Drawn,
    bars,
    dodge,
    legend,
    name_ticks,
    say_if_empty,
    styles,
    unjoined,
)
from relatum.report.section import Question, Section, Table
from relatum.report.tables import Columns, shown
from relatum.stats.intervals import SHARE, mean_intervals
from relatum.stats.proportions import wilson

VALUES = ("n", "count", "n_trials", "share", "ci_low", "ci_high")
SHOWN: Columns = {"n": "People", ("share", "ci_low", "ci_high"): "Proportion [95% CI]"}
KINDS = {"choice": "while learning", "generalise": "in the test"}
ITEMS_A_PANEL = 12
MOST_NAMED = 6  # items in a sentence


def main(job: Job) -> None:
    """Write choice_shares.csv, from trials.csv and participants.csv."""
    given, about = read_inputs(job)
    table = share_table(given["trials"], kept_people(given["participants"], about), about)
    write_outputs(job, {"choice_shares": table}, about.simulated)


def share_table(trials: pd.DataFrame, kept: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """The mean over people of their share of each response that anyone gave to an item.

    Its interval is Student's, or Wilson's where each person answered once.
    """
    item = ["kind", "reset", "item"] if about.has_resets and about.has_items else ["kind", "item"]
    keys = ["condition", *item, "response"]
    rows = trials[~is_scored(trials) & trials["kind"].isin(KINDS) & trials["response_x"].notna()]
    if (rows := rows[rows["participant"].isin(kept["participant"])]).empty:
        return pd.DataFrame(columns=[*keys, *VALUES])
    responses = rows[axes_of("response", rows)].dropna(axis=1, how="all").map(label)
    rows = (
        rows[["participant", *item]]
        .fillna({"item": ""})
        .assign(response=list(map("/".join, responses.to_numpy())))
    )
    counts = rows.value_counts().rename("count").reset_index()
    people = counts.groupby(["participant", *item])["count"].sum().rename("n_trials").reset_index()
    own = people.merge(rows[[*item, "response"]].drop_duplicates()).merge(counts, how="left")
    own = own.merge(kept[["participant", "condition"]]).fillna({"count": 0})
    own = in_order(own.assign(share=own["count"] / own["n_trials"]), keys)
    table = mean_intervals(own, keys, "share", SHARE).rename(columns={"mean": "share"})
    table = table.join(own.groupby(keys)[["count", "n_trials"]].sum().astype(int), keys)
    once = table["n_trials"] == table["n"]
    table["ci_low"], table["ci_high"] = np.where(
        once, wilson(table["count"], table["n_trials"]), table[["ci_low", "ci_high"]].T
    )
    return table[[*keys, *VALUES]]


def _with_item_names(table: pd.DataFrame) -> pd.DataFrame:
    """After a reset an item is another, though it has the same name."""
    items = table["item"].fillna("")
    return table.assign(
        item=table["reset"].astype(str) + ": " + items if "reset" in table else items
    )


def _where(condition: str, kind: str) -> str:
    return KINDS[kind] if condition == "all" else f"{KINDS[kind]}, in {condition}"


@declare(
    shows="choice_shares",
    reads=["about.json", "choice_shares.csv"],
    title="Choices with no right answer",
    caption="The proportion of a person's answers that each response had, as a mean with its 95% "
    "interval over the participants who were kept. Past twelve panels, the CSV has the rest.",
)
def choice_shares(tables: Tables, about: DatasetInfo) -> Drawn:
    """Panels for each condition and kind of trial, with the items along the axis."""
    table = _with_item_names(tables["choice_shares"])
    part = table.groupby("kind")["item"].transform(lambda it: it.factorize()[0] // ITEMS_A_PANEL)
    groups = list(table.groupby([part, "kind", "condition"]))[:MOST_ROWS]
    series = styles(ordered(table["response"]))
    figure, all_axes = panels(len(groups), 2, share=True)
    for axes, ((_, kind, condition), rows) in zip(all_axes, groups, strict=False):
        items = list(rows["item"].unique())
        for response, own in rows.groupby("response"):
            places = own["item"].map(items.index) + dodge(
                list(series).index(response), len(series), 0.6
            )
            bars(axes, places, own, "share", linestyle="none", **series[response])
        name_ticks(axes, items)
        axes.set(title=capital(_where(condition, kind)), xlabel="Item" if about.has_items else "")
    all_axes[0].set(ylabel="Proportion of answers", ylim=(0, 1.02))
    say_if_empty(
        all_axes[0], table.empty, "Every choice of those who were kept\nhad a right answer"
    )
    legend(figure, unjoined({f"chose {name}": style for name, style in series.items()}))
    return figure, tables["choice_shares"]


def report(results: Results, section: Section) -> None:
    """Add the shares, and name the commonest responses if they are few."""
    if (table := _with_item_names(results["choice_shares"])).empty:
        section.empty_figures.append("choice_shares")
        return
    keys = ["condition", "kind", "item"]
    top = table[np.isclose(table["share"], table.groupby(keys)["share"].transform("max"))]
    answer = [f"They answered {counted(table['count'].sum(), 'trial')} with no right answer."]
    for (condition, kind), rows in (
        top.groupby(keys[:2]) if top.groupby(keys).ngroups <= MOST_NAMED else ()
    ):
        commonest = (
            f"{joined(own['response'], 'or')} "
            f"({percent(own['share'].max())}){item and f' for {item}'}"
            for item, own in rows.groupby("item", sort=False)
        )
        answer.append(
            f"{capital(_where(condition, kind))}, the commonest choice was {joined(commonest)}."
        )
    factors = [*(keys if results.about.condition else keys[1:]), "response"]
    question = Question(
        "What did they choose where no answer was right?", answer, figures=["choice_shares"]
    )
    question.tables.append(
        Table(
            "How often each response was chosen", shown(table, SHOWN, factors), "choice_shares.csv"
        )
    )
    if not (results.about.has_targets or results.about.has_rewards):  # it is then the main result
        question.finding = " ".join(answer)
    section.questions.append(question)
