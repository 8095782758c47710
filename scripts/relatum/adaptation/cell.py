"""What one cell of an experiment asks of its networks. The defaults are the paper's."""

from dataclasses import dataclass
from typing import NamedTuple


class Phase(NamedTuple):
    rule: float
    pairs: int


@dataclass(frozen=True)
class Training:
    learning_rate: float = 0.004
    rate_ratio: float = 1.0
    ring_weight: float = 4.0  # the paper's λ
    r_squared: float = 0.1
    batch_size: int = 2
    steps: int = 20


@dataclass(frozen=True)
class Cell:
    """One feature and one point of the grid."""

    seed: int
    feature: str
    phases: tuple[Phase, ...]
    training: Training = Training()
    test_pairs: int = 32
    course: bool = False
    stop_at_accuracy: float | None = None

    def identity(self, network: int) -> tuple[object, ...]:
        """What a network's random streams depend on. Adding 0.0 makes a rule of -0.0 plain 0."""
        return self.feature, [float(phase.rule) + 0.0 for phase in self.phases], network
