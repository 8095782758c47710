"""The network's starting weights, and what an engine must do with them."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from relatum.adaptation.stimuli.images import Images

Weights = dict[str, np.ndarray]  # float32, in torch's layout

LAYERS = {
    "conv1": (16, 3, 2, 2),
    "conv2": (32, 16, 2, 2),
    "conv3": (32, 32, 3, 3),
    "linear": (1, 2592),
}


def initial_weights(rng: np.random.Generator) -> Weights:
    weights = {}
    for layer, shape in LAYERS.items():
        bound = np.prod(shape[1:]) ** -0.5
        weights[f"{layer}_weight"] = rng.uniform(-bound, bound, shape)
        weights[f"{layer}_bias"] = rng.uniform(-bound, bound, shape[:1])
    weights["theta"] = rng.uniform(-1, 1, ())
    return {name: np.asarray(value, np.float32) for name, value in weights.items()}


class Engine(Protocol):
    """Networks that are trained side by side, each on its own images."""

    def prepare(self, images: Sequence[Images]) -> Any:
        """Turn each network's pairs into the form that the other methods take."""

    def train(self, batch: Any, active: np.ndarray) -> None:
        """Take all the SGD steps of one batch, in the active networks."""

    def delta_z(self, batch: Any) -> np.ndarray:
        """Z(right) - Z(left), by network and pair."""

    def weights(self) -> list[Weights]: ...
