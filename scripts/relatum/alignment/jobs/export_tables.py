"""Write a data set's tables as one workbook, and its main ones as LaTeX."""

from relatum.alignment.behaviour.display import shown_overall
from relatum.alignment.evidence.display import SHOWN
from relatum.alignment.jobs.files import read_inputs
from relatum.alignment.selection.display import shown_selection
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.report import display
from relatum.report.latex import latex_tables
from relatum.report.workbook import write_workbook

FOR_MANUSCRIPTS = {
    "anova": (display.anova, "Mixed ANOVA."),
    "follow_ups": (shown_overall, "Pairwise comparisons and trends, with Holm's adjustment."),
    "selection": (shown_selection, "Model selection."),
    **{name: (show, f"{title}.") for name, (show, title) in SHOWN.items()},
}


def main(job: Job) -> None:
    tables, about = read_inputs(job)
    write_workbook(job.output("tables.xlsx"), tables)
    label = " Simulated participants." if about.simulated else ""
    shown = {
        caption + label: show(tables[name])
        for name, (show, caption) in FOR_MANUSCRIPTS.items()
        if len(tables.get(name, ()))
    }
    write_text(job.output("tables.tex"), latex_tables(shown))
