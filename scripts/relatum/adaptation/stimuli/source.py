"""What every source of stimuli gives: pairs as the rows of a table, and their pixels."""

from abc import ABC, abstractmethod

import numpy as np

from relatum.adaptation.stimuli.images import Images, Pictures
from relatum.adaptation.stimuli.pairs import PAIR, Rules

TRAIN, TEST, PROBE = range(3)
ROW = np.dtype(
    [
        ("network", "u4"),
        ("phase", "u2"),  # from 0
        ("use", "u1"),
        ("rule", "f8"),
        ("step", "f8"),  # the feature's realised change from left to right
        ("values", "f8", 2),  # the feature's; NaN where the user's function draws the pair
        ("pair", PAIR),  # of shapes
        ("images", "u4", 2),  # their places in a pool or folder
        ("seed", "u8"),  # for the user's function
    ]
)
PROFILE_LEVELS, PROFILE_CONTEXTS = 9, 8


class Source(ABC):
    """Where a cell's pairs of images come from."""

    @abstractmethod
    def draw(
        self, feature: str, rule: Rules, count: int, use: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Rows with their `step`, and whatever else `images` needs."""

    @abstractmethod
    def images(self, feature: str, rows: np.ndarray) -> Images | Pictures: ...

    @abstractmethod
    def profile(self, feature: str, rng: np.random.Generator) -> list[np.ndarray]:
        """For each of some rising values of the feature, rows with that on the right. Their left
        images are the same for every value."""

    def pool(self, feature: str) -> np.ndarray:
        """Where the images are fixed, a row for each that has it on both sides."""
        return np.zeros(0, ROW)
