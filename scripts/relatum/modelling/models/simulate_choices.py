"""A model makes its own choices on a person's trials, and sees those and not the person's."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from relatum.core.errors import InputError
from relatum.modelling.models.model import READS_CHOICES, Model
from relatum.modelling.models.spec import Values
from relatum.modelling.person import NO_ANSWER, Person


def act(
    model: Model, template: Person, values: Values, rng: Generator, learner: Callable[[], Generator]
) -> tuple[Person, np.ndarray]:
    """The template with those choices, and their probabilities. `learner` always gives the same."""
    luck = rng.random((len(template.items), 1))
    person = replace(template, choices=[NO_ANSWER] * len(luck))
    # With the luck fixed, a pass settles one more trial at least, and often many. So this is what
    # going trial by trial gives, and a model that reads no choices needs a single pass.
    for _ in range(len(luck) + 1):
        probabilities, read = model.predict_watched(person.task, values, learner())
        probabilities = person.among_offered(probabilities)
        drawn = sample_choices(probabilities, luck, model, values)
        choices = np.where(person.is_choice, drawn, NO_ANSWER).tolist()
        settled, person = choices == person.choices, replace(person, choices=choices)
        if settled or not read & READS_CHOICES:
            break
    return person, probabilities


def sample_choices(
    probabilities: np.ndarray, luck: np.ndarray, model: Model, values: Values
) -> np.ndarray:
    if np.isnan(probabilities).any():
        raise InputError(
            f"The model `{model.name}` gave NaN at {values}, so nobody can be simulated there. "
            "Narrow the `parameters` that it is simulated with."
        )
    cumulative = probabilities.cumsum(-1)
    return (cumulative <= luck * cumulative[..., -1:]).sum(-1)
