"""What a model is given and what it declares. This is relatum's public Python interface.

A model is a Python file with `PARAMETERS`, a dict of `Parameter` by name, and a function
`predict(task, parameters, rng)` that returns choice probabilities by trial and option.
docs/own-model.md has an example, and the optional `COLUMNS`, `STARTS`, `DATA_FILES` and
`generalise`.
"""

from dataclasses import dataclass, field

import numpy as np

from relatum.core.records import optional

__all__ = ["Parameter", "Task"]


@dataclass(frozen=True)
class Parameter:
    """A range to search. If `low` equals `high`, the parameter is fixed and not counted in k."""

    low: float
    high: float
    step: float | None = None  # values lie on a grid that starts at `low`
    log: bool = False  # search, and step, in log10 of the value
    # The ends that the theory itself sets. Left out, they are 0, and 1 for a range from 0 to 1.
    limits: tuple[float, ...] | None = optional(None)

    def __post_init__(self) -> None:
        if not -np.inf < self.low <= self.high < np.inf:
            raise ValueError(f"a range needs finite low <= high, not {self.low} and {self.high}")
        if self.log and self.low <= 0:
            raise ValueError(f"a log range must start above 0, not at {self.low}")
        if self.step is not None and self.step <= 0:
            raise ValueError(f"a step must be above 0, not {self.step}")
        if self.limits is not None:
            object.__setattr__(self, "limits", tuple(map(float, np.ravel(self.limits))))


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
