"""What the scorecard and the page are told about this study."""

from dataclasses import dataclass

from relatum.adaptation.config import Adaptation


@dataclass(frozen=True)
class Reported:
    study: Adaptation
    traits: dict[str, list[str]]  # by experiment
    allowed: dict[str, list[str]]  # by experiment, what its `allow` has let pass
