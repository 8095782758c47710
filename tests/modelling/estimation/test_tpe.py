"""The search for a model with noise."""

import numpy as np
import pytest

from relatum.modelling.estimation.tpe import minimise
from relatum.modelling.interface import Parameter


def test_it_keeps_to_the_ranges_and_the_grid_and_nears_the_minimum():
    history = minimise(
        lambda at: (at["x"] - 1.3) ** 2 + abs(at["y"] - 1),
        {"x": Parameter(1, 2), "y": Parameter(0, 2, step=0.25), "fixed": Parameter(3, 3)},
        60,
        np.random.default_rng(3),
    )
    assert len(history) == 60
    assert all(1 <= at["x"] <= 2 and at["y"] % 0.25 == 0 for _, at in history)
    best = min(history, key=lambda each: each[0])[1]
    assert best == pytest.approx({"x": 1.3, "y": 1, "fixed": 3}, abs=0.1)
