"""Simulate a batch of whole experiments from one model."""

from relatum.alignment.model import Model
from relatum.alignment.simulation import experiment
from relatum.job import Job, run
from relatum.stored import write_stored


def main(job: Job) -> None:
    model, replicates = Model(**job.settings.pop("model")), range(*job.settings.pop("replicates"))
    write_stored(
        job.outputs[0], [experiment(model, replicate=i, **job.settings) for i in replicates]
    )


if __name__ == "__main__":
    run(main)
