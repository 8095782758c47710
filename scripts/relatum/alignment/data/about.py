"""What later rules need to know about a data set, beside its table."""

from dataclasses import dataclass

from relatum.core.stored import Stored


@dataclass(frozen=True)
class About:
    between: list[str]  # the factors that vary
    factors: list[str]
    condition: str | None  # the factor that splits curves and model selection
    simulated: bool
    notes: list[str]
    has_features: bool = False
    widest_axis: float = 1.0


ABOUT = Stored(About)
