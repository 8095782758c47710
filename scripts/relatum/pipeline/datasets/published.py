"""The paper's own people: how to know their data, and what it reports of them."""

from relatum.alignment.config import AlignmentDataset
from relatum.alignment.raw_files import PAPER_NODES
from relatum.core.digests import file_sha256
from relatum.pipeline.datasets import preflight

PUBLISHED_FITS_SHA256 = "ff9479f4ffa7829a88e72e577e53dcff29361c1b6eb161a29b3828900123ec85"
PAPER_ACCURACY = {  # by block, from its Table E.4
    "aligned": [0.566, 0.721, 0.781, 0.806, 0.816],
    "misaligned": [0.520, 0.652, 0.698, 0.725, 0.775],
}


def is_replication(dataset: AlignmentDataset) -> bool:
    """Whether these are people who did the paper's experiment."""
    if dataset.replication is not None:
        return dataset.replication
    if dataset.fits and (files := preflight.own_files(dataset)):
        return file_sha256(files[0]) == PUBLISHED_FITS_SHA256
    pinned = (dataset.sha256 or "").lower() == PUBLISHED_FITS_SHA256
    return pinned or (dataset.osf or "").lower() in PAPER_NODES
