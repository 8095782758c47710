"""What training takes on one core: as known for the reference machine, or as it was timed."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from relatum.adaptation import shared
from relatum.adaptation.cell import Cell
from relatum.adaptation.stimuli.shapes import Shapes
from relatum.adaptation.stimuli.source import TRAIN
from relatum.adaptation.training.apparatus import Apparatus
from relatum.core.effort import KERNEL_START, Effort, duration
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.stored import Stored

TIMED_PAIRS = 2
COMPILE_SECONDS = 6


@dataclass(frozen=True)
class Speed:
    """Seconds for one pair."""

    step: float
    look: float  # to draw it, and to pass the layers that are fixed
    measure: float


@dataclass(frozen=True)
class Work:
    """Counts of pairs, to go with a `Speed`."""

    networks: int = 0
    steps: int = 0
    looks: int = 0
    measures: int = 0

    def __add__(self, other: "Work") -> "Work":
        return Work(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def seconds(self, speed: Speed) -> float:
        return self.steps * speed.step + self.looks * speed.look + self.measures * speed.measure


@dataclass(frozen=True)
class Timing:
    """What the job that times an encoder is told."""

    cell: Cell
    device: str
    waiting: Work


SPEED = Stored(Speed)
GPU_STEP = 0.002  # assumed, not measured: 40 times a CPU core, for a shard as one batch
KNOWN = {
    "mlp": Speed(3e-4, 1e-3, 2e-5),
    "frozen backbone": Speed(2e-4, 0.06, 5e-6),
    "backbone": Speed(0.15, 1e-3, 0.06),
}


def work_of(cell: Cell, networks: int) -> Work:
    """The pairs that so many networks of a cell are shown, trained on and tested on."""
    phases, training = cell.phases[cell.shared :], cell.training
    pairs, tests = sum(phase.pairs for phase in phases), cell.test_pairs
    moments = math.ceil(pairs / training.batch_size) if cell.course else len(phases)
    looks = 0 if cell.is_embedded else pairs + tests * (len(phases) + 1)
    counts = (1, pairs * training.steps, looks, 2 * moments * tests + (pairs if cell.kept else 0))
    return Work(*(networks * each for each in counts))


def training_effort(cell: Cell, networks: int, engine: str, speed: Speed) -> Effort:
    """Of one job. torch takes seconds to import."""
    seconds = work_of(cell, networks).seconds(speed)
    if engine != "compiled":
        return Effort(3 + seconds)
    return Effort(KERNEL_START + seconds, kernels="training.networks", in_vectors=seconds)


def timed_speed(cell: Cell, device: str) -> Speed | None:
    """The speed of a cell's encoder, if it has been timed here."""
    with suppress(FileNotFoundError, InputError):  # a damaged timing is taken again
        return SPEED.read(shared.timing_file(cell.encoder, device)) if cell.encoder else None
    return None


def speed_of(cell: Cell, engine: str, device: str) -> Speed | None:
    """None for an encoder of the user's that has not been timed."""
    if encoder := cell.encoder:
        known = KNOWN.get(f"frozen {encoder.built_in}" if encoder.frozen else str(encoder.built_in))
        return timed_speed(cell, device) or known
    if engine == "torch":
        step = GPU_STEP if device == "cuda" else 0.08
    else:
        step = {"number": 3e-5, "color": 7e-5}.get(cell.feature, 6e-5)
    return Speed(step, 0, step / (2.5 if engine == "torch" else 1.7))


def _seconds(work: Callable[[], object], least: float = 0.3) -> float:
    """For one pair, after a first call that warms up."""
    work()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < least:
        work()
        calls += 1
    return (time.perf_counter() - start) / calls / TIMED_PAIRS


def time_encoder(job: Job, settings: Timing) -> str | None:
    """Try an encoder on a few pairs, and say what training its networks will cost."""
    training = replace(settings.cell.training, steps=min(settings.cell.training.steps, 5))
    cell = replace(settings.cell, training=training, stimuli=None)
    apparatus = Apparatus(cell, "module", settings.device)
    rows = Shapes().draw("size", 0.5, TIMED_PAIRS, TRAIN, np.random.default_rng(0))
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
