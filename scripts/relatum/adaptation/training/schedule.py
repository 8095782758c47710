"""Take seeded networks through a schedule, and record what they do."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from relatum.adaptation import encoders
from relatum.adaptation.cell import Cell
from relatum.adaptation.encoders.network import Engine, initial_weights
from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import PROBE, TEST, TRAIN, realised_step
from relatum.adaptation.training.records import Measurement
from relatum.core.seeds import stream


class Measures(NamedTuple):
    """The values of a `Measurement`, by network."""

    theta: np.ndarray
    delta_z: np.ndarray
    delta_z_current: np.ndarray
    accuracy: np.ndarray


def train_shard(
    cell: Cell, stimuli: np.ndarray, engine: str = "compiled", device: str = "cpu"
) -> list[Measurement]:
    """One record for each network in a stimulus table, at each moment that is measured."""
    networks = np.unique(stimuli["network"]).tolist()
    # Only a GPU gains from running networks together; a CPU's caches favour one at a time.
    groups = [networks] if device == "cuda" else [[network] for network in networks]
    # By name, so that an edit to one engine is no part of the other's code digest.
    make_engine = import_module(f"{encoders.__name__}.{engine}_engine").ENGINE
    records: list[Measurement] = []
    for group in groups:
        weights = [initial_weights(stream(cell.seed, "weights", *cell.identity(n))) for n in group]
        rows = stimuli[np.isin(stimuli["network"], group)]
        records += run_schedule(make_engine(weights, cell.training, device), cell, rows, group)
    return sorted(records, key=lambda record: record.network)


def run_schedule(
    engine: Engine, cell: Cell, stimuli: np.ndarray, networks: list[int]
) -> Iterator[Measurement]:
    def pairs_of(phase: int, use: int) -> np.ndarray:
        chosen = (stimuli["phase"] == phase) & (stimuli["use"] == use)
        return stimuli["pair"][chosen].reshape(len(networks), -1)

    def prepare(pairs: np.ndarray) -> Any:
        return engine.prepare([render(own) for own in pairs])

    probes = prepare(pairs_of(0, PROBE))
    for phase, (rule, length) in enumerate(cell.phases):
        tests, examples = prepare(pairs_of(phase, TEST)), pairs_of(phase, TRAIN)
        step = realised_step(cell.feature, rule)
        active = np.ones(len(networks), bool)
        seen = 0
        for end in [*range(0, length, cell.training.batch_size), length]:
            if end > seen:
                engine.train(prepare(examples[:, seen:end]), active)
                seen = end
            if cell.course or seen == length:
                now = measure(engine, probes, tests, ordered=step != 0)
                for i in np.flatnonzero(active):
                    values = {name: float(each[i]) for name, each in now._asdict().items()}
                    yield Measurement(networks[i], phase + 1, rule, step, seen, **values)
                if cell.stop_at_accuracy is not None:
                    active &= ~(now.accuracy > cell.stop_at_accuracy)
            if not active.any():
                break


def measure(engine: Engine, probes: Any, tests: Any, ordered: bool) -> Measures:
    """Without a step both images of a pair are equal, so accuracy is undefined."""
    with np.errstate(all="ignore"):  # a diverged network is a result
        weights = engine.weights()
        theta = np.array([each["theta"] for each in weights], float)
        probe, test = engine.delta_z(probes).astype(float), engine.delta_z(tests).astype(float)
        accuracy = (test * theta[:, None] > 0).mean(1)
        values = np.stack([theta, probe.mean(1), test.mean(1), accuracy])
    sound = [all(np.isfinite(array).all() for array in each.values()) for each in weights]
    values[:, ~(np.isfinite(values).all(0) & sound)] = np.nan
    if not ordered:
        values[-1] = np.nan
    return Measures(*values)
