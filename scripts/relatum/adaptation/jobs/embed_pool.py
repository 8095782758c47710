"""Pass a part of a fixed pool of images through a frozen encoder, once for all networks."""

import numpy as np

from relatum.adaptation.shared import PART
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.records import EMBEDDED, Embedding
from relatum.adaptation.training.watching import Watch
from relatum.core.job import Job
from relatum.core.stored import atomic

AT_ONCE = 16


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
