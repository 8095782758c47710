"""What a training job stores."""

from dataclasses import dataclass

from relatum.adaptation.cell import ShardSettings
from relatum.core.records import optional
from relatum.core.stored import Stored


@dataclass(frozen=True)
class Measurement:
    """One network at one moment. From `theta` on, its values are NaN once it has diverged."""

    network: int
    phase: int
    rule: float
    step: float
    pairs_trained: int
    theta: float
    delta_z: float  # on the probe pairs, which keep the first rule
    delta_z_current: float  # on the test pairs, under the current rule
    accuracy: float
    delta_z_start: float | None = optional(None)  # on those when a new feature's phase began


@dataclass(frozen=True)
class Choices:
    """By trial. A training pair is judged before the network learns from its batch."""

    network: int
    phase: int
    use: int
    theta: list[float]
    delta_z: list[float]


@dataclass(frozen=True)
class Inside:
    """One network at the end of a phase. Phase 0 is before any training."""

    network: int
    phase: int
    profiles: dict[str, list[tuple[float, float]]]  # by feature: its values, each with the mean Z
    layers: dict[str, tuple[float, float]]  # the norms of its change, and of its weights before


@dataclass(frozen=True)
class TrainedShard:
    """All that was recorded of a shard's networks."""

    settings: ShardSettings
    records: list[Measurement]
    choices: tuple[Choices, ...] = optional(())
    insides: tuple[Inside, ...] = optional(())


SHARD = Stored(TrainedShard)
