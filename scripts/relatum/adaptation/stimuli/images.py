"""Pairs of images as the engines take them, and the paper's pixels from a table of pairs."""

from functools import cache
from typing import NamedTuple

import numpy as np

from relatum.adaptation.stimuli.pairs import SHAPES

SIDE = 224
CENTRES = (37, 112, 186)
REACH = 34  # no shape extends further from its centre
STAR_INNER_RADIUS = 0.4


class Images(NamedTuple):
    """Pairs of two-level images: which pixels are on, and the value that those have."""

    masks: np.ndarray  # bool (pair, side, row, column)
    greys: np.ndarray  # float32 (pair, side)

    def pixels(self) -> np.ndarray:
        return self.masks * self.greys[..., None, None]

    def channels(self) -> np.ndarray:
        return np.repeat(self.pixels()[:, :, None], 3, axis=2)


class Pictures(NamedTuple):
    """Pairs of any images."""

    values: np.ndarray  # float32 (pair, side, channel, row, column), from 0 to 1

    def channels(self) -> np.ndarray:
        return self.values


class Embedded(NamedTuple):
    """Pairs of images as a frozen encoder sees them."""

    values: np.ndarray  # float32 (pair, side, unit)


def as_channels(image: object) -> np.ndarray:
    """(3, 224, 224) from 0 to 1, from a grey or colour array or a PIL image."""
    array = np.asarray(image.convert("RGB") if hasattr(image, "convert") else image)
    if array.shape == (SIDE, SIDE, 3):
        array = array.transpose(2, 0, 1)
    if array.shape not in ((SIDE, SIDE), (3, SIDE, SIDE)):
        raise ValueError(f"has the shape {array.shape}, not (224, 224) or (224, 224, 3)")
    values = (array / 255 if array.dtype == np.uint8 else array).astype(np.float32)
    if not 0 <= values.min() <= values.max() <= 1:
        span = f"{values.min():g} to {values.max():g}"
        raise ValueError(f"has values from {span}; give 0 to 1, or 0 to 255 as uint8")
    return np.broadcast_to(values, (3, SIDE, SIDE))


@cache
def covering_diameter(shape: str) -> np.ndarray:
    """For each pixel around a centre, the size above which the shape covers it."""
    rows, columns = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1]
    distance = np.hypot(rows, columns)
    if shape == "disc":
        return 2 * distance
    points = {"triangle": 3, "square": 4}.get(shape, 5)
    half = np.pi / points
    # By symmetry, fold each direction to between a vertex (angle 0) and the next dip (angle half).
    angle = np.arctan2(columns, rows) + (half if shape == "square" else 0)
    angle = np.abs((angle + half) % (2 * half) - half)
    dip = STAR_INNER_RADIUS if shape == "star" else np.cos(half)
    outline = dip * np.sin(half) / (np.sin(angle) + dip * np.sin(half - angle))
    return 2 * distance / outline


def render(pairs: np.ndarray) -> Images:
    """The images of a table of pairs."""
    masks = np.zeros((len(pairs), 2, SIDE, SIDE), bool)
    cells = [slice(centre - REACH, centre + REACH + 1) for centre in CENTRES]
    columns = (pairs[name].tolist() for name in ("shape", "size", "number", "arrangement"))
    for both, shape, sizes, numbers, arrangement in zip(masks, *columns, strict=True):
        for mask, size, number in zip(both, sizes, numbers, strict=True):
            stamp = covering_diameter(SHAPES[shape]) < size
            for cell in arrangement[:number]:
                mask[cells[cell // 3], cells[cell % 3]] = stamp
    return Images(masks, np.ascontiguousarray(pairs["color"]))
