"""Write an experiment's summary tables as one workbook, and as LaTeX."""

from relatum.adaptation.analysis.display import shown_tables
from relatum.adaptation.analysis.settings import Grid
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import read_table
from relatum.report.latex import latex_tables
from relatum.report.workbook import write_workbook


def main(job: Job, settings: Grid) -> None:
    tables = {path.stem: read_table(path, *settings.kinds_in(path.stem)) for path in job.inputs}
    write_workbook(job.output("tables.xlsx"), tables)
    write_text(job.output("tables.tex"), latex_tables(shown_tables(tables, settings)))
