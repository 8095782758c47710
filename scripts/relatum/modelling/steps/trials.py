"""One person's trials as the loop of a step model takes them."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from relatum.modelling.interface import Task
from relatum.modelling.person import NO_ANSWER, Person


@dataclass(frozen=True)
class StepTrials:
    """Options have the numbers that the model sees: `order` has the person's own for each."""

    trials: np.ndarray
    outcomes: np.ndarray
    episodes: np.ndarray
    features: np.ndarray
    places: np.ndarray
    offered: np.ndarray
    order: np.ndarray
    is_choice: np.ndarray
    reward_range: tuple[float, float]  # which the model sees as 0 to 1

    def kinds(self) -> set[int]:
        """Its kinds of trial, by which of a choice and an answer they lack."""
        return set((2 * (self.outcomes["choice"] < 0) + (self.outcomes["answer"] < 0)).tolist())

    def scaled(self, rewards: np.ndarray) -> np.ndarray:
        """Rewards as the model sees them."""
        low, high = self.reward_range
        return (rewards - low) / (high - low)


@cache
def _layout(fields: tuple[tuple[str, np.dtype], ...]) -> np.dtype:
    """numba knows a layout by its identity. It is slow to look up a new one, and never frees it."""
    return np.dtype(list(fields) or [("nothing", np.dtype(float))], align=True)


def records(columns: dict[str, np.ndarray], count: int) -> np.ndarray:
    """A structured array, whose fields compiled code reads as attributes."""
    found = np.zeros(count, _layout(tuple((name, it.dtype) for name, it in columns.items())))
    for name, column in columns.items():
        found[name] = column
    return found


def _field(column: np.ndarray) -> np.ndarray:
    """Whole numbers can be indices. Text has one width for all, so that it compiles once."""
    if column.dtype.kind == "U":
        return column.astype(f"U{32 * (column.itemsize // 128 + 1)}")
    return column.astype(int) if (column % 1 == 0).all() else column


def step_trials(
    task: Task, columns: dict[str, str], unit_rewards: bool, person: Person | None = None
) -> StepTrials:
    """`columns` has the header for each further field of a trial."""
    order = np.array((person and person.option_order) or range(task.n_options))
    as_seen = np.append(order.argsort(), NO_ANSWER)
    bounds = [*np.flatnonzero(task.resets), task.n_trials]
    numbered = [np.unique(task.items[a:b], return_inverse=True) for a, b in pairwise(bounds)]
    shown = [items for items, _ in numbered]
    fields = {
        "item": np.concatenate([numbers for _, numbers in numbered]),
        "number": np.concatenate([np.arange(b - a) for a, b in pairwise(bounds)]),
        "block": np.asarray(task.blocks, int),
    }
    fields |= {name: _field(task.columns[header]) for name, header in columns.items()}
    low, high = (unit_rewards and person and person.reward_range) or (0, 1)
    outcomes = {
        "choice": as_seen[task.choices],
        "reward": (task.rewards - low) / (high - low),
        "answer": as_seen[task.feedback],
    }
    offered = person.is_offered[:, order] if person and person.offered else np.empty((0, 0))
    return StepTrials(
        trials=records(fields, task.n_trials),
        outcomes=records(outcomes, task.n_trials),
        episodes=np.array([bounds, np.cumsum([0, *map(len, shown)])]).T.copy(),
        features=np.ascontiguousarray(task.features[np.concatenate(shown)], float),
        places=np.ascontiguousarray(task.options[order], float),
        offered=np.ascontiguousarray(offered, float),
        order=order,
        is_choice=task.is_choice,
        reward_range=(low, high),
    )
