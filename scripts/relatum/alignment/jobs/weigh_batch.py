"""Weigh one model's evidence for a batch of a large cohort's people."""

from functools import partial

from relatum.alignment.estimation.batches import WeighBatch, complete
from relatum.alignment.jobs.weigh_evidence import weigh_file
from relatum.alignment.models.model import Model
from relatum.core.job import Job


def main(job: Job, batch: WeighBatch) -> None:
    complete(job, batch.stems, partial(weigh_file, Model(batch.settings.model), batch.settings))
