"""Each person's scores beside those of their replicates: along the curves, by within factor, and
in how often they stay after a win or a loss."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd

from relatum.behaviour.scores import ordered
from relatum.core.seeds import stream
from relatum.data.info import DatasetInfo
from relatum.modelling.checks.replicates import Replicate, Replicates, are_led, paid
from relatum.modelling.checks.tables import CELL, STAYS
from relatum.modelling.people import LearningTrials
from relatum.modelling.person import NO_ANSWER, Person
from relatum.stats.contrasts import level_name

SCORES = ["n_trials", "observed", "mean", "variance"]


def _cells(table: pd.DataFrame, about: DatasetInfo) -> tuple[pd.DataFrame, np.ndarray]:
    """The cells to check, in order. And by `along` and trial, the number of its cell, or -1."""
    factors = [it for it in about.within if it != "block"]
    cells: list[tuple[str, str, str]] = []
    numbers = []
    for along in dict.fromkeys([*about.curves, *factors, "block"]):
        keys = [*(it for it in factors if it != along and along in about.curves), along]
        given = table[keys].where(table["kind"] == "choice")
        groups = given.groupby([pd.Categorical(given[it], ordered(given[it])) for it in keys])
        numbers.append((groups.ngroup() + len(cells)).fillna(-1).to_numpy(int))
        for *levels, at in groups.first().to_numpy():
            names = (f"{about.name(key)} {it}" for key, it in zip(keys, levels, strict=False))
            cells.append((about.name(along), ", ".join(names), level_name(at)))
    found = pd.DataFrame([*cells, ("", "", "")], columns=CELL)  # the last is that of staying
    return found, np.reshape(numbers, (-1, len(table))).astype(int)


def stays(person: Person, choices: np.ndarray, before: Replicate, middle: float) -> np.ndarray:
    """By `STAYS`, row and trial: whether a choice is the one that `before` has at the last answer
    to the same item, after a reward above the `middle` or else one that is not. NaN otherwise."""
    answered = np.flatnonzero(person.task.choices != NO_ANSWER)
    episodes, items = person.task.resets.cumsum()[answered], person.task.items[answered]
    order = np.lexsort((items, episodes))
    follows = (np.diff(items[order]) == 0) & (np.diff(episodes[order]) == 0)
    last, now = answered[order][:-1][follows], answered[order][1:][follows]
    stayed, rewards = choices[:, now] == before.choices[:, last], before.rewards[:, last]
    return np.where([rewards > middle, rewards <= middle], stayed, np.nan)


def _moments(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """A row for each cell, with its number and its `SCORES`. `values` are by trial, for the person
    and then for each learner. NaN does not count."""
    order = np.argsort(cells, kind="stable")
    numbers, starts = np.unique(cells[order], return_index=True)
    if not len(numbers):
        return np.empty((0, 1 + len(SCORES)))
    given = values[:, order]
    counts, sums = (
        np.add.reduceat(it, starts, 1) for it in (1 - np.isnan(given), np.nan_to_num(given))
    )
    has = (numbers >= 0) & (counts[0] > 0) & ((learners := (counts[1:] > 0).sum(0)) > 1)
    means = sums[:, has] / np.where(counts[:, has], counts[:, has], np.nan)
    # The learners' own mean is an estimate, whose error adds to the spread.
    variances = np.nanvar(means[1:], 0, ddof=1) * (1 + 1 / learners[has])
    return np.c_[numbers[has], counts[0, has], means[0], np.nanmean(means[1:], 0), variances]


def _with_person(person: Person, own: Replicate, seed: int) -> Replicate:
    """The person above the learners. Those that were shown no rewards are paid now."""
    task, rewards = person.task, own.rewards
    if person.outcomes and np.isnan(rewards).all():
        rng = stream(seed, "payoffs", person.participant)
        rewards = paid(person.draw_payoffs(rng, len(rewards)), own.choices)
    return Replicate(np.vstack([task.choices, own.choices]), np.vstack([task.rewards, rewards]))


class _Scorer:
    """Knows the cell of every trial of a data set."""

    def __init__(self, learning: LearningTrials, about: DatasetInfo) -> None:
        self.rows, self.has_targets = learning.rows, about.has_targets
        self.is_led = are_led(learning.lacks(about))
        self.cells, self.numbers = _cells(learning.table, about)
        self.middle = float(np.mean(learning.reward_range or [0, 1]))  # as for `win_stay`

    def scores(self, person: Person, every: Replicate) -> Iterator[tuple[str, np.ndarray]]:
        """Some rows of `_moments` at a time, with their measure."""
        is_right = np.where(person.right == NO_ANSWER, np.nan, every.choices == person.right)
        name, values = ("accuracy", is_right) if self.has_targets else ("reward", every.rewards)
        for cells in self.numbers[:, self.rows[person.participant]]:
            yield name, _moments(values, cells)
        before = Replicate(every.choices[:1], every.rewards[:1]) if self.is_led else every
        stayed = stays(person, every.choices, before, self.middle)
        for name, values in zip(STAYS, stayed, strict=True):
            yield name, _moments(values, np.full(values.shape[1], len(self.cells) - 1))


def person_scores(
    trials: pd.DataFrame, about: DatasetInfo, by_model: Mapping[str, Replicates], seed: int
) -> pd.DataFrame:
    """By `participant`, `model`, `measure` and cell: the person's score, and the mean and the
    variance of the learners'. `trials` are everyone's, since they settle the options."""
    names, parts, cells = [], [np.empty((0, 1 + len(SCORES)))], pd.DataFrame(columns=CELL)
    if any(by_model.values()):
        scorer = _Scorer(learning := LearningTrials(trials), about)
        cells = scorer.cells
        for person, (model, found) in product(learning.fittable(), by_model.items()):
            if own := found.get(person.participant):
                for measure, rows in scorer.scores(person, _with_person(person, own, seed)):
                    names += [(person.participant, model, measure)] * len(rows)
                    parts.append(rows)
    table = pd.DataFrame(names, columns=["participant", "model", "measure"], dtype="str")
    table[["cell", *SCORES]] = np.vstack(parts)
    table = table.astype({"cell": int, "n_trials": int}).join(cells, "cell")
    return table.sort_values("cell", kind="stable")
