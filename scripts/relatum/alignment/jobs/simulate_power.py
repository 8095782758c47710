"""Simulate a batch of whole experiments from one model."""

from relatum.alignment.models.model import Model
from relatum.alignment.simulation.people import experiment
from relatum.alignment.simulation.records import EXPERIMENTS, Replicates
from relatum.core.job import Job


def main(job: Job, settings: Replicates) -> None:
    it = settings.experiments
    model, replicates = Model(it.model), range(settings.first, settings.stop)
    scores = [experiment(model, it.design, it.ranges, it.seed, i, it.size) for i in replicates]
    model.store(EXPERIMENTS, job.outputs[0], scores)
