"""Train one shard of seeded networks."""

import numpy as np

from relatum.adaptation.training.records import SHARD, ShardSettings, TrainedShard
from relatum.adaptation.training.schedule import train_shard
from relatum.core.job import Job


def main(job: Job, settings: ShardSettings) -> None:
    records = train_shard(settings.cell, np.load(job.inputs[0]), settings.engine, settings.device)
    SHARD.write(job.outputs[0], TrainedShard(settings, records))
