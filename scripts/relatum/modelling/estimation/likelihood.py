"""The likelihood of one person's choices under a model, whatever estimates its parameters."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs_in_turn
from relatum.modelling.models.spec import Values
from relatum.modelling.person import NO_ANSWER, Person
from relatum.modelling.steps.loop import FLOOR
from relatum.modelling.steps.model import one


class Run(NamedTuple):
    """One learner's negative log likelihood and probabilities."""

    nll: float  # infinite if the model failed
    probabilities: np.ndarray  # by trial and option


class Likelihood:
    """The likelihood of one person's answered choices under one model."""

    def __init__(self, model: Model, person: Person) -> None:
        self.model, self.person = model, person
        choices = np.array(person.choices)
        self.answered = np.flatnonzero(choices != NO_ANSWER)
        self.choices = choices[self.answered]

    def run(self, values: Values, rng: np.random.Generator) -> Run:
        """One learner, with whatever it draws from `rng`."""
        person, steps = self.person, self.model.steps
        if steps:
            ran = steps.run(steps.trials(person), one(values), 1, keep=True)
            return Run(-float(ran.logs[0, 0]), ran.probabilities[0])
        return self._scored(self.model.predict(person.task, values, rng))

    def _scored(self, predicted: np.ndarray) -> Run:
        probabilities = self.person.among_offered(predicted)
        nll = -np.log(np.maximum(probabilities[self.answered, self.choices], FLOOR)).sum()
        return Run(float(nll) if np.isfinite(probabilities).all() else math.inf, probabilities)

    def best_of_starts(self, draws: list[Values], rng: np.random.Generator) -> Iterator[Run]:
        """For each draw in turn, the best of as many learners as the model's `STARTS`."""
        model = self.model
        learners = [values for values in draws for _ in range(model.starts)]
        if model.batches:
            found = map(self._scored, runs_in_turn(model, self.person, learners, rng))
        else:
            found = map(partial(self.run, rng=rng), learners)
        return (min(islice(found, model.starts), key=lambda it: it.nll) for _ in draws)
