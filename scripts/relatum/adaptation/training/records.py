"""What a training job is told, and what it stores."""

from dataclasses import dataclass

from relatum.adaptation.cell import Cell
from relatum.core.stored import Stored


@dataclass(frozen=True)
class ShardSettings:
    cell: Cell
    networks: tuple[int, int]  # the first, and the one after the last
    engine: str
    device: str


@dataclass(frozen=True)
class Measurement:
    """One network at one moment. Its last four values are NaN once it has diverged."""

    network: int
    phase: int
    rule: float
    step: float
    pairs_trained: int
    theta: float
    delta_z: float  # on the probe pairs, which keep the first rule
    delta_z_current: float  # on the test pairs, under the current rule
    accuracy: float


@dataclass(frozen=True)
class TrainedShard:
    settings: ShardSettings
    records: list[Measurement]


SHARD = Stored(TrainedShard)
