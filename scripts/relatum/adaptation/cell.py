"""What one cell of an experiment asks of its networks. The defaults are the paper's."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from relatum.core.digests import digest
from relatum.core.records import Json, optional, to_json


@dataclass(frozen=True)
class Variation:
    """How a phase's training departs from one steady rule."""

    start: float | None = optional(None)  # of a ramp
    rules: tuple[float, ...] = optional(())  # of a mixture
    shares: tuple[float, ...] = optional(())  # without them, the rules take turns
    every: int = optional(1)  # pairs in a turn
    noise: float = optional(0.0)
    swap: float = optional(0.0)
    feature: str | None = optional(None)
    learning_rate: float | None = optional(None)
    rate_ratio: float | None = optional(None)


class Phase(NamedTuple):
    """A stretch of training pairs, followed by a test."""

    rule: float  # of its test pairs: a ramp's last, or a mixture's mean
    pairs: int
    variation: Variation = Variation()


@dataclass(frozen=True)
class Training:
    """The loss, the optimiser and their settings."""

    learning_rate: float = 0.004
    rate_ratio: float = 1.0
    ring_weight: float = 4.0  # the paper's λ
    r_squared: float = 0.1
    batch_size: int = 2
    steps: int = 20
    optimiser: str = optional("sgd")
    momentum: float = optional(0.9)
    weight_decay: float = optional(0.0)
    input_gain: float = optional(1.0)  # the archive's γ

    @property
    def is_plain(self) -> bool:
        """Whether a step depends on its gradient alone."""
        return self.optimiser == "sgd" and not self.weight_decay


@dataclass(frozen=True)
class OwnFile:
    """A Python file of the user's, with the data that it reads."""

    file: str
    data: tuple[str, ...]
    code: str  # the digest of both

    @property
    def path(self) -> Path:
        return Path(self.file).expanduser().resolve()


@dataclass(frozen=True)
class Encoder:
    """Any encoder but the paper's: a torch module from a built-in file, or from the user's."""

    name: str
    identity: str  # the digest of all that decides what it computes
    options: str  # as JSON
    frozen: bool
    built_in: str | None = None
    own: OwnFile | None = None
    backbone: str | None = None  # the folder of its pretrained weights


@dataclass(frozen=True)
class Stimuli:
    """Any stimuli but the paper's fresh shapes."""

    kind: Literal["pool", "images", "function"]
    identity: str  # the digest of the images, or of what draws them
    count: int = 0  # of images, or of a pool's contexts
    levels: int = 0  # of a pool
    tolerance: float = 0.0
    values: tuple[tuple[str, str], ...] = ()  # the digest of each feature's column
    own: OwnFile | None = None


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
    encoder: Encoder | None = optional(None)
    stimuli: Stimuli | None = optional(None)
    shared: int = optional(0)  # the phases before a condition branches off
    kept: bool = optional(False)  # weights, choices and representations are stored too

    def identity(self, network: int) -> tuple[object, ...]:
        """What a network's random streams depend on. Adding 0.0 makes a rule of -0.0 plain 0."""
        phases = self.phases[: self.shared or None]
        return self.feature, [float(phase.rule) + 0.0 for phase in phases], network

    def name(self, recipe: str) -> str:
        """Of its stored shards. What the user calls things, and where they lie, is no part."""
        values: Json = to_json(self)
        if self.encoder:
            values["encoder"] = self.encoder.identity
        if self.stimuli:
            used = [each for each in self.stimuli.values if each[0] in self.features()]
            values["stimuli"] = [self.stimuli.identity, self.stimuli.tolerance, used]
        return digest(values, recipe)

    def trunk(self) -> "Cell":
        """The networks from which this condition branches."""
        return replace(self, phases=self.phases[: self.shared], shared=0, kept=True)

    def feature_in(self, phase: int) -> str:
        return self.phases[phase].variation.feature or self.feature

    def features(self) -> list[str]:
        return list(dict.fromkeys(map(self.feature_in, range(len(self.phases)))))

    def training_in(self, phase: int) -> Training:
        own, usual = self.phases[phase].variation, self.training
        ratio = usual.rate_ratio if own.rate_ratio is None else own.rate_ratio
        rate = own.learning_rate or usual.learning_rate
        return replace(usual, learning_rate=rate, rate_ratio=ratio)

    def own_files(self) -> list[OwnFile]:
        return [each.own for each in (self.encoder, self.stimuli) if each and each.own]

    @property
    def is_embedded(self) -> bool:
        """Whether a frozen encoder's view of every image is stored."""
        pooled = self.stimuli is not None and self.stimuli.kind != "function"
        return pooled and self.encoder is not None and self.encoder.frozen


@dataclass(frozen=True)
class ShardSettings:
    """What a job on some networks of one cell is told."""

    cell: Cell
    networks: tuple[int, int]  # the first, and the one after the last
    engine: str
    device: str
