"""What training takes on one core: as known for the reference machine, or as it was timed."""

import math
from contextlib import suppress
from dataclasses import dataclass

from relatum.adaptation import shared
from relatum.adaptation.cell import Cell
from relatum.core.errors import InputError
from relatum.core.stored import Stored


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
    phases, training = cell.phases[cell.shared :], cell.training
    pairs, tests = sum(phase.pairs for phase in phases), cell.test_pairs
    moments = math.ceil(pairs / training.batch_size) if cell.course else len(phases)
    looks = 0 if cell.is_embedded else pairs + tests * (len(phases) + 1)
    counts = (1, pairs * training.steps, looks, 2 * moments * tests + cell.kept * pairs)
    return Work(*(networks * each for each in counts))


def timed_speed(cell: Cell, device: str) -> Speed | None:
    with suppress(FileNotFoundError, InputError):  # a damaged timing is taken again
        return SPEED.read(shared.timing_file(cell.encoder, device)) if cell.encoder else None
    return None


def speed_of(cell: Cell, engine: str, device: str) -> Speed | None:
    """None for an encoder of the user's that has not been timed."""
    if encoder := cell.encoder:
        known = KNOWN.get("frozen " * encoder.frozen + str(encoder.built_in))
        return timed_speed(cell, device) or known
    if engine == "torch":
        step = GPU_STEP if device == "cuda" else 0.08
    else:
        step = 5e-5 if cell.feature == "number" else 1e-4
    return Speed(step, 0, step / 2.5)
