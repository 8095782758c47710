"""Whether an answer was right, and what guessing would score."""

import json
from functools import cache

import numpy as np
import pandas as pd

from relatum.data.columns import OFFERED, axes_of

Option = tuple[float | str, ...]  # a place by axis, or a name alone
CHOOSING = ("target", "response", "feedback")


def has_positions(trials: pd.DataFrame) -> bool:
    return pd.api.types.is_numeric_dtype(trials["target_x"])


def is_correct(trials: pd.DataFrame) -> np.ndarray:
    """A missing answer is wrong. A table with no responses has the files' own scores."""
    if "correct" in trials:
        return trials["correct"].astype("boolean").fillna(False).to_numpy(bool)
    pairs = zip(axes_of("target", trials), axes_of("response", trials), strict=True)
    return np.all([(trials[a] == trials[b]).to_numpy(bool) for a, b in pairs], axis=0)


def is_scored(trials: pd.DataFrame) -> np.ndarray:
    """Which trials have a right answer."""
    return trials["correct" if "correct" in trials else "target_x"].notna().to_numpy()


@cache
def offered(cell: str) -> tuple[Option, ...]:
    return tuple(tuple(it) if isinstance(it, list) else (it,) for it in json.loads(cell))


class Options:
    """Every option of a trial table, in order, and each row's by their numbers. -1 is none."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self.placed = has_positions(trials)
        found = {name: self._distinct(trials, name) for name in (*CHOOSING, "foil")}
        cells = trials[OFFERED].replace("", None) if OFFERED in trials else [None] * len(trials)
        self.offer, lists = pd.factorize(np.array(cells, object))
        every = {it for _, options in found.values() for it in options}
        self.all = sorted(every.union(*map(offered, lists)))
        number = {option: i for i, option in enumerate(self.all)}
        self.offers = [np.array([number[it] for it in offered(cell)]) for cell in lists]
        self.target, self.response, self.feedback, self.foil = (
            np.array([*(number[it] for it in options), -1])[codes]
            for codes, options in found.values()
        )
        if "feedback_x" not in trials:
            self.feedback = self.target

    @staticmethod
    def _distinct(trials: pd.DataFrame, location: str) -> tuple[np.ndarray, list[Option]]:
        if len(axes := axes_of(location, trials)) != len(axes_of("target", trials)):
            return np.full(len(trials), -1), []
        groups = trials.groupby(axes, sort=True)
        keys = [it if isinstance(it, tuple) else (it,) for it in groups.size().index]
        return groups.ngroup().fillna(-1).to_numpy(int), keys

    def is_offered(self, chosen: np.ndarray) -> np.ndarray:
        """By row, whether its own list of options has this one."""
        width = len(self.all) + 1
        pairs = [i * width + each for i, offer in enumerate(self.offers) for each in offer]
        return np.isin(self.offer * width + chosen % width, pairs)

    def of_person(self, rows: np.ndarray) -> np.ndarray:
        """All that these learning trials show to have been options."""
        offers = [self.offers[i] for i in np.unique(self.offer[rows]) if i >= 0]
        seen = np.concatenate(
            [self.target[rows], self.response[rows], self.feedback[rows], *offers]
        )
        return np.unique(seen[seen >= 0])

    def of_new_trial(self, row: int, learnt: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Those of a generalisation trial, or none if the table does not settle them. `new` has
        the targets and responses of all such trials."""
        if self.offer[row] >= 0:
            return self.offers[self.offer[row]]
        if self.foil[row] >= 0:
            return np.unique([self.target[row], self.foil[row]])
        if self.target[row] in learnt:
            return learnt
        return new if len(new) == 2 else new[:0]

    def places(self, numbers: np.ndarray) -> np.ndarray:
        """Names get an axis each, so that all are equally far apart."""
        return (
            np.array([self.all[i] for i in numbers], float) if self.placed else np.eye(len(numbers))
        )


def guessing(trials: pd.DataFrame, options: Options) -> tuple[np.ndarray, np.ndarray]:
    """Accuracy and distance error by chance, on each learning trial. Typed answers have none, and
    nor has a table with no options."""
    accuracy, distance = np.full((2, len(trials)), np.nan)
    if "typed" in trials or not options.all:
        return accuracy, distance
    learning = np.flatnonzero(trials["kind"] != "generalise")
    everywhere = options.places(np.arange(len(options.all))) if options.placed else None

    def fill(rows: np.ndarray, among: np.ndarray) -> None:
        if not len(among):
            return
        accuracy[rows] = 1 / len(among)
        if everywhere is not None:
            targets, which = np.unique(options.target[rows], return_inverse=True)
            apart = np.linalg.norm(everywhere[targets, None] - everywhere[among], axis=2)
            distance[rows] = apart.mean(1)[which]

    for own in trials.iloc[learning].groupby("participant").indices.values():
        fill(learning[own], options.of_person(learning[own]))
    for offer, own in pd.Series(learning).groupby(options.offer[learning]).indices.items():
        if offer >= 0:
            fill(learning[own], options.offers[offer])
    accuracy[options.target < 0] = distance[options.target < 0] = np.nan
    return accuracy, distance


def generalisation_chance(trials: pd.DataFrame, options: Options) -> tuple[np.ndarray, str]:
    """On each generalisation trial, and words on any that the table does not settle."""
    is_test = (trials["kind"] == "generalise").to_numpy()
    counts = np.array([*map(len, options.offers), 0])[options.offer]
    counts[(counts == 0) & (options.foil >= 0)] = 2
    unknown = is_test & (counts == 0) & (options.target >= 0)
    given = np.setdiff1d(np.r_[options.target[unknown], options.response[unknown]], [-1])
    for rows in trials.groupby("participant").indices.values() if unknown.any() else ():
        learnt, own = options.of_person(rows[~is_test[rows]]), rows[unknown[rows]]
        counts[own] = len(learnt) if np.isin(options.target[own], learnt).all() else len(given)
    counts = np.maximum(counts, 2)
    taken = " or ".join(map(str, np.unique(counts[unknown])))
    return 1 / counts[is_test], taken
