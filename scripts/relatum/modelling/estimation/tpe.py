"""hyperopt's TPE over a model's parameters."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import numpy as np

from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.spec import Values


@cache
def _hyperopt() -> Any:
    """hyperopt, spared two costs that change no proposal."""
    # Its ATPE, which we do not use, imports all of scipy.stats.
    sys.modules.setdefault("hyperopt.atpe", ModuleType("hyperopt.atpe"))
    import hyperopt

    # It builds the same expression graph for every proposal of a search.
    hyperopt.tpe.build_posterior_wrapper = lru_cache(1)(hyperopt.tpe.build_posterior_wrapper)
    return hyperopt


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

    hyperopt = _hyperopt()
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
