"""hyperopt's TPE over a model's parameters."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.spec import Values


def minimise(
    loss: Callable[[Values], float],
    parameters: dict[str, Parameter],
    evaluations: int,
    rng: np.random.Generator,
) -> list[tuple[float, Values]]:
    """Every loss that the search met, with its values."""
    history = []

    def objective(offsets: Values) -> dict[str, object]:
        values = {
            name: ranges.value_at(each, offsets.get(name, 0)) for name, each in parameters.items()
        }
        history.append((value := loss(values), values))
        return {"status": "ok", "loss": value} if math.isfinite(value) else {"status": "fail"}

    free = {name: each for name, each in parameters.items() if each.low < each.high}
    if not free:
        objective({})
        return history

    import hyperopt  # other fits are spared its imports

    space = {
        name: hyperopt.hp.quniform(name, 0, ranges.span(each), each.step)
        if each.step
        else hyperopt.hp.uniform(name, 0, ranges.span(each))
        for name, each in free.items()
    }
    with suppress(hyperopt.exceptions.AllTrialsFailed):
        hyperopt.fmin(
            objective, space, hyperopt.tpe.suggest, evaluations, rstate=rng, show_progressbar=False
        )
    return history
