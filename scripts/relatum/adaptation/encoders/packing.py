"""One network in the kernels' layout, and back in torch's."""

import math

import numpy as np

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.forward import Parameters
from relatum.adaptation.encoders.network import LAYERS, STATE, Weights, moments_of
from relatum.adaptation.encoders.optimisers import Flat
from relatum.compute.simd import LANES, aligned_zeros

# Each weight's shape in a flat array, and which of those axes are torch's, in torch's order.
LAYOUT = {
    "conv1_weight": ((3, 2, 2, 16), (3, 0, 1, 2)),
    "conv1_bias": ((1, 16), (0, 1)),
    "conv2_weight": ((16, 2, 2, 32), (3, 0, 1, 2)),
    "conv2_bias": ((1, 32), (0, 1)),
    "conv3_weight": ((32, 3, 3, 32), (0, 3, 1, 2)),
    "conv3_bias": ((1, 32), (0, 1)),
    "linear_weight": ((81, 32), (1, 0)),
    "linear_bias": ((1,), (0,)),
    "theta": ((1,), (0,)),
}
SHAPES = {
    **{f"{layer}_weight": shape for layer, shape in LAYERS.items()},
    **{f"{layer}_bias": shape[:1] for layer, shape in LAYERS.items()},
    "theta": (),
}
STARTS = np.cumsum([0, *(max(math.prod(shape), LANES) for shape, _ in LAYOUT.values())])
SUMMED, STEPS = f"{STATE}conv1_summed", f"{STATE}steps"


def _views(flat: np.ndarray) -> Weights:
    return {
        name: flat[start : start + math.prod(shape)].reshape(shape)
        for start, (name, (shape, _)) in zip(STARTS, LAYOUT.items(), strict=False)
    }


def _pack(state: Weights, prefix: str = "") -> np.ndarray:
    """Zero where the state has nothing."""
    flat = aligned_zeros(STARTS[-1])
    for name, view in _views(flat).items():
        if prefix + name in state:
            turned = view.transpose(LAYOUT[name][1])
            turned[:] = state[prefix + name].reshape(turned.shape)
    return flat


def _unpack(flat: np.ndarray, prefix: str = "") -> Weights:
    return {
        prefix + name: view.transpose(LAYOUT[name][1]).flatten().reshape(SHAPES[name])
        for name, view in _views(flat).items()
    }


def _parameters(flat: np.ndarray) -> Parameters:
    """conv1 and conv3 are arrays of their own, and the rest are views."""
    views, conv1, conv3 = _views(flat), aligned_zeros(4, 16), aligned_zeros(3, 32, 3, 32)
    conv1[:] = views["conv1_weight"].sum(0).reshape(4, 16)
    conv3[:] = views["conv3_weight"].transpose(1, 3, 2, 0)
    return Parameters(
        conv1=conv1,
        bias1=views["conv1_bias"],
        conv2=views["conv2_weight"].reshape(16, 4, 32),
        bias2=views["conv2_bias"],
        conv3=conv3,
        filters=views["conv3_weight"].reshape(32 * 9, 32),
        bias3=views["conv3_bias"],
        linear=views["linear_weight"],
        theta=views["theta"],
    )


class Packed:
    """One network's weights and its optimiser's state, as flat arrays."""

    def __init__(self, state: Weights, training: Training) -> None:
        self.moments = moments_of(training)
        first, second = (_pack(state, f"{STATE}{each}.") for each in ("first", "second"))
        steps = np.array([state.get(STEPS, 0)], float)
        self.flat = Flat(_pack(state), _pack({}), first, second, steps)
        self.w, self.descent = _parameters(self.flat.weights), _parameters(self.flat.descent)
        self.w.conv1[:] = state.get(SUMMED, self.w.conv1)

    def weights(self) -> Weights:
        """Plain SGD steps only conv1's sum, of which each input channel has a third."""
        weights = _unpack(self.flat.weights)
        summed = self.w.conv1.T.reshape(16, 1, 2, 2)
        weights["conv1_weight"] += (summed - weights["conv1_weight"].sum(1, keepdims=True)) / 3
        return weights

    def state(self) -> Weights:
        state = self.weights() | {SUMMED: self.w.conv1.copy(), STEPS: np.array(self.flat.steps[0])}
        for each in self.moments:
            state |= _unpack(getattr(self.flat, each), f"{STATE}{each}.")
        return state
