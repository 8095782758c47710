"""A search to convergence, for a model whose likelihood has no noise."""

import math
from collections.abc import Callable

import numpy as np
from scipy import optimize

from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.spec import Values

FAILED = 1e10  # stands for a loss that is not finite, since the polish takes differences
SETTLED = 0.01  # the SD of the population's losses
MOST_GENERATIONS = 1000


def minimise(
    loss: Callable[[Values], float], parameters: dict[str, Parameter], rng: np.random.Generator
) -> tuple[list[tuple[float, Values]], bool]:
    """Differential evolution, polished by L-BFGS-B. Every loss that it met with its values, and
    whether the search settled."""
    free = {name: each for name, each in parameters.items() if each.low < each.high}
    units = np.array([each.step or ranges.span(each) for each in free.values()])
    history = []

    def objective(point: np.ndarray) -> float:
        offsets = dict(zip(free, point * units, strict=True))
        values = {
            name: ranges.value_at(each, offsets.get(name, 0)) for name, each in parameters.items()
        }
        history.append((value := loss(values), values))
        return value if math.isfinite(value) else FAILED

    result = optimize.differential_evolution(
        objective,
        [
            (0, ranges.span(each) / unit + 1e-9)
            for each, unit in zip(free.values(), units, strict=True)
        ],
        integrality=[bool(each.step) for each in free.values()],
        maxiter=MOST_GENERATIONS,
        tol=0,
        atol=SETTLED,
        seed=rng,
    )
    return history, bool(result.success)
