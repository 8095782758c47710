"""Pixels from a table of pairs."""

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
    masks = np.zeros((len(pairs), 2, SIDE, SIDE), bool)
    cells = [slice(centre - REACH, centre + REACH + 1) for centre in CENTRES]
    columns = (pairs[name].tolist() for name in ("shape", "size", "number", "arrangement"))
    for both, shape, sizes, numbers, arrangement in zip(masks, *columns, strict=True):
        for mask, size, number in zip(both, sizes, numbers, strict=True):
            stamp = covering_diameter(SHAPES[shape]) < size
            for cell in arrangement[:number]:
                mask[cells[cell // 3], cells[cell % 3]] = stamp
    return Images(masks, np.ascontiguousarray(pairs["color"]))
