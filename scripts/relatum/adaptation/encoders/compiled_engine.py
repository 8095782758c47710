"""The compiled engine: moves weights in and out of the kernels' layout, and owns their memory."""

from collections.abc import Sequence

import numpy as np

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders import kernels
from relatum.adaptation.encoders.kernels import Activity, Parameters
from relatum.adaptation.encoders.labelling import Labels, label
from relatum.adaptation.encoders.network import LAYERS, Weights
from relatum.adaptation.stimuli.images import Images
from relatum.compute.simd import aligned_zeros


def _aligned(values: np.ndarray, *shape: int) -> np.ndarray:
    copy = aligned_zeros(*shape)
    copy[:] = values.reshape(shape)
    return copy


def _pack(weights: Weights) -> Parameters:
    return Parameters(
        conv1=_aligned(weights["conv1_weight"].sum(1).transpose(1, 2, 0), 4, 16),
        bias1=_aligned(weights["conv1_bias"], 1, 16),
        conv2=_aligned(weights["conv2_weight"].transpose(1, 2, 3, 0), 16, 4, 32),
        bias2=_aligned(weights["conv2_bias"], 1, 32),
        conv3=_aligned(weights["conv3_weight"].transpose(1, 2, 3, 0), 32, 9, 32),
        filters=_aligned(weights["conv3_weight"].transpose(0, 2, 3, 1), 32, 9, 32),
        bias3=_aligned(weights["conv3_bias"], 1, 32),
        linear=_aligned(weights["linear_weight"].reshape(32, 81).T, 81, 32),
        theta=_aligned(weights["theta"], 1),
    )


def _unpack(w: Parameters, start: Weights) -> Weights:
    conv1_change = w.conv1.T.reshape(16, 1, 2, 2) - start["conv1_weight"].sum(1, keepdims=True)
    return {
        "conv1_weight": start["conv1_weight"] + conv1_change / 3,
        "conv1_bias": w.bias1.flatten(),
        "conv2_weight": w.conv2.transpose(2, 0, 1).flatten().reshape(LAYERS["conv2"]),
        "conv2_bias": w.bias2.flatten(),
        "conv3_weight": w.conv3.transpose(2, 0, 1).flatten().reshape(LAYERS["conv3"]),
        "conv3_bias": w.bias3.flatten(),
        "linear_weight": w.linear.T.flatten()[None],
        "linear_bias": start["linear_bias"],
        "theta": np.array(w.theta[0]),
    }


def _activity(conv1: int, conv2: int, pool1: int, conv3: int, pool2: int, pairs: int) -> Activity:
    pool1 += 3  # the conv3 product runs in whole blocks of four rows
    return Activity(
        conv1=aligned_zeros(conv1, 16),
        taps2=aligned_zeros(conv1, 4, 32),
        conv2=aligned_zeros(conv2, 32),
        pool1=aligned_zeros(pool1, 32),
        winner1=aligned_zeros(pool1, 32),
        taps3=aligned_zeros(pool1, 9, 32),
        pool2=aligned_zeros(pool2, 32),
        winner2=aligned_zeros(pool2, 32),
        d_conv1=aligned_zeros(conv1, 16),
        d_taps2=aligned_zeros(conv1, 4, 32),
        d_conv2=aligned_zeros(conv2, 32),
        d_pool1=aligned_zeros(pool1, 32),
        d_pool2=aligned_zeros(pool2, 32),
        peak=aligned_zeros(1, 32),
        live=np.zeros(32, np.uint32),
        windows=np.zeros(pool2, np.uint32),
        d_windows=aligned_zeros(pool2),
        places=np.full(conv3, -1, np.int32),
        delta_z=aligned_zeros(pairs),
        d_delta_z=aligned_zeros(pairs),
    )


class CompiledEngine:
    def __init__(
        self, networks: Sequence[Weights], training: Training, device: str = "cpu"
    ) -> None:
        self.training = training
        self.start = networks
        self.networks = [_pack(weights) for weights in networks]
        self.room = [0] * 6
        self.activity = _activity(*self.room)

    def _scratch(self, labels: Labels) -> Activity:
        """Scratch space that is reused from batch to batch, and grown for a busier one."""
        needed = [*map(len, labels[:5]), labels.pairs]
        if any(need > room for need, room in zip(needed, self.room, strict=True)):
            self.room = [max(2 * need, room) for need, room in zip(needed, self.room, strict=True)]
            self.activity = _activity(*self.room)
        return self.activity

    def prepare(self, images: Sequence[Images]) -> list[Labels]:
        return [label(each) for each in images]

    def train(self, batch: list[Labels], active: np.ndarray) -> None:
        t = self.training
        numbers = (t.learning_rate, t.learning_rate * t.rate_ratio, t.ring_weight, t.r_squared)
        for w, labels, learning in zip(self.networks, batch, active, strict=True):
            if learning:
                kernels.train(w, labels, self._scratch(labels), t.steps, *map(float, numbers))

    def delta_z(self, batch: list[Labels]) -> np.ndarray:
        differences = []
        for w, labels in zip(self.networks, batch, strict=True):
            activity = self._scratch(labels)
            kernels.forward(w, labels, activity)
            differences.append(activity.delta_z[: labels.pairs].copy())
        return np.stack(differences)

    def weights(self) -> list[Weights]:
        return [_unpack(w, start) for w, start in zip(self.networks, self.start, strict=True)]


ENGINE = CompiledEngine
