"""A parameter's range as it is searched: an offset from its low end, on its own scale."""

import math

import numpy as np

from relatum.alignment.interface import Parameter

EDGE = 0.02  # of a continuous range


def offset_of(parameter: Parameter, value: float) -> float:
    return math.log10(value / parameter.low) if parameter.log else value - parameter.low


def span(parameter: Parameter) -> float:
    return offset_of(parameter, parameter.high)


def _last_offset(parameter: Parameter) -> float:
    step = parameter.step
    return step * math.floor(span(parameter) / step + 1e-9) if step else span(parameter)


def value_at(parameter: Parameter, offset: float) -> float:
    offset = min(offset, _last_offset(parameter))
    value = parameter.low * 10**offset if parameter.log else parameter.low + offset
    return float(f"{value:.12g}")


def draw(parameter: Parameter, rng: np.random.Generator) -> float:
    """Uniform over the values that a search can reach."""
    if step := parameter.step:
        return value_at(parameter, step * rng.integers(round(_last_offset(parameter) / step) + 1))
    return value_at(parameter, rng.uniform(0, span(parameter)))


def value_of_quantile(parameter: Parameter, quantile: np.ndarray) -> np.ndarray:
    """Under the prior, which is the distribution of `draw`."""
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
    return _last_offset(parameter) > 0


def values_at(parameters: dict[str, Parameter], points: np.ndarray) -> list[dict[str, float]]:
    """A point has a quantile for each free parameter."""
    quantiles = iter(points.T)
    columns = {
        name: value_of_quantile(each, next(quantiles) if is_free(each) else np.zeros(len(points)))
        for name, each in parameters.items()
    }
    lists = {name: column.tolist() for name, column in columns.items()}
    return [{name: own[i] for name, own in lists.items()} for i in range(len(points))]


def at_edge(parameter: Parameter, value: float) -> bool:
    """On an end of the grid, or close to an end of a continuous range."""
    margin = parameter.step / 2 if parameter.step else EDGE * span(parameter)
    inside = margin < offset_of(parameter, value) < _last_offset(parameter) - margin
    return parameter.low < parameter.high and not inside
