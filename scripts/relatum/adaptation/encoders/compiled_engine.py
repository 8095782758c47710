"""The compiled engine: calls the kernels, and owns their memory."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders import kernels, optimisers
from relatum.adaptation.encoders.kernels import Activity
from relatum.adaptation.encoders.labelling import Labels, label
from relatum.adaptation.encoders.network import Weights, initial_weights
from relatum.adaptation.encoders.packing import Packed
from relatum.adaptation.stimuli.images import Images, render
from relatum.adaptation.stimuli.pairs import draw_pairs
from relatum.compute.simd import aligned_zeros

PART = 8  # pairs that are measured at once


def _activity(conv1: int, conv2: int, pool1: int, pool2: int, pairs: int) -> Activity:
    d_taps3 = aligned_zeros(9, pool1 // 64 + 1, 64)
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
        change=aligned_zeros(1, 32),
        winning=np.zeros(pool2 + 1, np.uint32),
        d_taps3=d_taps3.reshape(9, -1),
        d_blocks3=d_taps3,
        delta_z=aligned_zeros(pairs),
        d_delta_z=aligned_zeros(pairs),
    )


class Batch:
    """Pairs, labelled when they are first needed."""

    def __init__(self, images: Images) -> None:
        self.images = images

    @cached_property
    def whole(self) -> Labels:
        return label(self.images)

    @cached_property
    def parts(self) -> list[Labels]:
        """To be measured one by one, since a part's activity stays in the CPU's cache."""
        masks, greys = self.images
        if len(masks) <= PART:
            return [self.whole]
        starts = range(0, len(masks), PART)
        return [label(Images(masks[i : i + PART], greys[i : i + PART])) for i in starts]


class CompiledEngine:
    """The paper's network in numba, with the mathematics of `TorchEngine`."""

    def __init__(
        self, networks: Sequence[Weights], training: Training, device: str = "cpu"
    ) -> None:
        self.training = training
        self.networks = [Packed(state, training) for state in networks]
        self.room = [0] * 5
        self.activity = _activity(*self.room)

    def _scratch(self, labels: Labels) -> Activity:
        """Scratch space that is reused from batch to batch, and grown for a busier one."""
        needed = [*map(len, (labels.conv1, labels.conv2, labels.pool1, labels.pool2)), labels.pairs]
        if any(need > room for need, room in zip(needed, self.room, strict=True)):
            self.room = [max(2 * need, room) for need, room in zip(needed, self.room, strict=True)]
            self.activity = _activity(*self.room)
        return self.activity

    def prepare(self, images: Sequence[Images]) -> list[Batch]:
        gain = np.float32(self.training.input_gain)
        return [Batch(Images(masks, greys * gain)) for masks, greys in images]

    def train(self, batch: list[Batch], active: np.ndarray) -> None:
        t = self.training
        rates = (float(t.learning_rate), float(t.learning_rate * t.rate_ratio))
        numbers = (t.steps, rates, float(t.ring_weight), float(t.r_squared))
        momentum = float(t.momentum) if t.optimiser == "momentum" else 0.0
        method = (t.optimiser == "adam", momentum, float(t.weight_decay))
        for it, pairs, learning in zip(self.networks, batch, active, strict=True):
            labels, scratch = pairs.whole, self._scratch(pairs.whole)
            if learning and t.is_plain:
                optimisers.plain_sgd(it.w, labels, scratch, *numbers)
            elif learning:
                optimisers.optimise(it.w, it.descent, it.flat, labels, scratch, *numbers, *method)

    def delta_z(self, batch: list[Batch]) -> np.ndarray:
        found = zip(self.networks, batch, strict=True)
        return np.stack([np.concatenate(list(self._measure(it, pairs))) for it, pairs in found])

    def _measure(self, network: Packed, pairs: Batch) -> Iterator[np.ndarray]:
        for labels in pairs.parts:
            activity = self._scratch(labels)
            kernels.forward(network.w, labels, activity)
            yield activity.delta_z[: labels.pairs].copy()

    def theta(self) -> np.ndarray:
        sound = [
            np.isfinite(it.flat.weights).all() & np.isfinite(it.w.conv1).all()
            for it in self.networks
        ]
        return np.where(sound, [float(it.w.theta[0]) for it in self.networks], np.nan)

    def weights(self) -> list[Weights]:
        return [each.weights() for each in self.networks]

    def state(self) -> list[Weights]:
        return [each.state() for each in self.networks]


def compile_kernels(plain: bool = True) -> None:
    """Compile or load all that a network needs, for plain SGD or for the other optimisers."""
    training = Training(steps=1, optimiser="sgd" if plain else "adam")
    rng = np.random.default_rng(0)
    engine = CompiledEngine([initial_weights(rng)], training)
    batch = engine.prepare([render(draw_pairs("size", 0.5, 1, rng))])
    engine.train(batch, np.ones(1, bool))
    engine.delta_z(batch)


ENGINE = CompiledEngine
