"""Run a model on one person, at logits of the hierarchical model."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from relatum.core.errors import InputError
from relatum.modelling.estimation.batches import is_persons
from relatum.modelling.evidence.regression import Regression
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs
from relatum.modelling.person import NO_ANSWER, Person
from relatum.modelling.steps.loop import FLOOR
from relatum.stats.importance import points_of

ONE_VALUE = (
    "takes one value of each parameter from its start to its end, so a within factor in `effects` "
    "may change only where `reset` does. A step model has no such limit"
)


def in_cells(logits: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """By draw, within cell and parameter: its quantile under the prior."""
    return points_of(np.einsum("cpd,nd->ncp", loadings, logits))


class Runner:
    """Runs a model on the design's people, with each parameter's value by within cell."""

    def __init__(
        self, model: Model, people: Sequence[Person], regression: Regression, rng: Generator
    ) -> None:
        self.model, self.regression, self.rng = model, regression, rng
        by_name = {each.participant: each for each in people}
        self.people = [by_name[each] for each in regression.design.participants]

    def cells(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Each of a person's trials' cell, and the cells' loadings."""
        regression, count = self.regression, len(self.people[number].items)
        names = regression.within(*regression.parameters)
        if not names:
            return np.zeros(count, int), regression.loadings({})
        levels = np.array([regression.variables[it].by_trial[number] for it in names]).T
        distinct, cells = np.unique(levels, axis=0, return_inverse=True)
        return cells.ravel(), regression.loadings(dict(zip(names, distinct.T, strict=True)))

    def log_likelihood(self, number: int, logits: np.ndarray) -> np.ndarray:
        """Of one person, at each row of logits."""
        model, person, (cells, loadings) = self.model, self.people[number], self.cells(number)
        points = in_cells(logits, loadings)
        if not model.steps:
            return self._by_episode(person, points, cells)
        draws = ranges.draws_at(model.parameters, points.reshape(-1, points.shape[2]))
        try:
            trials = model.steps.trials(person)
            return model.steps.run(trials, draws, len(logits), cells=cells).logs[:, 0]
        except InputError as error:
            if not is_persons(error, model):
                raise
            return np.full(len(logits), -np.inf)

    def _by_episode(self, person: Person, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """`predict` takes one value for each fresh learner, so each cell is run by itself."""
        model, choices = self.model, np.array(person.choices)
        starts = np.cumsum([it.n_trials for it in model.episodes(person.task)])
        if not np.isin(np.flatnonzero(np.diff(cells)) + 1, starts).all():
            raise model.fault(ONE_VALUE)
        logs = np.zeros(len(points))
        for cell in range(points.shape[1]):
            trials = np.flatnonzero((cells == cell) & (choices != NO_ANSWER))
            batches = runs(
                model, person, ranges.values_at(model.parameters, points[:, cell]), self.rng
            )
            chosen = np.vstack([it.probabilities[:, trials, choices[trials]] for it in batches])
            logs += np.log(np.maximum(chosen, FLOOR), dtype=float).sum(1)
        return np.where(np.isnan(logs), -np.inf, logs)
