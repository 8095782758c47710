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


def at_edge(parameter: Parameter, value: float) -> bool:
    """On an end of the grid, or close to an end of a continuous range."""
    margin = parameter.step / 2 if parameter.step else EDGE * span(parameter)
    inside = margin < offset_of(parameter, value) < _last_offset(parameter) - margin
    return parameter.low < parameter.high and not inside
