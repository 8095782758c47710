"""A parameter's range as it is searched: an offset from its low end, on its own scale."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from relatum.core.errors import InputError
from relatum.modelling.interface import Parameter

EDGE = 0.02  # of a continuous range
NEARLY = 0.01  # a probability's range may stop this short of 0 and 1


def offset_of(parameter: Parameter, value: float) -> float:
    """How far a value lies from the low end, on the parameter's scale."""
    return math.log10(value / parameter.low) if parameter.log else value - parameter.low


def span(parameter: Parameter) -> float:
    """The width of the range, on the parameter's scale."""
    return offset_of(parameter, parameter.high)


def _last_offset(parameter: Parameter) -> float:
    step = parameter.step
    return step * math.floor(span(parameter) / step + 1e-9) if step else span(parameter)


def value_at(parameter: Parameter, offset: float) -> float:
    """The value at an offset from the low end."""
    offset = min(offset, _last_offset(parameter))
    value = parameter.low * 10**offset if parameter.log else parameter.low + offset
    return float(f"{value:.12g}")


def n_levels(parameter: Parameter) -> int:
    """How many values its grid has, or 0 if it has none."""
    return round(_last_offset(parameter) / parameter.step) + 1 if parameter.step else 0


def is_whole(parameter: Parameter) -> bool:
    """Whether all its values are whole numbers."""
    step = parameter.step
    return bool(step and not parameter.log and step % 1 == parameter.low % 1 == 0)


def draw(parameter: Parameter, rng: np.random.Generator) -> float:
    """From its prior, which by default is flat over the values that a search can reach."""
    if parameter.prior and is_free(parameter):
        return float(value_of_quantile(parameter, rng.random(1))[0])
    if step := parameter.step:
        return value_at(parameter, step * rng.integers(n_levels(parameter)))
    return value_at(parameter, rng.uniform(0, span(parameter)))


def value_of_quantile(
    parameter: Parameter, quantile: np.ndarray, uniform: bool = False
) -> np.ndarray:
    """Under the prior, which is the distribution of `draw`, or under a `uniform` one."""
    if parameter.prior and is_free(parameter) and not uniform:
        return _under_prior(parameter, quantile)
    if count := n_levels(parameter):
        return _grid(parameter)[np.minimum((quantile * count).astype(int), count - 1)]
    offset = quantile * span(parameter)
    values = parameter.low * 10**offset if parameter.log else parameter.low + offset
    return np.minimum(values, parameter.high)


def _grid(parameter: Parameter) -> np.ndarray:
    return _grid_of(replace(parameter, prior=None) if parameter.prior else parameter)


@cache
def _grid_of(parameter: Parameter) -> np.ndarray:
    step = parameter.step or 0
    return np.array([value_at(parameter, step * level) for level in range(n_levels(parameter))])


def _under_prior(parameter: Parameter, quantile: np.ndarray) -> np.ndarray:
    name, arguments, keywords = parameter.prior
    prior = name, tuple(arguments), tuple(keywords.items())
    places, values = _prior_table(replace(parameter, prior=None), *prior)
    if parameter.step:
        return values[places.searchsorted(quantile, "right").clip(max=len(values) - 1)]
    with np.errstate(divide="ignore"):
        return np.interp(np.log(quantile) - np.log1p(-quantile), places, values)


@cache
def _prior_table(
    parameter: Parameter, name: str, arguments: tuple[float], keywords: tuple[tuple[str, float]]
) -> tuple[np.ndarray, np.ndarray]:
    """Values by the logit of their quantile, since SciPy is slower for a draw than a model is.
    On a grid they are by quantile, and each has the weight of the prior there."""
    from scipy import stats  # which a model with no prior need not have

    prior = getattr(stats, name)(*arguments, **dict(keywords))
    if parameter.step:
        density = prior.pmf if hasattr(prior, "pmf") else prior.pdf
        weights = density(_grid(parameter)).cumsum()
        below, above = 0, weights[-1]
    else:
        below, above = prior.cdf([parameter.low, parameter.high])
    if not 1e-12 < above - below < np.inf:
        raise InputError(
            f"The prior `{name}` has no finite weight from {parameter.low:g} to {parameter.high:g}."
        )
    if parameter.step:
        return weights / above, _grid(parameter)
    logits = np.linspace(-20, 20, 8001)
    values = prior.ppf(below + (above - below) / (1 + np.exp(-logits)))
    return logits, values.clip(parameter.low, parameter.high)


def nearest(parameter: Parameter, value: float) -> float:
    """The value of the grid that stands for this one, if there is a grid and it reaches there."""
    if (step := parameter.step) and (value > 0 or not parameter.log):
        offset = step * round(offset_of(parameter, value) / step)
        if 0 <= offset <= _last_offset(parameter):
            return value_at(parameter, offset)
    return value


def is_free(parameter: Parameter) -> bool:
    """Whether a parameter can take more than one value."""
    return _last_offset(parameter) > 0


def draws_at(
    parameters: dict[str, Parameter], points: np.ndarray, uniform: bool = False
) -> dict[str, np.ndarray]:
    """By parameter, its value at each point. A point has a quantile for each free parameter."""
    quantiles = iter(points.T)
    return {
        name: value_of_quantile(each, next(quantiles), uniform)
        if is_free(each)
        else np.full(len(points), each.low)
        for name, each in parameters.items()
    }


def values_at(
    parameters: dict[str, Parameter], points: np.ndarray, uniform: bool = False
) -> list[dict[str, float]]:
    """The same by point, without the last digits' rounding noise."""
    lists = {name: it.tolist() for name, it in draws_at(parameters, points, uniform).items()}
    return [{it: float(f"{own[i]:.12g}") for it, own in lists.items()} for i in range(len(points))]


def at_edge(parameter: Parameter, value: float) -> bool:
    """Whether a value is on an end of the grid, or close to an end of a continuous range."""
    margin = parameter.step / 2 if parameter.step else EDGE * span(parameter)
    inside = margin < offset_of(parameter, value) < _last_offset(parameter) - margin
    return parameter.low < parameter.high and not inside


def limits(parameter: Parameter) -> tuple[float, ...]:
    """The values that the theory does not let a parameter pass: those declared, or else 0, and 1
    for a probability. A log range never reaches 0, so its low end is only the search's."""
    if parameter.limits is not None:
        return parameter.limits
    low, high = parameter.low, parameter.high
    if not 0 <= low <= NEARLY or high > 1:
        return () if low < 0 < high else (0,)
    if high < 1 - NEARLY:
        return 0, 1
    return (0, 1, high) if parameter.log else (0, 1, low, high)


def at_bound(parameter: Parameter, value: float) -> bool:
    """Whether a value is at an edge that only the search sets. A better fit may lie beyond."""
    is_low = offset_of(parameter, value) < span(parameter) / 2
    end = parameter.low if is_low else parameter.high
    return at_edge(parameter, value) and end not in limits(parameter)


def with_range(parameter: Parameter, low: float, high: float, *scale: str) -> Parameter:
    """The parameter with a config's range. The theory's limits stay where they were."""
    changed = replace(parameter, step=None, log=False) if scale else parameter
    log = scale == ("log",) or changed.log
    return replace(changed, low=low, high=high, log=log, limits=limits(parameter))
