"""People, and step models, for the tests of those."""

from dataclasses import replace
from functools import cache

import numpy as np

from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from relatum.modelling.person import Person


@cache
def library(name):
    """Compiled once for all tests."""
    return Model(BUILT_IN[name].spec())


def guesser(trials=40, items=3, options=3, seed=0, **changes):
    """Someone with random choices, rewards and feedback, and items with two features."""
    rng = np.random.default_rng(seed)
    person = Person(
        participant="p",
        features=rng.random((items, 2)).tolist(),
        options=rng.random((options, 2)).tolist(),
        answers=(np.arange(items) % options).tolist(),
        items=[*range(items), *rng.integers(items, size=trials - items).tolist()],
        blocks=[1] * trials,
        is_choice=[True] * trials,
        choices=rng.integers(options, size=trials).tolist(),
        feedback=rng.integers(-1, options, size=trials).tolist(),
        rewards=rng.integers(2, size=trials).astype(float).tolist(),
    )
    return replace(person, **changes)
