"""Fit one model to the people in one file: one participant, or a few simulated for recovery."""

from relatum.alignment.fitting import fit
from relatum.alignment.model import Model
from relatum.alignment.person import read_people
from relatum.job import Job, run
from relatum.stored import write_stored


def main(job: Job) -> None:
    model = Model(**job.settings.pop("model"))
    fits = [fit(model, person, **job.settings) for person in read_people(job.inputs[0])]
    write_stored(job.outputs[0], fits)


if __name__ == "__main__":
    run(main)
