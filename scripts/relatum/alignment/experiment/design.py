"""The experiment: where the houses stand, and each participant's counterbalanced trials."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from relatum.core.seeds import stream

Point = tuple[float, float]

PAPER_HOUSES = ((1, 1), (1, 4), (1, 6), (3, 6), (6, 6), (6, 4))
CELLS = (
    ("aligned", "unrotated"),
    ("misaligned", "unrotated"),
    ("aligned", "rotated"),
    ("misaligned", "rotated"),
)


@dataclass(frozen=True)
class Design:
    """As `config.Design` describes it. Simulated people are named by these fields."""

    items: int
    houses: list[Point] | None
    new_houses: tuple[Point, Point]
    blocks: int
    observation_rounds: int


def houses(design: Design, seed: int) -> np.ndarray:
    """The positions of the houses: as given, the paper's, or drawn on a grid."""
    count = design.items
    if design.houses or count == len(PAPER_HOUSES):
        return np.array(design.houses or PAPER_HOUSES, float)
    side = max(6, math.ceil(math.sqrt(2 * count)))
    taken = [(1, 1), (side, side), *map(tuple, design.new_houses)]
    plots = [(x + 1, y + 1) for x, y in np.ndindex(side, side) if (x + 1, y + 1) not in taken]
    drawn = stream(seed, "houses", count).permutation(plots)[: count - 2]
    return np.array(sorted([*taken[:2], *map(tuple, drawn)]), float)  # two corners span the map


class TrialList(NamedTuple):
    """Monster i has the coordinates of house i as its features, wherever it lives."""

    alignment: str
    rotation: str
    houses: np.ndarray
    homes: np.ndarray  # by monster, its house
    items: np.ndarray  # by learning trial, as are the next two
    blocks: np.ndarray
    is_choice: np.ndarray
    new_houses: np.ndarray  # the right one first; the new monster has its coordinates

    def columns(self) -> dict[str, ArrayLike]:
        """The trial table's columns, without participant and responses."""
        features = np.vstack([self.houses[self.items], self.new_houses[0]])
        targets = np.vstack([self.houses[self.homes[self.items]], self.new_houses[0]])
        foils = np.full_like(targets, np.nan)
        foils[-1] = self.new_houses[1]
        return {
            "alignment": self.alignment,
            "rotation": self.rotation,
            "trial": np.arange(len(targets)) + 1,
            "block": np.append(self.blocks, np.nan),
            "kind": [*np.where(self.is_choice, "choice", "observe").tolist(), "generalise"],
            "item": [*(str(item + 1) for item in self.items), "new"],
            **dict(zip(("feature_1", "feature_2"), features.T, strict=True)),
            **dict(zip(("target_x", "target_y"), targets.T, strict=True)),
            **dict(zip(("foil_x", "foil_y"), foils.T, strict=True)),
        }


def trial_list(design: Design, seed: int, number: int, *identity: object) -> TrialList:
    """List `number`, counted from 0. Every four fill the cells, and every eight the new houses."""
    places = houses(design, seed)
    rng = stream(seed, "trial list", number, *identity)
    alignment, rotation = CELLS[number % len(CELLS)]
    homes = in_order = np.arange(len(places))
    while alignment == "misaligned" and (homes == in_order).all():
        homes = rng.permutation(in_order)
    rounds = design.observation_rounds + 1
    items = rng.permuted(np.tile(in_order, (design.blocks * rounds, 1)), axis=1).ravel()
    block, round_ = np.divmod(np.arange(len(items)) // len(places), rounds)
    new_houses = np.roll(np.array(design.new_houses, float), number // len(CELLS), axis=0)
    return TrialList(
        alignment, rotation, places, homes, items, block + 1, round_ == rounds - 1, new_houses
    )
