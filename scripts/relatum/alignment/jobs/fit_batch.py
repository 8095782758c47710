"""Fit one model to a batch of a large cohort's people."""

from functools import partial

from relatum.alignment.estimation.batches import FitBatch, complete
from relatum.alignment.jobs.fit_model import fit_file
from relatum.alignment.models.model import Model
from relatum.core.job import Job


def main(job: Job, batch: FitBatch) -> None:
    complete(job, batch.stems, partial(fit_file, Model(batch.settings.model), batch.settings))
