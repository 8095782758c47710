"""Pairs that the user's `draw_pair(rule, rng)` draws."""

import inspect
from functools import cached_property
from types import ModuleType

import numpy as np

from relatum.adaptation.cell import OwnFile
from relatum.adaptation.stimuli.images import SIDE, Pictures, as_channels
from relatum.adaptation.stimuli.pairs import Rules
from relatum.adaptation.stimuli.source import PROFILE_CONTEXTS, PROFILE_LEVELS, ROW, Source
from relatum.core.loaded import OwnCode


class Function(Source):
    """A source that calls the user's file, with a seed for each pair."""

    def __init__(self, own: OwnFile) -> None:
        self.code = OwnCode("drawing", own.path.stem, own.path, own.data, own.code)
        self.repeats = False  # until it has been seen to

    @cached_property
    def module(self) -> ModuleType:
        module = self.code.load()
        if not callable(getattr(module, "draw_pair", None)):
            raise self.code.fault("must define `draw_pair(rule, rng)`")
        return module

    def draw(
        self, feature: str, rule: Rules, count: int, use: int, rng: np.random.Generator
    ) -> np.ndarray:
        rows = np.zeros(count, ROW)
        rows["step"], rows["values"], rows["seed"] = rule, np.nan, rng.integers(2**63, size=count)
        return rows

    def images(self, feature: str, rows: np.ndarray) -> Pictures:
        values = np.empty((len(rows), 2, 3, SIDE, SIDE), np.float32)
        for pair, row in zip(values, rows, strict=True):
            pair[:] = self._pair(feature, row)
        if len(rows) and not self.repeats:
            self.repeats = np.array_equal(values[0], self._pair(feature, rows[0]))
            if not self.repeats:
                raise self.code.fault("drew two different pairs from one seed. Use only its `rng`")
        return Pictures(values)

    def _pair(self, feature: str, row: np.void) -> list[np.ndarray]:
        draw_pair, rng = self.module.draw_pair, np.random.default_rng(row["seed"])
        named = {"feature": feature} if "feature" in inspect.signature(draw_pair).parameters else {}
        if not named and feature != self.code.name:
            raise self.code.fault(
                f"cannot be told to draw `{feature}`. Define `draw_pair(rule, rng, feature)`, or "
                "leave out `features`"
            )
        with self.code.blame():
            pair = draw_pair(float(row["step"]), rng, **named)
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise self.code.fault("must return two images from `draw_pair`: the left and the right")
        try:
            return [as_channels(image) for image in pair]
        except (ValueError, TypeError) as error:
            raise self.code.fault(f"gave an image that {error}") from None

    def profile(self, feature: str, rng: np.random.Generator) -> list[np.ndarray]:
        """No image has a value here, so the rules stand in for them."""
        first = self.draw(feature, 0.0, PROFILE_CONTEXTS, 0, rng)
        parts = [first.copy() for _ in range(PROFILE_LEVELS)]
        for rows, rule in zip(parts, np.linspace(-1, 1, PROFILE_LEVELS), strict=True):
            rows["step"] = rows["values"][:, 1] = rule
        return parts
