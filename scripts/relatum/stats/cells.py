"""People in the cells of the between factors: the model behind the ANOVA and its follow-ups."""

from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

ROUNDING = 1e-20  # a sum of squares below this share of the data's own is noise
SINGULAR = 1e-12  # an eigenvalue below this share of the largest is zero
NO_VARIANCE = "the scores have no error variance"


class Cells(NamedTuple):
    """A saturated model, with a mean for each between cell and each within cell."""

    means: np.ndarray  # by level of each between factor, then of each within factor
    sizes: np.ndarray  # people, by level of each between factor
    residuals: np.ndarray  # by person, then level of each within factor
    noise: float  # a sum of squares that rounding alone could give

    @property
    def df(self) -> int:
        """The degrees of freedom of the error."""
        return len(self.residuals) - self.sizes.size


class Groups:
    """Each between factor's levels that occur, sorted, or in a categorical's own order."""

    def __init__(self, between: pd.DataFrame) -> None:
        coded = {str(name): pd.factorize(labels, sort=True) for name, labels in between.items()}
        self.codes = {name: codes for name, (codes, _) in coded.items()}
        self.levels = {name: list(map(str, levels)) for name, (_, levels) in coded.items()}

    def fit(self, scores: np.ndarray) -> Cells | str:
        """The model, or the reason why there is none."""
        people, shape = len(scores), [len(levels) for levels in self.levels.values()]
        if people < 2:
            return "there are fewer than two participants"
        cell = np.zeros(people, int)
        for (name, codes), count in zip(self.codes.items(), shape, strict=True):
            if (codes < 0).any():
                return f"`{name}` is missing for some participants"
            if count < 2:
                return f"`{name}` has one level among these participants"
            cell = cell * count + codes
        if prod(shape) > people or not (sizes := np.bincount(cell, minlength=prod(shape))).all():
            return "a cell of the between factors is empty"
        if people == len(sizes):
            return "each cell has only one participant"
        if not (scores.size and np.isfinite(scores).all()):
            return "some scores are missing"
        table = scores.reshape(people, -1).astype(float)
        starts = sizes.cumsum() - sizes
        means = np.add.reduceat(table[np.argsort(cell, kind="stable")], starts) / sizes[:, None]
        return Cells(
            means.reshape((*shape, *scores.shape[1:])),
            sizes.reshape(shape),
            (table - means[cell]).reshape(scores.shape),
            ROUNDING * float((table**2).sum()),
        )
