"""Measure K = |∇ΔZ|², the speed at which a network's ΔZ learns, around a reversal.

Writes tables/speeds.csv, in about ten minutes of one core. ΔZ is the mean over pairs of one rule.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.adaptation.analysis.changes import by_signs
from relatum.adaptation.cell import Cell, Phase, Training
from relatum.adaptation.encoders.compiled_engine import Batch, CompiledEngine
from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import draw_pairs
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.schedule import Trainer
from relatum.core.seeds import stream

FEATURES, RATIOS, RULES = ("size", "color"), (0.5, 1.0, 2.0), np.geomspace(0.1, 1, 8).round(3)
NETWORKS, PAIRS = 10, 128  # in each of two sets of pairs
FAR = 1e4  # so far a θ makes the loss's gradient that of ΔZ, times -2θ


def gradient(engine: CompiledEngine, pairs: Batch) -> tuple[np.ndarray, np.ndarray]:
    """By the weights of the convolutions, and by those of the linear layer."""
    start = engine.weights()[0] | {"theta": np.array(FAR, np.float32)}
    copy = CompiledEngine([start], Training(steps=1, learning_rate=0.5, ring_weight=0))
    copy.train([pairs], np.ones(1, bool))
    moved = {name: (it - start[name]).ravel() / FAR for name, it in copy.weights()[0].items()}
    below = [it for name, it in moved.items() if name.startswith("conv")]
    return np.concatenate(below), moved["linear_weight"]


def speeds(engine: CompiledEngine, sets: list[Batch], when: str) -> dict[str, float]:
    """The product of two independent gradients has none of the noise's square."""
    first, second = (gradient(engine, each) for each in sets)
    below, linear = (float(a @ b) for a, b in zip(first, second, strict=True))
    delta_z = float(engine.delta_z(sets[:1]).mean())
    return {f"k_{when}": below + linear, f"k_linear_{when}": linear, f"delta_z_{when}": delta_z}


def follow(feature: str, ratio: float, rule: float, network: int) -> dict[str, object]:
    cell = Cell(0, feature, (Phase(rule, 160), Phase(-rule, 160)), Training(rate_ratio=ratio))
    apparatus, rng = Apparatus(cell), stream(0, "speeds", feature, rule, network)
    engine = apparatus.start([network])
    assert isinstance(engine, CompiledEngine)
    sets = engine.prepare([render(draw_pairs(feature, rule, PAIRS, rng)) for _ in range(2)])
    trainer = Trainer(apparatus, engine, [network], stimulus_table(cell, [network]))
    row = {"feature": feature, "rate_ratio": ratio, "alpha": rule, "network": network}
    row |= {"theta_start": engine.theta()[0], **speeds(engine, sets, "start")}
    (before,) = trainer.run(0)
    row |= speeds(engine, sets, "before")
    (after,) = trainer.run(1)
    signs = np.sign([before.theta * after.theta, before.delta_z * after.delta_z])
    return row | speeds(engine, sets, "after") | {"pathway": str(by_signs(*signs))}


if __name__ == "__main__":
    rows = [follow(*each) for each in product(FEATURES, RATIOS, RULES.tolist(), range(NETWORKS))]
    path = Path(__file__).with_name("tables") / "speeds.csv"
    pd.DataFrame(rows).to_csv(path, index=False, float_format="%.4g")
