"""The questions about how well the networks learn, and about what changes inside them."""

import pandas as pd

from relatum.adaptation.sections.results import MOST_SHOWN, Results
from relatum.report.section import Question


def _first_and_last(rows: pd.DataFrame, cell: list[str], value: str, form: str) -> str:
    """Cells may end in different phases."""
    groups = rows.groupby(cell)["phase"]
    ends = (rows["phase"] == groups.transform(each) for each in ("min", "max"))
    first, last = (rows.loc[each, value].mean() for each in ends)
    first, last = ("undefined" if pd.isna(it) else format(it, form) for it in (first, last))
    if rows["phase"].nunique() == 1:
        return first
    return f"{first} for the first rule and {last} for the last"


def learning(results: Results) -> Question:
    """The question of whether, and how fast, the networks learn."""
    experiment, ends = results.experiment, results["networks"].query("rule != 0")
    question = Question(
        f"Do the networks learn each rule{', and how fast' if experiment.course else ''}?",
        ["No phase has a rule to learn."],
        figures=["accuracy", "course"],
        more_figures=["traces"],
    )
    shown = question.figures if experiment.stop_at_criterion else question.more_figures
    shown.append("learning_time")
    if ends.empty:
        return question
    question.answer = [
        f"The share of networks that ended above {experiment.criterion:.0%} accuracy was "
        f"{_first_and_last(ends, results.grid.columns, 'learnt', '.0%')}."
    ]
    if experiment.course:
        rows = results["learning_times"].query("rule != 0")
        times = rows.groupby("phase")["pairs_to_criterion"]
        means = _first_and_last(rows, results.grid.columns, "pairs_to_criterion", ".1f")
        question.finding = (
            f"Among the networks that passed {experiment.criterion:.0%} accuracy, the mean number "
            f"of pairs to do so was {means}."
        )
        question.answer.append(question.finding)
        if missed := (times.size() - times.count()).sum():
            question.answer.append(
                f"In {missed:,} of {times.size().sum():,} phases a network never passed it."
            )
    return question


def inside(results: Results) -> Question:
    """The question of which layer moves most."""
    layers = results["layers"]
    last = layers[layers["phase"] == layers.groupby(results.grid.columns)["phase"].transform("max")]
    learners = results["networks"].query("learnt")
    last = last.merge(learners[[*results.grid.columns, "network", "phase"]])
    apart = [it for it in ("encoder", "condition") if it in results.experiment.text_columns]
    parts = []
    for names, rows in last.dropna(subset="relative").groupby(apart or "feature", sort=False):
        moves = rows.groupby("layer")["relative"].mean()
        where = ", ".join(names) if apart else names
        parts.append(f"{moves.idxmax()}, by {moves.max():.1%} of its norm ({where})")
    opening = (
        "In networks that learnt the last rule, the layer that then moved most for its size was "
        "on average"
    )
    answer = [f"{opening} {'; '.join(parts[:MOST_SHOWN])}."]
    if not parts:
        answer = ["No network learnt the last rule."]
    return Question("What changes inside the networks?", answer, figures=["inside"])
