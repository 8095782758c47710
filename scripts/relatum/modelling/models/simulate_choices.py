"""A model makes its own choices on a person's trials, and sees those and not the person's."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from relatum.core.errors import InputError
from relatum.modelling.models.model import FROM_CHOICES, Model
from relatum.modelling.models.spec import Values
from relatum.modelling.person import NO_ANSWER, NO_OUTCOMES, Person


def simulate_choices(
    model: Model, template: Person, values: Values, rng: Generator, learner: Callable[[], Generator]
) -> tuple[Person, np.ndarray]:
    """The template with the model's choices and their rewards, and the choices' probabilities.
    `learner` gives the same generator on every call."""
    if not template.can_be_simulated:
        raise InputError(NO_OUTCOMES)
    uniforms = rng.random((len(template.items), 1))
    payoffs = template.draw_payoffs(rng.spawn(1)[0]) if template.outcomes else None

    def choosing(options: np.ndarray) -> Person:
        choices, rewards = np.where(template.is_choice, options, NO_ANSWER).tolist(), None
        if payoffs is not None:
            paid = payoffs[np.arange(len(options)), options]
            rewards = [None if math.isnan(each) else each for each in paid.tolist()]
        return replace(template, choices=choices, rewards=rewards)

    # With the random numbers fixed, a pass settles one more trial at least, and often many. So this
    # is what going trial by trial gives, and a model that reads no choices needs a single pass.
    person = choosing(np.array([each[0] for each in template.offered or [[0]] * len(uniforms)]))
    for _ in range(len(uniforms) + 1):
        probabilities, read = model.predict_watched(person.task, values, learner())
        probabilities = person.among_offered(probabilities)
        before, person = person, choosing(sample_choices(probabilities, uniforms, model, values))
        if person.choices == before.choices or not read & FROM_CHOICES:
            break
    return person, probabilities


def sample_choices(
    probabilities: np.ndarray, uniforms: np.ndarray, model: Model, values: Values
) -> np.ndarray:
    """An option for each row of probabilities, picked by that row's uniform random number."""
    if np.isnan(probabilities).any():
        raise InputError(
            f"The model `{model.name}` gave NaN at {values}, so nobody can be simulated there. "
            "Narrow the `parameters` that it is simulated with."
        )
    cumulative = probabilities.cumsum(-1)
    return (cumulative <= uniforms * cumulative[..., -1:]).sum(-1)
