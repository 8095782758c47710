"""What a model is given and what it declares. This is relatum's public Python interface.

A model is a Python file with `PARAMETERS`, a dict of `Parameter` by name. A step model then has
`start`, `choose` and `learn`. Any other has `predict(task, parameters, rng)`, which returns choice
probabilities by trial and option. docs/reference/model-files.md has the details.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from relatum.core.records import optional

__all__ = ["Outcome", "Parameter", "Task", "Trial", "Values", "softmax"]


def softmax(values: np.ndarray, beta: float = 1.0, out: np.ndarray | None = None) -> np.ndarray:
    """Probabilities in proportion to exp(beta × values), with no overflow. They are written to
    `out` if it is given, which spares a compiled model an allocation."""
    scaled = beta * np.asarray(values, float)
    odds = np.exp(scaled - scaled.max())
    return np.divide(odds, odds.sum(), out=out)


class Values(Protocol):
    """A step model's `p`, which has each parameter as an attribute."""

    def __getattr__(self, name: str) -> float: ...


class Trial(Protocol):
    """What a step model knows before a choice. Each of its `COLUMNS` is an attribute too."""

    item: int  # from 0, and again after each reset
    number: int  # of the trial, likewise
    block: int

    def __getattr__(self, name: str) -> Any: ...


class Outcome(Protocol):
    """What a step model learns from."""

    choice: int  # -1 in `observe`
    reward: float  # NaN if there was none
    answer: int  # the option that was shown as right, or -1


class Prior(NamedTuple):
    """A frozen SciPy distribution, in the form in which it is stored."""

    name: str
    arguments: list[float]
    keywords: dict[str, float]


@dataclass(frozen=True)
class Parameter:
    """A range to search. If `low` equals `high`, the parameter is fixed and not counted in k.

    `step=1` makes it a whole number. `prior` is a frozen SciPy distribution, such as
    `scipy.stats.beta(2, 2)`, and is cut to the range. Without one, the prior is flat.
    """

    low: float
    high: float
    step: float | None = None  # values lie on a grid that starts at `low`
    log: bool = False  # search, and step, in log10 of the value
    # The ends that the theory itself sets. Left out, they are 0, and 1 for a range from 0 to 1.
    limits: tuple[float, ...] | None = optional(None)
    prior: Any = optional(None)

    def __post_init__(self) -> None:
        if not -np.inf < self.low <= self.high < np.inf:
            raise ValueError(f"a range needs finite low <= high, not {self.low} and {self.high}")
        if self.log and self.low <= 0:
            raise ValueError(f"a log range must start above 0, not at {self.low}")
        if self.step is not None and self.step <= 0:
            raise ValueError(f"a step must be above 0, not {self.step}")
        if self.limits is not None:
            object.__setattr__(self, "limits", tuple(map(float, np.ravel(self.limits))))
        if self.prior is not None:
            object.__setattr__(self, "prior", _as_prior(self.prior))


def _as_prior(given: Any) -> Prior:
    if isinstance(given, list | tuple):  # as it was stored
        return Prior(*given)
    if not type(getattr(given, "dist", None)).__module__.startswith("scipy.stats._"):
        raise ValueError("a prior is a frozen SciPy distribution, such as scipy.stats.norm(0, 1)")
    keywords = {name: float(value) for name, value in given.kwds.items()}
    return Prior(given.dist.name, list(map(float, given.args)), keywords)


def _unset() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True)
class Task:
    """One participant's learning trials. After each come its `feedback` and its reward.

    Coordinates are scaled to [0, 1] on each axis. Options with no position have an axis each. The
    arrays are read-only.
    """

    features: np.ndarray  # (item, feature)
    options: np.ndarray  # (option, axis): the locations that can be chosen
    answers: np.ndarray  # (item,): each item's right option when it is first shown, or -1
    items: np.ndarray  # (trial,): the item shown, which is 0 if the task has none
    is_choice: np.ndarray  # (trial,): False where the participant only watched
    # The rest are by trial too. Left out, they are those of someone who has yet to answer.
    feedback: np.ndarray = field(default_factory=_unset)  # the option then shown as right, or -1
    choices: np.ndarray = field(default_factory=_unset)  # the option chosen, or -1
    blocks: np.ndarray = field(default_factory=_unset)
    rt: np.ndarray = field(default_factory=_unset)  # in the data's unit, or NaN
    rewards: np.ndarray = field(default_factory=_unset)  # what the choice then gave, or NaN
    resets: np.ndarray = field(default_factory=_unset)  # True on a fresh learner's first trial
    factors: dict[str, np.ndarray] = field(default_factory=dict)  # and covariates, by name
    columns: dict[str, np.ndarray] = field(default_factory=dict)  # those that `COLUMNS` lists

    def __post_init__(self) -> None:
        defaults = {"feedback": np.asarray(self.answers)[self.items], "choices": -1}
        defaults |= {"blocks": 1, "rt": np.nan, "rewards": np.nan}
        for name, default in (defaults | {"resets": np.arange(self.n_trials) == 0}).items():
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.broadcast_to(default, self.n_trials))

    @property
    def n_items(self) -> int:
        return len(self.features)

    @property
    def n_options(self) -> int:
        return len(self.options)

    @property
    def n_trials(self) -> int:
        return len(self.items)
