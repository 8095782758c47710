"""Images from the user's files, and back to files."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from relatum.adaptation.stimuli.images import SIDE
from relatum.core.errors import InputError


def read_image(path: Path) -> tuple[np.ndarray, tuple[int, int]]:
    """As bytes by channel, row and column: upright, and fitted into a black square. Also the size
    that it had."""
    try:
        with Image.open(path) as opened:
            image = ImageOps.exif_transpose(opened)
        if image.mode in ("I", "F"):
            raise ValueError("its values have no fixed range. Save it with 8 or 16 bits")
        if image.mode.startswith("I;16"):  # which `convert` would clip
            image = Image.fromarray((np.asarray(image) / 257).round().astype(np.uint8))
        flat = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
        square = ImageOps.pad(flat.convert("RGB"), (SIDE, SIDE), color="black")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as an image: {error}") from None
    return np.asarray(square).transpose(2, 0, 1), image.size


def write_image(path: Path, channels: np.ndarray) -> None:
    """Save values from 0 to 1, by channel, as a grey or colour image."""
    values = (channels * 255).round().astype(np.uint8)
    is_grey = (values == values[0]).all()
    Image.fromarray(values[0] if is_grey else values.transpose(1, 2, 0)).save(path)
