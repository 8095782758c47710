"""The report's question on who took part, how their files were read, and who was left out.

The import log may name any file, id or value. So only its lines of a known form are shown, and the
others are counted.
"""

import re
from typing import Any

import pandas as pd

from relatum.behaviour.results import Results
from relatum.behaviour.scores import headings
from relatum.data.import_log import NOTE
from relatum.data.sharing import FEWEST
from relatum.report.apa import statistic_sentence, statistic_table
from relatum.report.display import counted, joined
from relatum.report.labels import LABEL
from relatum.report.section import Question, Table
from relatum.report.tables import Columns, shown

QUESTION = "Who took part, and who was left out?"
COUNTS = re.compile(
    r"^(?:(?:Files|Rows|People|Feedback|No response|No right answer|Resets"
    r"|Median response time|Excluded): .*"
    r"|Correct by .*|No main test crosses .*"
    r"|(?:Items|Options): [^(\n]*\w)",
    re.MULTILINE,
)
GENERAL_NOTE = re.compile(
    r"There are no [a-z ,]+\.|These are finished fits, [a-z ]+\.|`[^`]+` has one level, [\w ]+\."
    r"|The random model was added, for \d+ choices among \d+\."
    r"|Participants whom the file marks as excluded: [\d,]+\."
)
WHY = {
    "listed": "by their ids",
    "age": "for their age",
    "incomplete": "for incomplete data",
    "accuracy": "for low accuracy",
    "rt": "for their response times",
    "entropy": "for low response entropy",
}
FEW = (
    f"Ages are given only if each cell has {FEWEST} or more, and a gender only if in each cell "
    "so many have it and so many do not."
)
TWICE = "(N adds the two samples, so it counts twice those who were kept)"
TESTS = {
    "entropy_accuracy_r_all": "Entropy and final accuracy, before any exclusion",
    "entropy_accuracy_r_after_age": "Entropy and final accuracy, after the age exclusion",
    "entropy_accuracy_r_kept": "Entropy and final accuracy, among those kept",
    "age_anova": "Age by cell",
    "cells_before_after": f"Cell sizes before and after exclusion {TWICE}",
    "gender_before_after": f"Gender before and after exclusion {TWICE}",
    "gender_by_condition": "Gender by cell",
}
CELLS: Columns = {
    "before": "Took part",
    "after": "Kept",
    "age_mean": "Mean age",
    "age_sd": "SD of age",
}


def exclusions(people: pd.DataFrame) -> str:
    """A sentence on how many were excluded, and why."""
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
    """The question, with the counts by cell where there are trials."""
    people, about, rows = results["participants"], results.about, results.shared("participants")
    left_out = rows[rows["status"] != "kept"].filter(["participant", "status", "reason"])
    but = f" other than {joined(about.preset_factors)}" if about.preset_factors else ""
    labels = (
        f"This page and its files name people by neutral labels. The key is the column `{LABEL}` "
        "of the run's own `participants.csv`. A person's rows have no age, gender, covariate or "
        f"between factor{but}."
    )
    if (people["status"] == "age").any():
        labels += " Someone who was excluded for age has no scores."
    found = Question(
        QUESTION,
        [exclusions(people)],
        more_figures=["entropy"],
        tables=[Table("Who was excluded, and why", shown(left_out), "participants.csv")],
        notes=[*_reading_notes(results), labels],
    )
    if not results.has_trials:
        return found
    said = _text(results, "reading.txt") + _text(results, "exclusions.txt")
    found.overview = "\n".join(COUNTS.findall(said))
    cells = results["cells"]
    genders = {
        it: f"Gender {it.removeprefix('gender_')}" for it in cells if it.startswith("gender_")
    }
    table = shown(cells, {**CELLS, **genders}, headings(about.between, about))
    note = FEW if {"age", "gender"} & set(people) else ""
    found.tables.append(Table("Numbers before and after exclusion", table, "cells.csv", note))
    tests = {TESTS[it.test]: it for it in results["tests"].itertuples() if _has_data(it, people)}
    found.more_sentences += (statistic_sentence(*each) for each in tests.items())
    found.tables.append(statistic_table("Tests of the sample", tests, "tests.csv"))
    if (
        results.dataset.exclusions.entropy_fraction
        and (tied := results["exclusions"]["n_at_cut"][0]) > 1
    ):
        found.notes.append(f"{tied} participants tie at the entropy cut, and all are kept.")
    return found


def _has_data(test: Any, people: pd.DataFrame) -> bool:
    """A test about an exclusion says nothing new if that excluded nobody."""
    excluded = people.loc[people["status"] != "kept", "status"]
    if test.test.endswith("after_age"):
        excluded = excluded[excluded == "age"]
    is_idle = test.test.endswith(("after_age", "kept", "before_after")) and excluded.empty
    return test.test in TESTS and pd.notna(test.statistic) and not is_idle


def _text(results: Results, file: str) -> str:
    return (results.folder / file).read_text(encoding="utf-8")


def _reading_notes(results: Results) -> list[str]:
    general = [each for each in results.about.notes if GENERAL_NOTE.fullmatch(each)]
    if not results.has_trials:
        file, others = "about.json", len(results.about.notes) - len(general)
    else:
        file = "reading.txt"
        others = sum(line.startswith(NOTE) for line in _text(results, file).split("\n"))
    if not others:
        return general
    where = f"The run's `{file}` has {counted(others, 'more note')} on how the files were read"
    return [*general, f"{where}. Such notes may name a person or a file, so they are not here."]
