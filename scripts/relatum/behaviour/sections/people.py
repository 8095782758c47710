"""Who took part, and who was left out."""

import pandas as pd

from relatum.alignment.config import FACTORS
from relatum.alignment.experiment.design import CELLS
from relatum.behaviour.display import shown_cells
from relatum.behaviour.sections import reading
from relatum.behaviour.sections.results import Results
from relatum.behaviour.sections.sentences import test_sentence
from relatum.data.sharing import FEWEST
from relatum.report.display import counted, joined
from relatum.report.labels import LABEL
from relatum.report.section import Question, Section, Table
from relatum.report.tables import Columns, shown

MOST_LISTED = 30
WHY = {
    "listed": "by their ids",
    "age": "for their age",
    "incomplete": "for incomplete data",
    "accuracy": "for low accuracy",
    "rt": "for their response times",
    "entropy": "for low response entropy",
}
OF_A_SESSION: Columns = {
    "minutes": "Minutes",
    "focus_losses": "Times away",
    "input": "Device",
    "mean_accuracy": "Mean accuracy",
    "final_accuracy": "Final accuracy",
    "median_rt": "Median response time",
}
LABELS = (
    f"This page and its files name people by neutral labels. The key is the column `{LABEL}` of "
    "the run's own `participants.csv`. A person's rows have no age, gender or between factor "
    "but the paper's, and someone who was excluded for age has no scores."
)
FEW = (
    f"Ages are given only if each cell has {FEWEST} or more, and a gender only if in each cell "
    "so many have it and so many do not."
)


def exclusions(people: pd.DataFrame) -> str:
    counts = people.loc[people["status"] != "kept", "status"].value_counts()
    why = {status: WHY.get(status, f"as {status}") for status in counts.index}
    if counts.empty:
        return "Nobody was excluded."
    reasons = (
        f": {joined(f'{counts[it]:,} {text}' for it, text in why.items())}"
        if len(why) > 1
        else f" {why[counts.index[0]]}"
    )
    verb = "was" if counts.sum() == 1 else "were"
    return f"Of {counted(len(people), 'participant')}, {counts.sum():,} {verb} excluded{reasons}."


def question(results: Results) -> Question:
    people, dataset = results["participants"], results.dataset
    rows = results.shared("participants")
    left_out = rows[rows["status"] != "kept"].filter(["participant", "status", "reason"])
    found = Question(
        "Who took part, and who was left out?",
        [exclusions(people)],
        more_figures=["entropy"],
        tables=[Table("Who was excluded, and why", shown(left_out), "participants.csv")],
        notes=[*reading.notes(results), LABELS],
    )
    if dataset.fits:
        return found
    found.overview = reading.counts(results)
    cells = shown_cells(results["cells"], results.about)
    note = FEW if {"age", "gender"} & set(people) else ""
    found.tables.append(Table("Cells before and after exclusion", cells, "cells.csv", note))
    tests, cut = results["tests"], results["exclusions"].iloc[0]
    tests = tests[~tests["test"].str.startswith(("generalisation", "accuracy"))]
    found.more_sentences += map(test_sentence, tests.itertuples())
    if cut["n_at_cut"] > 1 and dataset.exclusions.entropy_fraction:
        found.notes.append(
            f"{cut['n_at_cut']:.0f} participants tie at the entropy cut, and all are kept."
        )
    return found


def add_sessions(results: Results, section: Section, described: Question) -> bool:
    """Returns whether this is a pilot, which is described person by person."""
    assert results.dataset.collect
    sessions = results["sessions"]
    finished, wanted = (
        sessions[sessions["status"] == "finished"],
        results.dataset.collect.participants,
    )
    described.answer.insert(0, f"Of the {wanted:,} who are wanted, {len(finished):,} finished.")
    if len(finished):
        scores = results["participants"]["final_accuracy"]
        described.answer.insert(
            1,
            f"They took a median of {finished['minutes'].median():.1f} minutes, and "
            f"{(finished['focus_losses'] > 0).sum():,} of them left the page at some time. "
            f"Accuracy in the last block ran from {scores.min():.0%} to {scores.max():.0%}.",
        )
    analysed = sessions["participant"].isin(results["participants"]["participant"])
    if (versions := sessions.loc[analysed, "texts"].nunique()) > 1:
        described.answer.append(f"They read {versions} versions of the texts.")
    cells = pd.MultiIndex.from_tuples(CELLS, names=list(FACTORS))
    counts = pd.crosstab([sessions[name] for name in list(FACTORS)], sessions["status"])
    counts = counts.reindex(cells, fill_value=0).rename_axis(columns=None).reset_index()
    described.tables.insert(0, Table("Sessions by cell", shown(counts), "sessions.csv"))
    if len(sessions) <= MOST_LISTED:
        scores = results["participants"].filter(
            ["participant", "mean_accuracy", "final_accuracy", "median_rt"]
        )
        each = shown(
            results.shared("sessions").merge(scores, how="left"),
            OF_A_SESSION,
            ["participant", "status", *FACTORS],
        )
        described.tables.insert(0, Table("Each participant", each, "sessions.csv"))
    if is_pilot := bool(results["anova"]["F"].isna().any() or len(finished) < 2 * len(CELLS)):
        section.warnings.insert(
            0,
            "This is a pilot's worth of data. The full ANOVA must wait until each of the four "
            "cells has two people who are kept, and no test means much before the planned number. "
            "The tables and figures describe what there is.",
        )
    return is_pilot
