"""The ANOVA, the other tests, and the means behind them."""

from relatum.alignment.behaviour.analysis import analyse
from relatum.alignment.behaviour.overview import analysis_lines
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job
from relatum.core.stored import write_text


def main(job: Job, sum_of_squares: int) -> None:
    given, about = read_inputs(job)
    tables = analyse(given, about, sum_of_squares)
    write_outputs(job, tables, about.simulated)
    lines = analysis_lines(given["participants"], tables["anova"], tables["sensitivity"])
    write_text(job.output("exclusions.txt"), "\n".join(lines) + "\n")
