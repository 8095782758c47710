"""Write the people simulated for recovery to files of a few each, one for each fitting job."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.data.person import PEOPLE, write_people
from relatum.core.job import Job


def main(job: Job, size: int) -> None:
    people = PEOPLE.read(job.inputs[0])
    batches = (people[first : first + size] for first in range(0, len(people), size))
    write_people(job.outputs[0], batches, ABOUT.read(job.input("about.json")))
