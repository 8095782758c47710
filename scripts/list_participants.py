"""Write each fittable participant to a file that is named by their trials."""

from relatum.alignment.people import fittable_people
from relatum.alignment.person import write_people
from relatum.job import Job, run
from relatum.stored import read_stored
from relatum.tables import read_table


def main(job: Job) -> None:
    people = fittable_people(read_table(job.input("trials.csv")))
    has_features = read_stored(job.input("about.json"))["has_features"]
    write_people(job.outputs[0], ([person] for person in people), has_features)


if __name__ == "__main__":
    run(main)
