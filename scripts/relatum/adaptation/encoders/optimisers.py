"""A batch's steps on the compiled engine: torch's SGD, with or without momentum, and its Adam."""

from typing import NamedTuple, Self

import numpy as np

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.backward import Steps, backward
from relatum.adaptation.encoders.forward import Activity, Parameters, forward
from relatum.adaptation.encoders.labelling import Labels
from relatum.adaptation.encoders.network import ADAM_BETAS, ADAM_EPSILON
from relatum.adaptation.encoders.routes import Routes, update_routes
from relatum.compute.jit import kernel, routine
from relatum.compute.simd import transpose

CONV1 = 4 * 16  # weights for each of the three input channels, with which a flat array begins
THETA = 16  # it ends with one cache line for θ
# A dead unit's moments, and its weights under decay, shrink to subnormal numbers, on which some
# CPUs are a hundred times slower. So they become zero long after they have ceased to matter.
NEGLIGIBLE = np.float32(1e-15)


class Flat(NamedTuple):
    """Each array has one number for every weight."""

    weights: np.ndarray
    descent: np.ndarray  # minus the gradient
    first: np.ndarray  # moment
    second: np.ndarray
    steps: np.ndarray  # (1,): how many have been taken


class Method(NamedTuple):
    """What the kernel needs of a `Training`."""

    theta_rate: float
    rate: float
    ring_weight: float
    r_squared: float
    is_plain: bool
    is_adam: bool
    momentum: float
    decay: float

    @classmethod
    def of(cls, t: Training) -> Self:
        numbers = t.learning_rate, t.learning_rate * t.rate_ratio, t.ring_weight, t.r_squared
        momentum = float(t.momentum if t.optimiser == "momentum" else 0)
        kind = t.is_plain, t.optimiser == "adam"
        return cls._make([*map(float, numbers), *kind, momentum, float(t.weight_decay)])


@routine
def _flushed(value: np.float32, least: np.float32) -> np.float32:
    return np.float32(0) if abs(value) < least else value


@routine
def _momentum(flat: Flat, part: slice, rate: float, decay: float, momentum: float) -> None:
    weights, descent, first = flat.weights[part], flat.descent[part], flat.first[part]
    for i in range(len(weights)):
        gradient = np.float32(decay) * weights[i] - descent[i]
        velocity = _flushed(np.float32(momentum) * first[i] + gradient, NEGLIGIBLE)
        first[i], descent[i] = velocity, 0
        weights[i] = _flushed(weights[i] - np.float32(rate) * velocity, NEGLIGIBLE)


@routine
def _adam(flat: Flat, part: slice, rate: float, decay: float) -> None:
    weights, descent = flat.weights[part], flat.descent[part]
    first, second = flat.first[part], flat.second[part]
    size = np.float32(rate / (1 - ADAM_BETAS[0] ** flat.steps[0]))
    correction = np.float32(1 / np.sqrt(1 - ADAM_BETAS[1] ** flat.steps[0]))
    for i in range(len(weights)):
        gradient = _flushed(np.float32(decay) * weights[i] - descent[i], NEGLIGIBLE)
        mean = first[i] + np.float32(1 - ADAM_BETAS[0]) * (gradient - first[i])
        square = np.float32(ADAM_BETAS[1]) * second[i]
        square += np.float32(1 - ADAM_BETAS[1]) * gradient * gradient
        first[i], descent[i] = _flushed(mean, NEGLIGIBLE), 0
        second[i] = _flushed(square, NEGLIGIBLE * NEGLIGIBLE)
        step = size * mean / (np.sqrt(square) * correction + np.float32(ADAM_EPSILON))
        weights[i] = _flushed(weights[i] - step, NEGLIGIBLE)


@routine
def _optimise(summed: np.ndarray, d_summed: np.ndarray, flat: Flat, method: Method) -> None:
    """The kernels see conv1 as a sum over its input channels, and `flat` has each of those."""
    for i in range(3 * CONV1):
        flat.descent[i] = d_summed[i // 16 % 4, i % 16] / 3
    flat.steps[0] += 1
    end = len(flat.weights)
    for is_theta in range(2):
        part = slice(end - THETA, end) if is_theta else slice(0, end - THETA)
        rate, decay = (method.theta_rate, 0.0) if is_theta else (method.rate, method.decay)
        if method.is_adam:
            _adam(flat, part, rate, decay)
        else:
            _momentum(flat, part, rate, decay, method.momentum)
    for i in range(CONV1):
        value = flat.weights[i] + flat.weights[CONV1 + i] + flat.weights[2 * CONV1 + i]
        summed[i // 16, i % 16], d_summed[i // 16, i % 16] = value, 0


@routine
def _backward_loss(
    theta: float, delta_z: np.ndarray, d_delta_z: np.ndarray, pairs: int, method: Method
) -> float:
    """Of mean((ΔZ - θ)²) + λ (mean(ΔZ)² + θ² - r²)². Returns the step of θ."""
    theta_rate, rate = (method.theta_rate, method.rate) if method.is_plain else (1.0, 1.0)
    mean = 0.0
    for pair in range(pairs):
        mean += delta_z[pair] / pairs
    ring = 4 * method.ring_weight * (mean * mean + theta * theta - method.r_squared)
    for pair in range(pairs):
        d_delta_z[pair] = -rate * (2 * (delta_z[pair] - theta) + ring * mean) / pairs
    return -theta_rate * (2 * (theta - mean) + ring * theta)


@routine
def _copy_filters(filters: np.ndarray, conv3: np.ndarray) -> None:
    for tap in range(9):
        transpose(filters[tap::9], conv3[tap // 3, :, tap % 3])


@kernel
def take_steps(
    steps: int,
    w: Parameters,
    to: Parameters,
    flat: Flat,
    labels: Labels,
    tree: np.ndarray,
    a: Activity,
    d: Steps,
    routes: Routes,
    method: Method,
) -> None:
    """Plain SGD has `to` be `w`, so that the backward pass steps each weight as it goes. Otherwise
    `to` views `flat.descent`. With no steps this only measures, so one kernel serves for all."""
    for step in range(steps or 1):
        forward(w, labels, tree, a, steps > 0)
        if steps:
            to.theta[0] += _backward_loss(w.theta[0], a.delta_z, d.delta_z, labels.pairs, method)
            update_routes(routes, labels, a.winner2, step == 0)
            backward(w, to, labels, a, d, routes)
            if not method.is_plain:
                _optimise(w.conv1, to.conv1, flat, method)
            _copy_filters(w.filters, w.conv3)
