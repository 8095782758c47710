"""Write each fittable participant to a file that is named by their trials."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.data.people import fittable_people
from relatum.alignment.data.person import write_people
from relatum.core.job import Job
from relatum.core.tables import read_table


def main(job: Job) -> None:
    people = fittable_people(read_table(job.input("trials.csv")))
    has_features = ABOUT.read(job.input("about.json")).has_features
    write_people(job.outputs[0], ([person] for person in people), has_features)
