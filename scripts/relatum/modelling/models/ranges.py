"""A parameter's range as it is searched: an offset from its low end, on its own scale."""

import math
from dataclasses import replace

import numpy as np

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


def draw(parameter: Parameter, rng: np.random.Generator) -> float:
    """A value drawn uniformly from those that a search can reach."""
    if step := parameter.step:
        return value_at(parameter, step * rng.integers(round(_last_offset(parameter) / step) + 1))
    return value_at(parameter, rng.uniform(0, span(parameter)))


def value_of_quantile(parameter: Parameter, quantile: np.ndarray) -> np.ndarray:
    """The values at these quantiles of the prior, which is the distribution of `draw`."""
    offset = quantile * span(parameter)
    if step := parameter.step:
        last = round(_last_offset(parameter) / step)
        offset = step * np.minimum(np.floor(quantile * (last + 1)), last)
    return np.array([value_at(parameter, each) for each in offset.tolist()])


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


def values_at(parameters: dict[str, Parameter], points: np.ndarray) -> list[dict[str, float]]:
    """The parameter values at each point, which has a quantile for each free parameter."""
    quantiles = iter(points.T)
    columns = {
        name: value_of_quantile(each, next(quantiles) if is_free(each) else np.zeros(len(points)))
        for name, each in parameters.items()
    }
    lists = {name: column.tolist() for name, column in columns.items()}
    return [{name: own[i] for name, own in lists.items()} for i in range(len(points))]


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
    """The parameter with the range that a config gives. The theory's limits stay where they were."""
    changed = replace(parameter, step=None, log=False) if scale else parameter
    log = scale == ("log",) or changed.log
    return replace(changed, low=low, high=high, log=log, limits=limits(parameter))
