"""The ANOVA, the other tests, and the means behind them."""

from relatum.alignment.behaviour.analysis import analyse
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job


def main(job: Job, sum_of_squares: int) -> None:
    given, about = read_inputs(job)
    tables = analyse(**given, about=about, sum_of_squares=sum_of_squares)
    write_outputs(job, tables, about.simulated)
