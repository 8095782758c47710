"""Write a data set's tables as a workbook, its copy for the page, and its main ones as LaTeX."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from relatum.behaviour import mixed_models
from relatum.behaviour.follow_ups import shown_overall
from relatum.behaviour.scores import shown_means
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.data.files import read_inputs
from relatum.data.sharing import SharedTables
from relatum.modelling.display import SHOWN, shown_selection
from relatum.report import display
from relatum.report.latex import latex_tables
from relatum.report.section import Table
from relatum.report.tables import shown as shown_table
from relatum.report.workbook import write_workbook

FOR_MANUSCRIPTS: dict[str, tuple[Callable[[pd.DataFrame], pd.DataFrame], str]] = {
    "anova": (display.anova, "Mixed ANOVA"),
    "follow_ups": (shown_overall, "Pairwise comparisons and trends, with Holm's adjustment"),
    **{
        f"mixed_{name}": (partial(shown_table, columns=columns), f"Mixed models: {title}")
        for name, (title, columns) in mixed_models.SHOWN.items()
    },
    "selection": (shown_selection, "Model selection"),
    **SHOWN,
}


def main(job: Job) -> None:
    """Write tables.xlsx, tables.tex and page/tables.xlsx."""
    export(job, lambda _: [])


def export(job: Job, own: Callable[[Callable[[str], pd.DataFrame]], list[Table]]) -> None:
    """With a task's `own` tables for a manuscript, which it makes from the others by name."""
    workbook, latex, for_the_page = job.outputs
    tables, about = read_inputs(job)
    write_workbook(workbook, tables)
    sharing = SharedTables(tables["participants"], about)
    tables = {name: sharing.shared(each) for name, each in tables.items()}
    write_workbook(for_the_page, tables)
    shown = own(tables.__getitem__) + [
        Table(title, show(tables[name]), name)
        for name, (show, title) in FOR_MANUSCRIPTS.items()
        if len(tables.get(name, ()))
    ]
    if "block_means" in tables:
        shown.append(Table("Means by block", shown_means(tables["block_means"], about), ""))
    label = "Simulated participants." if about.simulated else ""
    write_text(latex, latex_tables(shown, label))
