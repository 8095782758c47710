"""The paper's shapes: fresh for every pair, or from a fixed pool."""

import numpy as np

from relatum.adaptation.stimuli.images import Images, render
from relatum.adaptation.stimuli.pairs import RANGES, Rules, draw_pairs, realised_step
from relatum.adaptation.stimuli.source import PROFILE_CONTEXTS, PROFILE_LEVELS, ROW, TRAIN, Source
from relatum.core.seeds import stream

HELD_OUT = 4  # one in so many of a pool's contexts is never trained on


def _rows(feature: str, pairs: np.ndarray, step: np.ndarray) -> np.ndarray:
    rows = np.zeros(len(pairs), ROW)
    rows["pair"], rows["values"], rows["step"] = pairs, pairs[feature], step
    return rows


class Shapes(Source):
    """A source that draws every pair afresh."""

    def draw(
        self, feature: str, rule: Rules, count: int, use: int, rng: np.random.Generator
    ) -> np.ndarray:
        return _rows(feature, draw_pairs(feature, rule, count, rng), realised_step(feature, rule))

    def images(self, feature: str, rows: np.ndarray) -> Images:
        return render(rows["pair"])

    def profile(self, feature: str, rng: np.random.Generator) -> list[np.ndarray]:
        pairs, (low, high) = draw_pairs(feature, 0.0, PROFILE_CONTEXTS, rng), RANGES[feature]
        parts = []
        for value in np.linspace(low, high, PROFILE_LEVELS):
            pairs[feature] = low, value
            parts.append(_rows(feature, pairs, value - low))
        return parts


def pool_levels(feature: str, levels: int) -> int:
    """How many values of a feature a pool has."""
    return 9 if feature == "number" else levels


class ShapePool(Shapes):
    """Each context, which is a draw of the other four features, at evenly spaced levels."""

    def __init__(self, seed: int, contexts: int, levels: int) -> None:
        self.seed, self.contexts, self.levels = seed, contexts, levels

    def _at(self, feature: str, contexts: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """From each pair's context, and its left and right level."""
        count, (low, high) = pool_levels(feature, self.levels), RANGES[feature]
        rng = stream(self.seed, "pool", feature)
        pairs = draw_pairs(feature, 0.0, self.contexts, rng)[contexts]
        pairs[feature] = np.linspace(low, high, count)[levels]
        rows = _rows(feature, pairs, np.diff(levels)[:, 0] * (high - low) / (count - 1))
        rows["images"] = contexts[:, None] * count + levels
        return rows

    def draw(
        self, feature: str, rule: Rules, count: int, use: int, rng: np.random.Generator
    ) -> np.ndarray:
        levels, held_out = pool_levels(feature, self.levels), self.contexts // HELD_OUT
        first, stop = (held_out, self.contexts) if use == TRAIN else (0, held_out)
        contexts = rng.integers(first, stop, count)
        step = np.round(np.full(count, rule) * (levels - 1)).astype(int)
        smaller = (rng.random(count) * (levels - abs(step))).astype(int)
        return self._at(feature, contexts, smaller[:, None] + np.stack([-step, step], 1).clip(0))

    def profile(self, feature: str, rng: np.random.Generator) -> list[np.ndarray]:
        contexts = np.arange(min(PROFILE_CONTEXTS, self.contexts // HELD_OUT))
        levels = np.linspace(0, pool_levels(feature, self.levels) - 1, PROFILE_LEVELS)
        return [
            self._at(feature, contexts, np.tile([0, level], (len(contexts), 1)))
            for level in np.unique(levels.round().astype(int))
        ]

    def pool(self, feature: str) -> np.ndarray:
        count = pool_levels(feature, self.levels)
        contexts, levels = np.divmod(np.arange(self.contexts * count), count)
        return self._at(feature, contexts, np.stack([levels, levels], 1))
