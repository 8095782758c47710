"""Train one shard of seeded networks."""

import numpy as np

from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.records import SHARD, ShardSettings
from relatum.adaptation.training.train import train_shard
from relatum.adaptation.training.watching import Watch
from relatum.core.job import Job


def main(job: Job, settings: ShardSettings) -> None:
    cell = settings.cell
    apparatus = Apparatus(cell, settings.engine, settings.device)
    watch = Watch(apparatus)
    trunks = [path for path in job.inputs if path.name == "shard.json"]
    shard = train_shard(apparatus, np.load(job.inputs[0]), job.outputs[0], trunks)
    embeddings = [path for each in cell.features() for path in apparatus.embedding_files(each)]
    SHARD.write(job.outputs[0], shard, watch.dependencies([*trunks, *embeddings]))
