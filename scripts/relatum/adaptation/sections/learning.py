"""The questions about how well the networks learn, and about what changes inside them."""

import pandas as pd

from relatum.adaptation.sections.results import MOST_SHOWN, Results
from relatum.core.tables import read_table
from relatum.report.display import decimals, joined, percent
from relatum.report.section import Question, Table


def _first_and_last(rows: pd.DataFrame, cell: list[str]) -> dict[str, pd.DataFrame]:
    """Cells may end in different phases."""
    if rows["phase"].nunique() == 1:
        return {"the rule": rows}
    groups = rows.groupby(cell)["phase"]
    ends = {"the first rule": "min", "the last rule": "max"}
    return {name: rows[rows["phase"] == groups.transform(end)] for name, end in ends.items()}


def _for_each(values: pd.Series) -> str:
    texts = values.replace("", "undefined")
    return texts.iloc[0] if len(texts) == 1 else joined(texts + " for " + texts.index)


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
    table = pd.DataFrame.from_dict(
        {
            rule: {"Networks": f"{len(rows):,}", "Learnt it": percent(rows["learnt"].mean())}
            for rule, rows in _first_and_last(ends, results.grid.columns).items()
        },
        "index",
    )
    level = f"{experiment.criterion:.0%} accuracy"
    question.answer = [
        f"The proportion of networks that ended above {level} was {_for_each(table['Learnt it'])}."
    ]
    if experiment.course:
        times = results["learning_times"].query("rule != 0")
        table["Mean pairs needed"] = {
            rule: decimals(rows["pairs_to_criterion"].mean(), 1)
            for rule, rows in _first_and_last(times, results.grid.columns).items()
        }
        question.finding = (
            f"On average, the number of pairs of pictures that a network needed to pass {level} "
            f"was {_for_each(table['Mean pairs needed'])}."
        )
        question.answer.append(question.finding)
        if missed := times["pairs_to_criterion"].isna().sum():
            question.answer.append(
                f"That leaves out the {missed:,} of {len(times):,} phases in which it never did."
            )
    note = "These pool all the cells of the design, which the figures keep apart."
    table = table.fillna("").rename_axis("Rule").reset_index()
    question.tables.append(Table("Learning", table, "networks.csv", note))
    return question


def inside(results: Results) -> Question:
    """The question of which layer moves most, answered from the figure's own numbers."""
    drawn = read_table(results.folder / "figures/inside.csv", ["change", "layer"])
    moves = drawn[drawn["panel"] == "layers"].dropna(subset="relative")
    question = Question(
        "What changes inside the networks?", ["No weights moved."], figures=["inside"]
    )
    if moves.empty:
        return question
    most = moves.loc[moves.groupby(["change", "pathway"], sort=False)["relative"].idxmax()]
    question.answer = [
        "These are the layers whose weights moved most during each change of rule, as a "
        "percentage of their own size (their norm)."
    ]
    question.sentences = [
        f"For {it.change} ({it.pathway}) it was the layer “{it.layer}”, by {percent(it.relative)}."
        for it in most.head(2 * MOST_SHOWN).itertuples()
    ]
    columns = {"Change": moves["change"], "Pathway": moves["pathway"], "Layer": moves["layer"]}
    table = pd.DataFrame(columns | {"Moved by": moves["relative"].map(percent)})
    question.tables.append(Table("How far each layer moved", table, "figures/inside.csv"))
    return question
