"""Copy the user's images, or one feature's values, into an array that needs only numpy."""

import numpy as np

from relatum.adaptation.stimuli.catalogue import Catalogue, Loading
from relatum.adaptation.stimuli.files import read_image
from relatum.adaptation.stimuli.images import SIDE
from relatum.core.job import Job, edited_during_run
from relatum.core.stored import atomic


def main(job: Job, settings: Loading) -> None:
    catalogue = Catalogue(settings.listed, settings.features)
    with atomic(job.outputs[0]) as partial:
        if settings.feature:
            np.save(partial, catalogue.values(settings.feature))
            found = catalogue.values_identity(settings.feature)
        else:
            shape = (len(catalogue.files), 3, SIDE, SIDE)
            pixels = np.lib.format.open_memmap(partial, "w+", np.uint8, shape)
            for i, path in enumerate(catalogue.files):
                pixels[i], _ = read_image(path)
            pixels.flush()
            found = catalogue.identity
        if found != settings.identity:
            raise edited_during_run(f"A file in or about {catalogue.folder}")
