"""Write each fittable participant to a file that is named by their trials."""

from relatum.alignment.data.people import fittable_people, new_trials
from relatum.alignment.data.person import write_people
from relatum.alignment.jobs.files import read_inputs
from relatum.core.errors import InputError
from relatum.core.job import Job


def main(job: Job, timed: bool) -> None:
    given, about = read_inputs(job)
    if about.unfittable:
        raise InputError(about.unfittable)
    if not about.has_responses:
        write_people(job.outputs[0], [], about)
        return
    people = fittable_people(given["trials"], timed and about.has_times)
    batches = ([person] for person in people)
    write_people(job.outputs[0], batches, about, new_trials(given["trials"]))
