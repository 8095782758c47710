"""Pass a part of a fixed pool of images through a frozen encoder, once for all networks."""

from dataclasses import dataclass

import numpy as np

from relatum.adaptation.cell import Cell
from relatum.adaptation.shared import PART
from relatum.adaptation.training.apparatus import Apparatus, Watch
from relatum.core.job import Job
from relatum.core.stored import Stored, atomic

AT_ONCE = 16
EMBEDDED = Stored(int)  # the number of images in the array beside it


@dataclass(frozen=True)
class Embedding:
    """What the job that embeds a part of a pool is told."""

    cell: Cell
    feature: str
    first: int
    device: str


def main(job: Job, settings: Embedding) -> None:
    apparatus, feature = Apparatus(settings.cell, "module", settings.device), settings.feature
    watch, source, gain = Watch(apparatus), apparatus.source, settings.cell.training.input_gain
    rows = source.pool(feature)[settings.first : settings.first + PART]
    parts = [
        apparatus.blueprint.embed_array(gain * source.images(feature, part).channels()[:, 0])
        for part in np.split(rows, range(AT_ONCE, len(rows), AT_ONCE))
    ]
    record, array = job.outputs
    dependencies = watch.dependencies()
    with atomic(array) as partial:
        np.save(partial, np.concatenate(parts))
    EMBEDDED.write(record, len(rows), dependencies)
