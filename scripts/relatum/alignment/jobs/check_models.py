"""Say whether the winning model deserves belief."""

from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.alignment.selection.verdicts import verdict_table
from relatum.core.job import Job


def main(job: Job) -> None:
    given, about = read_inputs(job)
    if "scores" in given:
        given["scores"] = given["scores"].query("in_means")
    write_outputs(job, {"verdicts": verdict_table(given, about)}, about.simulated)
