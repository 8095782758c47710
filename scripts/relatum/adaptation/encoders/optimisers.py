"""A batch's steps on the compiled engine: torch's SGD, with or without momentum, and its Adam."""

from typing import NamedTuple

import numpy as np

from relatum.adaptation.encoders.kernels import Activity, Parameters, copy_filters, descend
from relatum.adaptation.encoders.labelling import Labels
from relatum.adaptation.encoders.network import ADAM_BETAS, ADAM_EPSILON
from relatum.compute.jit import kernel, routine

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


@kernel
def plain_sgd(
    w: Parameters,
    labels: Labels,
    a: Activity,
    steps: int,
    rates: tuple[float, float],
    ring_weight: float,
    r_squared: float,
) -> None:
    """The backward pass steps each weight as it goes, so no gradient is ever stored."""
    for _ in range(steps):
        descend(w, w, labels, a, rates, ring_weight, r_squared)
        copy_filters(w)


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
    correction = np.float32((1 - ADAM_BETAS[1] ** flat.steps[0]) ** -0.5)
    for i in range(len(weights)):
        gradient = _flushed(np.float32(decay) * weights[i] - descent[i], NEGLIGIBLE)
        mean = first[i] + np.float32(1 - ADAM_BETAS[0]) * (gradient - first[i])
        square = np.float32(ADAM_BETAS[1]) * second[i]
        square += np.float32(1 - ADAM_BETAS[1]) * gradient * gradient
        first[i], descent[i] = _flushed(mean, NEGLIGIBLE), 0
        second[i] = _flushed(square, NEGLIGIBLE * NEGLIGIBLE)
        step = size * mean / (np.sqrt(square) * correction + np.float32(ADAM_EPSILON))
        weights[i] = _flushed(weights[i] - step, NEGLIGIBLE)


@kernel
def optimise(
    w: Parameters,
    descent: Parameters,
    flat: Flat,
    labels: Labels,
    a: Activity,
    steps: int,
    rates: tuple[float, float],
    ring_weight: float,
    r_squared: float,
    adam: bool,
    momentum: float,
    decay: float,
) -> None:
    """`w` and `descent` are views of `flat`, but for conv1, which is a sum over input channels."""
    encoder, theta = slice(0, -THETA), slice(-THETA, len(flat.weights))
    summed, d_summed = w.conv1.reshape(CONV1), descent.conv1.reshape(CONV1)
    for _ in range(steps):
        descend(w, descent, labels, a, (1.0, 1.0), ring_weight, r_squared)
        for i in range(3 * CONV1):
            flat.descent[i] = d_summed[i % CONV1] / 3
        flat.steps[0] += 1
        for part, rate, own_decay in ((theta, rates[0], 0.0), (encoder, rates[1], decay)):
            if adam:
                _adam(flat, part, rate, own_decay)
            else:
                _momentum(flat, part, rate, own_decay, momentum)
        for i in range(CONV1):
            summed[i] = flat.weights[i] + flat.weights[CONV1 + i] + flat.weights[2 * CONV1 + i]
            d_summed[i] = 0
        copy_filters(w)
