"""Where the files lie that experiments share. Each is named by a digest of what it holds."""

from pathlib import Path

from relatum.adaptation.cell import Cell, Encoder, Stimuli
from relatum.core.dependencies import current
from relatum.core.digests import digest
from relatum.core.wiring import RESULTS

SHARED = RESULTS / "adaptation" / "_shared"  # no experiment's name can begin so
PART = 1000  # images that one job embeds


def pixels_file(stimuli: Stimuli) -> Path:
    """The user's images, as one array."""
    return SHARED / "images" / f"{stimuli.identity}.npy"


def values_file(stimuli: Stimuli, feature: str) -> Path:
    """Their values of one feature."""
    return SHARED / "values" / f"{dict(stimuli.values)[feature]}.npy"


def backbone_folder(name: str) -> Path:
    """Where a pretrained model is downloaded to."""
    return SHARED / "backbones" / digest(name)


def timing_file(encoder: Encoder, device: str) -> Path:
    """The measured speed of an encoder."""
    return SHARED / "timings" / f"{digest(encoder.identity, device)}.json"


def embedding_name(cell: Cell, feature: str) -> str:
    """A folder's images are the same for every feature, and a backbone for every seed."""
    assert cell.encoder and cell.stimuli
    is_drawn = cell.stimuli.kind == "pool"
    images = (cell.stimuli.identity, feature if is_drawn else None)
    seed = cell.seed if is_drawn or cell.encoder.own else None
    return digest(cell.encoder.identity, images, cell.training.input_gain, seed)


def embedding_files(cell: Cell, feature: str, images: int) -> list[Path]:
    """Each records what its part was made from, and the numbers lie beside it as `.npy`."""
    own = cell.encoder and cell.encoder.own
    name = embedding_name(cell, feature)
    parts = (SHARED / "embeddings" / f"{name}-{first}.json" for first in range(0, images, PART))
    return [current(path, own.file if own else None) for path in parts]
