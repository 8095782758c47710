"""What a fitting job is told, and what it stores."""

from dataclasses import dataclass, field
from math import nan

from relatum.core.records import optional
from relatum.core.stored import Stored
from relatum.modelling.models.spec import ModelSpec, Values
from relatum.modelling.person import Performance, Truth


@dataclass(frozen=True)
class Fitting:
    """The settings of one model's fits."""

    model: ModelSpec
    seed: int
    evaluations: int
    fresh_evaluations: int


@dataclass(frozen=True)
class Fit:
    """The defaults are those of a fit that failed."""

    participant: str
    model: str
    k: int
    n_choices: int
    failed_evaluations: int
    truth: Truth
    status: str = "failed"  # or "ok", or "unsettled"
    nll: float = nan
    parameters: Values = field(default_factory=dict)
    at_edge: str = ""
    fresh_nll: float = nan
    fresh_nll_se: float = nan
    predictions: list[Performance] = field(default_factory=list)
    at_bound: str | None = None  # those edges that the theory does not set; None if not recorded
    error: str = optional("")  # that a step model met on this person's trials


FITS = Stored(list[Fit])
