"""Write each fittable participant to a file that is named by their trials."""

from relatum.alignment.data.people import fittable_people
from relatum.alignment.data.person import write_people
from relatum.alignment.jobs.files import read_inputs
from relatum.core.job import Job


def main(job: Job) -> None:
    given, about = read_inputs(job)
    write_people(job.outputs[0], ([each] for each in fittable_people(given["trials"])), about)
