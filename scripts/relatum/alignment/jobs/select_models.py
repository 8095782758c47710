"""Select among the fitted models, for the participants who were kept."""

from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.alignment.selection.winners import select_models
from relatum.core.job import Job


def main(job: Job) -> None:
    given, about = read_inputs(job)
    write_outputs(job, select_models(**given, about=about), about.simulated)
