"""The network's starting weights, and what an engine must do with them."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from relatum.adaptation.cell import Training

Weights = dict[str, np.ndarray]  # float32, in torch's layout
STATE = "state."  # begins the names of what else it takes to carry on, such as Adam's moments
ADAM_BETAS, ADAM_EPSILON = (0.9, 0.999), 1e-8  # torch's defaults

LAYERS = {
    "conv1": (16, 3, 2, 2),
    "conv2": (32, 16, 2, 2),
    "conv3": (32, 32, 3, 3),
    "linear": (1, 2592),
}


def initial_weights(rng: np.random.Generator) -> Weights:
    """A random initialisation, from the same distributions as torch's default."""
    weights = {}
    for layer, shape in LAYERS.items():
        bound = np.prod(shape[1:]) ** -0.5
        weights[f"{layer}_weight"] = rng.uniform(-bound, bound, shape)
        weights[f"{layer}_bias"] = rng.uniform(-bound, bound, shape[:1])
    weights["theta"] = rng.uniform(-1, 1, ())
    return {name: np.asarray(value, np.float32) for name, value in weights.items()}


def moments_of(training: Training) -> tuple[str, ...]:
    """The running averages that an optimiser keeps for each weight."""
    return {"sgd": (), "momentum": ("first",), "adam": ("first", "second")}[training.optimiser]


class Engine(Protocol):
    """Networks that are trained side by side, each on its own images."""

    training: Training  # its rates may change between batches

    def prepare(self, images: Sequence[Any]) -> Any:
        """Turn each network's pairs into the form that the other methods take."""

    def train(self, batch: Any, active: np.ndarray) -> None:
        """Take all the steps of one batch. Only under plain SGD may some networks be inactive."""

    def delta_z(self, batch: Any) -> np.ndarray:
        """Z(right) - Z(left), by network and pair."""

    def theta(self) -> np.ndarray:
        """By network. It is NaN once any weight has diverged."""

    def weights(self) -> list[Weights]: ...

    def state(self) -> list[Weights]:
        """The weights, and all else from which a new engine carries on exactly as this would."""
