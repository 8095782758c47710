"""Write a data set's tables as one workbook, and its main ones as LaTeX."""

from relatum.alignment.results import read_inputs
from relatum.job import Job, run
from relatum.report.latex import latex_tables
from relatum.report.workbook import write_workbook
from relatum.stored import write_text


def main(job: Job) -> None:
    tables, about = read_inputs(job)
    write_workbook(job.output("tables.xlsx"), tables)
    write_text(job.output("tables.tex"), latex_tables(tables, about["simulated"]))


if __name__ == "__main__":
    run(main)
