"""The questions that simulation answers: recovery and power."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from relatum.core.tables import read_table
from relatum.modelling.sections.results import verdicts_in
from relatum.modelling.settings import VERDICTS
from relatum.modelling.simulation.records import TOO_FEW
from relatum.report.display import counted, joined
from relatum.report.section import Question, Table
from relatum.report.tables import Columns, checks, shown

HOW_MANY = "How many people would it take?"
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
    return f"for `{model}` there are {verdict}" if verdict == TOO_FEW else f"`{model}` {verdict}"


def _recovery(verdicts: pd.DataFrame) -> Question:
    answer = [
        "We simulated people from each model and fitted every model to them. A model or a "
        "parameter “recovers” if the fits find what was simulated."
    ]
    for check, name in (
        ("model recovery", "By AIC"),
        ("recovery by evidence", "By model evidence"),
    ):
        if len(rows := verdicts[verdicts["check"] == check]):
            answer.append(f"{name}, {joined(map(_clause, rows['subject'], rows['verdict']))}.")
    if len(rows := verdicts[verdicts["check"] == "parameter recovery"]):
        well = (rows["verdict"] == "recovers").sum()
        answer.append(
            f"Of {counted(len(rows), 'fitted parameter')}, {well or 'none'} recovered well."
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
        tables=[checks("Recovery", verdicts, VERDICTS["recovery"])],
    )


def power_table(folder: Path, tests: Mapping[str, str]) -> Table:
    """Power at each sample size. `tests` renames the tests."""
    table = read_table(folder / "power/power.csv")
    rows = shown(table.assign(test=table["test"].replace(tests)), POWER)
    return Table("Power, in simulated experiments", rows, "power/power.csv")


def _power(folder: Path, tests: Mapping[str, str]) -> Question:
    sentences = []
    for each in verdicts_in(read_table(folder / VERDICTS["power"])):
        model, test = each.subject.split(", ", 1)
        sentences.append(
            f"For the {tests.get(test, test)} in people simulated from `{model}`, "
            f"{each.verdict}. {each.detail}"
        )
    answer = (
        "We simulated whole studies of this task, in which everyone follows the named model with "
        "the values of `power.parameters`. Power is how often such a study finds the effect, and a "
        "size is enough if that is clearly above 80%."
    )
    return Question(
        HOW_MANY, [answer], sentences, figures=["power"], tables=[power_table(folder, tests)]
    )
