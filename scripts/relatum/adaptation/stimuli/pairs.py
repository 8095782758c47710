"""The paper's pairs of images, as a table of their features."""

import numpy as np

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


Rules = float | np.ndarray  # one for all pairs, or one for each


def realised_step(feature: str, rule: Rules) -> np.ndarray:
    """The change from left to right, in pixels, grey level or shapes."""
    low, high = RANGES[feature]
    step = np.asarray(rule, float) * (high - low)
    return step.round() + 0.0 if feature == "number" else step


def draw_pairs(feature: str, rule: Rules, count: int, rng: np.random.Generator) -> np.ndarray:
    """Random pairs in which one feature changes by the rule, and the others do not."""
    pairs = np.empty(count, PAIR)
    for name, (low, high) in RANGES.items():
        step = realised_step(name, rule if name == feature else 0.0)
        room = high - low - abs(step)
        if name == "number":
            smaller = low + rng.integers(0, room.astype(int), count, endpoint=True).astype(float)
        else:
            smaller = low + room * rng.random(count)
        pairs[name] = smaller[:, None] + np.stack([-step, step], -1).clip(0)
    pairs["shape"] = rng.integers(0, len(SHAPES), count)
    pairs["arrangement"] = rng.random((count, 9)).argsort(axis=1)
    return pairs
