"""Write a data set's tables as a workbook, and its main ones as LaTeX."""

from collections.abc import Callable
from functools import cache

import pandas as pd

from relatum.behaviour import mixed_report
from relatum.behaviour.follow_ups import ONE_TEST, shown_overall
from relatum.behaviour.scores import shown_means
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.data.files import read_inputs
from relatum.data.sharing import SharedTables
from relatum.modelling.display import SHOWN, shown_selection
from relatum.report import display
from relatum.report.latex import latex_tables
from relatum.report.section import Table
from relatum.report.workbook import write_workbook

FOR_MANUSCRIPTS: dict[str, tuple[Callable[[pd.DataFrame], pd.DataFrame], str]] = {
    "anova": (display.anova, "Mixed ANOVA"),
    "follow_ups": (shown_overall, "Pairwise comparisons and trends, with Holm's adjustment"),
    "selection": (shown_selection, "Model selection"),
    **SHOWN,
}


def main(job: Job) -> None:
    """Write tables.xlsx and tables.tex."""
    export(job, lambda _: [])


def export(job: Job, own: Callable[[Callable[[str], pd.DataFrame]], list[Table]]) -> None:
    """With a task's `own` tables for a manuscript, which it makes from the others by name."""
    workbook, latex = job.outputs
    tables, about = read_inputs(job)
    write_workbook(workbook, tables)
    sharing = SharedTables(tables["participants"], about)
    shared = cache(lambda name: sharing.shared(tables[name]))
    shown = own(shared) + [
        Table(title, show(shared(name)), name, ONE_TEST * (name == "follow_ups"))
        for name, (show, title) in FOR_MANUSCRIPTS.items()
        if len(tables.get(name, ()))
    ]
    if "mixed_tests" in tables:
        shown += mixed_report.shown_tables(lambda name: shared(f"mixed_{name}"))
    if "block_means" in tables:
        shown.append(Table("Means by block", shown_means(shared("block_means"), about), ""))
    label = "Simulated participants." if about.simulated else ""
    write_text(latex, latex_tables(shown, label))
