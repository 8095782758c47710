"""Simulate those members of a cohort who follow one model."""

from relatum.alignment.model import Model
from relatum.alignment.simulation import cohort_members
from relatum.job import Job, run
from relatum.stored import write_stored


def main(job: Job) -> None:
    model = Model(**job.settings.pop("model"))
    write_stored(job.outputs[0], cohort_members(model, **job.settings))


if __name__ == "__main__":
    run(main)
