"""The search for a model with noise."""

import numpy as np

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
    losses = [loss for loss, _ in history]  # its first 20 proposals are random
    assert np.median(losses[-20:]) < np.median(losses[:20])
    assert {at["fixed"] for _, at in history} == {3}
