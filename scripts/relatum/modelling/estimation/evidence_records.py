"""What a job that estimates the model evidence is told, and what it stores."""

from dataclasses import dataclass, field
from math import nan

from relatum.core.records import optional
from relatum.core.stored import Stored
from relatum.modelling.interface import Parameter
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.person import Truth


@dataclass(frozen=True)
class Weighing:
    """The settings of one model's evidence."""

    model: ModelSpec
    seed: int
    draws: int


@dataclass(frozen=True)
class Estimate:
    """The log of a mean of weights, or of a ratio of two, and what its diagnostics need."""

    value: float = nan
    se: float = nan
    ess: float = 0.0
    count: int = 0
    largest: list[float] = field(default_factory=list)  # the weights' tail, as shares of their sum


@dataclass(frozen=True)
class Posterior:
    """One parameter's posterior for one person."""

    prior: Parameter
    mean: float
    ci_low: float
    ci_high: float
    narrowing: float
    quantiles: list[int]  # of the prior, in millionths: a sample, in the same order for all


@dataclass(frozen=True)
class Predicted:
    """The posterior predictive mean and variance of a block's scores."""

    block: int
    accuracy: tuple[float, float] | None = optional(None)
    distance: tuple[float, float] | None = optional(None)
    reward: tuple[float, float] | None = optional(None)


@dataclass(frozen=True)
class HeldOut:
    """The log probability of choices that the posterior was not given."""

    n_choices: int
    guessing: float  # its log probability
    estimate: Estimate


@dataclass(frozen=True)
class Evidence:
    """A model's marginal likelihood for one person, and its posterior. The defaults are those of a
    model whose every run failed."""

    participant: str
    model: str
    truth: Truth
    draws: int
    failed_runs: int
    estimate: Estimate = field(default_factory=Estimate)
    best_run: float = nan  # its log likelihood
    posteriors: dict[str, Posterior] = field(default_factory=dict)
    predicted: list[Predicted] = field(default_factory=list)
    last_block: HeldOut | None = None
    generalisation: HeldOut | None = None
    error: str = optional("")  # that a step model met on this person's trials


EVIDENCE = Stored(list[Evidence])
MILLION = 1_000_000
MOST_DRAWS = 65_536
