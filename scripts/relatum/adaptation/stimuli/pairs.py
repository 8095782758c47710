"""Pairs of images, as a table of their features."""

import numpy as np

from relatum.adaptation.cell import Cell
from relatum.core.seeds import stream

RANGES = {"size": (11.2, 67.2), "color": (0.15, 1.0), "number": (1, 9)}
SHAPES = ("triangle", "square", "pentagon", "star", "disc")

# The ordered features hold a left and a right value.
PAIR = np.dtype(
    [
        ("size", "f4", 2),
        ("color", "f4", 2),
        ("number", "u1", 2),
        ("shape", "u1"),
        ("arrangement", "u1", 9),
    ]
)
TRAIN, TEST, PROBE = range(3)
ROW = np.dtype([("network", "u4"), ("phase", "u2"), ("use", "u1"), ("pair", PAIR)])


def realised_step(feature: str, rule: float) -> float:
    """The change from left to right, in pixels, grey level or shapes."""
    low, high = RANGES[feature]
    step = rule * (high - low)
    return float(round(step)) if feature == "number" else step


def draw_pairs(feature: str, rule: float, count: int, rng: np.random.Generator) -> np.ndarray:
    pairs = np.empty(count, PAIR)
    for name, (low, high) in RANGES.items():
        step = realised_step(name, rule) if name == feature else 0.0
        room = high - low - abs(step)
        if name == "number":
            smaller = low + rng.integers(0, int(room), count, endpoint=True).astype(float)
        else:
            smaller = low + room * rng.random(count)
        pairs[name] = smaller[:, None] + [max(-step, 0), max(step, 0)]
    pairs["shape"] = rng.integers(0, len(SHAPES), count)
    pairs["arrangement"] = rng.random((count, 9)).argsort(axis=1)
    return pairs


def stimulus_table(cell: Cell, networks: range) -> np.ndarray:
    """One row for every pair that these networks will see."""
    sets = [(0, PROBE, cell.phases[0].rule, cell.test_pairs)]
    for phase, (rule, pairs) in enumerate(cell.phases):
        sets += [(phase, TRAIN, rule, pairs), (phase, TEST, rule, cell.test_pairs)]
    parts = []
    for network in networks:
        for phase, use, rule, count in sets:
            rng = stream(cell.seed, "stimuli", *cell.identity(network), phase, use)
            rows = np.empty(count, ROW)
            rows["network"], rows["phase"], rows["use"] = network, phase, use
            rows["pair"] = draw_pairs(cell.feature, rule, count, rng)
            parts.append(rows)
    return np.concatenate(parts)
