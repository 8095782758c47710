"""Score each participant, and apply the exclusion rules."""

from relatum.alignment.behaviour.exclusions import screen
from relatum.alignment.behaviour.settings import Screening
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job
from relatum.report.labels import with_labels


def main(job: Job, settings: Screening) -> None:
    given, about = read_inputs(job)
    tables = screen(given["trials"], about, settings)
    tables["participants"] = with_labels(tables["participants"], given["trials"])
    write_outputs(job, tables, about.simulated)
