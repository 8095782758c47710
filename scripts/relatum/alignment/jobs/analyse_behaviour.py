"""The ANOVA, the other tests, and the means behind them."""

from relatum.alignment.behaviour.analysis import analyse
from relatum.alignment.behaviour.overview import analysis_lines
from relatum.alignment.behaviour.settings import Analysing
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job
from relatum.core.stored import write_text


def main(job: Job, settings: Analysing) -> None:
    given, about = read_inputs(job)
    tables = analyse(given, about, settings)
    write_outputs(job, tables, about.simulated)
    lines = analysis_lines(given | tables, about)
    write_text(job.output("exclusions.txt"), "\n".join(lines) + "\n")
