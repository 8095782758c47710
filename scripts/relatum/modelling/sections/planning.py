"""The questions that simulation answers: recovery and power."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from relatum.core.tables import read_table
from relatum.modelling.sections.results import verdicts_in
from relatum.modelling.settings import VERDICTS
from relatum.modelling.simulation.records import TOO_FEW
from relatum.report.display import joined
from relatum.report.section import Question, Table
from relatum.report.tables import Columns, shown

POWER: Columns = {
    "model": "Simulated from",
    "test": "Test",
    "sample_size": "Participants",
    ("power", "ci_low", "ci_high"): "Power [95% CI]",
}


def questions(folder: Path, extras: Collection[str], tests: Mapping[str, str]) -> list[Question]:
    """The questions of those extras that the data set has. `tests` renames those of power."""
    found = []
    if "recovery" in extras:
        files = (VERDICTS[each] for each in ("recovery", "evidence recovery") if each in extras)
        found.append(_recovery(pd.concat(read_table(folder / each) for each in files)))
    if "power" in extras:
        found.append(_power(folder, tests))
    return found


def _clause(model: str, verdict: str) -> str:
    return f"{model} has {verdict}" if verdict == TOO_FEW else f"{model} {verdict}"


def _recovery(verdicts: pd.DataFrame) -> Question:
    answer = []
    for check, name in (("model recovery", "By AIC"), ("recovery by evidence", "By evidence")):
        if len(rows := verdicts[verdicts["check"] == check]):
            answer.append(f"{name}, {joined(map(_clause, rows['subject'], rows['verdict']))}.")
    if len(rows := verdicts[verdicts["check"] == "parameter recovery"]):
        well = (rows["verdict"] == "recovers").sum()
        answer.append(
            f"Of the {len(rows)} fitted parameters, the number that recover well is {well}."
        )
        if undecided := (rows["verdict"] == TOO_FEW).sum():
            answer.append(f"For {undecided} of them there are {TOO_FEW}.")
    if (verdicts["verdict"] == TOO_FEW).any():
        answer.append("Raise `recovery.participants` to decide the rest.")
    too_low = verdicts.query("check == 'coverage' and verdict == 'too low'")
    return Question(
        "Could simulated people's models and parameters be recovered?",
        answer,
        doubts=[
            f"For {it.subject} the intervals are too narrow. {it.detail}"
            for it in too_low.itertuples()
        ],
        figures=["model_recovery"],
        more_figures=["evidence_recovery", "parameter_recovery"],
        verdicts=verdicts_in(verdicts),
    )


def _power(folder: Path, tests: Mapping[str, str]) -> Question:
    verdicts, table = (
        verdicts_in(read_table(folder / VERDICTS["power"])),
        read_table(folder / "power/power.csv"),
    )
    sentences = []
    for each in verdicts:
        model, test = each.subject.split(", ", 1)
        sentences.append(
            f"For the {tests.get(test, test)} in people simulated from {model}, "
            f"{each.verdict}. {each.detail}"
        )
    return Question(
        "How many people would it take?",
        [
            "These are the sample sizes for 80% power on this task's trials, in a population "
            "that follows the named model with the values of `power.parameters`."
        ],
        sentences,
        figures=["power"],
        tables=[
            Table(
                "Power, in simulated experiments",
                shown(table.assign(test=table["test"].replace(tests)), POWER),
                "power/power.csv",
            )
        ],
    )
