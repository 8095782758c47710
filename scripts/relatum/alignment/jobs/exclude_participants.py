"""Score each participant, and apply the exclusion rules."""

from relatum.alignment.behaviour.exclusions import screen
from relatum.alignment.behaviour.settings import Screening
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job


def main(job: Job, settings: Screening) -> None:
    given, about = read_inputs(job)
    write_outputs(job, screen(given["trials"], about, settings), about.simulated)
