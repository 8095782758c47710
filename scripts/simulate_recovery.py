"""Simulate one model's people on a data set's own trial sequences."""

from relatum.alignment.model import Model
from relatum.alignment.person import read_people, write_people
from relatum.alignment.simulation import recovery_cohort
from relatum.job import Job, run
from relatum.stored import read_stored


def main(job: Job) -> None:
    model, batches = Model(**job.settings.pop("model")), job.settings.pop("batches")
    index = read_stored(job.inputs[0] / "index.json")
    files = [job.inputs[0] / f"{name}.json" for name in index["people"]]
    people = recovery_cohort(model, [read_people(file)[0] for file in files], **job.settings)
    write_people(job.outputs[0], (people[slice(*each)] for each in batches), index["has_features"])


if __name__ == "__main__":
    run(main)
