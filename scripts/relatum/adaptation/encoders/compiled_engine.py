"""The compiled engine: calls the kernels, and owns their memory."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.backward import Steps
from relatum.adaptation.encoders.forward import Activity
from relatum.adaptation.encoders.labelling import Labels, label
from relatum.adaptation.encoders.network import Weights, initial_weights
from relatum.adaptation.encoders.optimisers import Method, take_steps
from relatum.adaptation.encoders.packing import Packed
from relatum.adaptation.encoders.parents import blank_tree
from relatum.adaptation.encoders.routes import Routes
from relatum.adaptation.stimuli.images import Images, render
from relatum.adaptation.stimuli.pairs import draw_pairs

PART = 8  # pairs that are measured at once


class Scratch(threading.local):
    """Memory that all networks of a thread use in turn. It grows for a busier batch."""

    def __init__(self) -> None:
        self.room = [0] * 5

    def fitting(self, labels: Labels) -> tuple[Activity, Steps, Routes]:
        needed = [*map(len, (labels.conv1, labels.conv2, labels.pool1, labels.pool2)), labels.pairs]
        if any(need > room for need, room in zip(needed, self.room, strict=True)):
            self.room = [max(2 * need, room) for need, room in zip(needed, self.room, strict=True)]
            routes = Routes.with_room(*self.room[2:4])
            self.arrays = Activity.with_room(*self.room), Steps.with_room(*self.room), routes
        return self.arrays


SCRATCH = Scratch()


class Batch:
    """Pairs with their labels. More than one part's are labelled only when they are used."""

    def __init__(self, images: Images) -> None:
        self.pairs = label(images) if len(images.masks) <= PART else images

    @property
    def whole(self) -> Labels:
        return self.pairs if isinstance(self.pairs, Labels) else label(self.pairs)

    @cached_property
    def parts(self) -> list[tuple[Labels, np.ndarray]]:
        """With their trees. They are measured one by one, so that each fits the CPU's cache."""
        if isinstance(self.pairs, Labels):
            found = [self.pairs]
        else:
            masks, greys = self.pairs
            starts = range(0, len(masks), PART)
            found = [label(Images(masks[i : i + PART], greys[i : i + PART])) for i in starts]
        return [(labels, blank_tree(len(labels.pool1))) for labels in found]


class CompiledEngine:
    """The paper's network in numba, with the mathematics of `TorchEngine`."""

    def __init__(
        self, networks: Sequence[Weights], training: Training, device: str = "cpu"
    ) -> None:
        self.training = training
        self.networks = [Packed(state, training) for state in networks]

    def prepare(self, images: Sequence[Images]) -> list[Batch]:
        gain = np.float32(self.training.input_gain)
        return [Batch(Images(masks, greys * gain)) for masks, greys in images]

    def _run(self, it: Packed, steps: int, labels: Labels, tree: np.ndarray) -> np.ndarray:
        """Returns each pair's ΔZ, as it was before the last step."""
        method, (a, d, routes) = Method.of(self.training), SCRATCH.fitting(labels)
        to = it.w if method.is_plain else it.descent
        take_steps(steps, it.w, to, it.flat, labels, tree, a, d, routes, method)
        return a.delta_z[: labels.pairs].copy()

    def train(self, batch: list[Batch], active: np.ndarray) -> None:
        for it, pairs, learning in zip(self.networks, batch, active, strict=True):
            if learning:
                labels = pairs.whole
                self._run(it, self.training.steps, labels, blank_tree(len(labels.pool1)))

    def delta_z(self, batch: list[Batch]) -> np.ndarray:
        found = zip(self.networks, batch, strict=True)
        parts = ([self._run(it, 0, *part) for part in pairs.parts] for it, pairs in found)
        return np.stack([np.concatenate(each) for each in parts])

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


def compile_kernels() -> None:
    """Compile or load all that a network needs, whatever its stimuli and optimiser."""
    rng = np.random.default_rng(0)
    engine = CompiledEngine([initial_weights(rng)], Training())
    engine.delta_z(engine.prepare([render(draw_pairs("size", 0.5, 1, rng))]))


ENGINE = CompiledEngine
