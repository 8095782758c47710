"""The network on autograd: the definition, the oracle for tests, and the GPU path."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear, max_pool2d, relu

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.network import Weights
from relatum.adaptation.stimuli.images import Images
from relatum.compute.devices import torch_device

PAIRS_AT_ONCE = 2  # when measuring, so that it needs no more memory than training


def encode(w: dict[str, Tensor], images: Tensor) -> Tensor:
    x = images[:, None].expand(-1, 3, -1, -1)
    x = relu(conv2d(x, w["conv1_weight"], w["conv1_bias"], padding=1))
    x = max_pool2d(relu(conv2d(x, w["conv2_weight"], w["conv2_bias"], padding=1)), 4)
    x = max_pool2d(relu(conv2d(x, w["conv3_weight"], w["conv3_bias"], padding=1)), 6)
    return linear(x.flatten(1), w["linear_weight"], w["linear_bias"])[:, 0]


def delta_z(w: dict[str, Tensor], pairs: Tensor) -> Tensor:
    return encode(w, pairs[:, 1]) - encode(w, pairs[:, 0])


def loss(difference: Tensor, theta: Tensor, training: Training) -> Tensor:
    """One loss a network, from ΔZ by network and pair."""
    ring = difference.mean(1) ** 2 + theta**2 - training.r_squared
    return ((difference - theta[:, None]) ** 2).mean(1) + training.ring_weight * ring**2


class TorchEngine:
    """Several networks run as one batch: `vmap` turns their convolutions into grouped ones."""

    def __init__(
        self, networks: Sequence[Weights], training: Training, device: str = "cpu"
    ) -> None:
        self.training = training
        self.device = torch_device(device)
        self.stacked = {
            name: self._stack([weights[name] for weights in networks]).requires_grad_()
            for name in networks[0]
        }

    def _stack(self, arrays: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(arrays)).to(self.device)

    def _delta_z(self, batch: Tensor) -> Tensor:
        if len(batch) > 1:
            return torch.vmap(delta_z)(self.stacked, batch)
        return delta_z({name: value[0] for name, value in self.stacked.items()}, batch[0])[None]

    def prepare(self, images: Sequence[Images]) -> Tensor:
        return self._stack([each.pixels() for each in images])

    def train(self, batch: Tensor, active: np.ndarray) -> None:
        learning = torch.from_numpy(active).to(self.device)
        for _ in range(self.training.steps):
            losses = loss(self._delta_z(batch), self.stacked["theta"], self.training)
            gradients = torch.autograd.grad((losses * learning).sum(), list(self.stacked.values()))
            with torch.no_grad():
                for (name, value), gradient in zip(self.stacked.items(), gradients, strict=True):
                    ratio = 1 if name == "theta" else self.training.rate_ratio
                    value -= self.training.learning_rate * ratio * gradient

    def delta_z(self, batch: Tensor) -> np.ndarray:
        with torch.no_grad():
            parts = [self._delta_z(part) for part in batch.split(PAIRS_AT_ONCE, dim=1)]
        return torch.cat(parts, dim=1).cpu().numpy()

    def weights(self) -> list[Weights]:
        arrays = {name: value.detach().cpu().numpy() for name, value in self.stacked.items()}
        networks = range(len(arrays["theta"]))
        return [{name: np.array(value[i]) for name, value in arrays.items()} for i in networks]


ENGINE = TorchEngine
