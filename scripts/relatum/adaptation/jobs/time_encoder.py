"""Try an encoder on a few pairs before any network is trained, and say what training will cost."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from relatum.adaptation.stimuli.shapes import Shapes
from relatum.adaptation.stimuli.source import TRAIN
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.costs import SPEED, Speed, Timing
from relatum.core.effort import duration
from relatum.core.job import Job

PAIRS = 2


def _seconds(work: Callable[[], object], least: float = 0.3) -> float:
    """For one pair, after a first call that warms up."""
    work()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < least:
        work()
        calls += 1
    return (time.perf_counter() - start) / calls / PAIRS


def main(job: Job, settings: Timing) -> str | None:
    training = replace(settings.cell.training, steps=min(settings.cell.training.steps, 5))
    cell = replace(settings.cell, training=training, stimuli=None)
    apparatus = Apparatus(cell, "module", settings.device)
    rows = Shapes().draw("size", 0.5, PAIRS, TRAIN, np.random.default_rng(0))
    engine = apparatus.start([0])
    batch = engine.prepare([apparatus.look("size", rows)])
    speed = Speed(
        look=_seconds(lambda: engine.prepare([apparatus.look("size", rows)])),
        measure=_seconds(lambda: engine.delta_z(batch)),
        step=_seconds(lambda: engine.train(batch, np.ones(1, bool))) / training.steps,
    )
    SPEED.write(job.outputs[0], speed)
    if not (count := settings.waiting.networks):
        return None
    total, place = settings.waiting.seconds(speed), "GPU" if settings.device == "cuda" else "core"
    return (
        f"`{apparatus.blueprint.code.name}` takes about {duration(total / count)} a network here, "
        f"so the {count:,} still to train take {duration(total)} on one {place}."
    )
