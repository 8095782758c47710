"""The paper's network on autograd: the definition, the oracle for tests, and the GPU path."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear, max_pool2d, relu

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.network import STATE, Weights
from relatum.adaptation.encoders.torch_training import Optimiser, as_array, loss
from relatum.adaptation.stimuli.images import Images, Pictures
from relatum.compute.devices import torch_device

PAIRS_AT_ONCE = 2  # when measuring, so that it needs no more memory than training


def activations(w: dict[str, Tensor], images: Tensor) -> dict[str, Tensor]:
    """The forward pass, with each layer's output."""
    conv1 = relu(conv2d(images, w["conv1_weight"], w["conv1_bias"], padding=1))
    conv2 = max_pool2d(relu(conv2d(conv1, w["conv2_weight"], w["conv2_bias"], padding=1)), 4)
    conv3 = max_pool2d(relu(conv2d(conv2, w["conv3_weight"], w["conv3_bias"], padding=1)), 6)
    z = linear(conv3.flatten(1), w["linear_weight"], w["linear_bias"])[:, 0]
    return {"conv1": conv1, "conv2": conv2, "conv3": conv3, "z": z}


def delta_z(w: dict[str, Tensor], pairs: Tensor) -> Tensor:
    """Z(right) − Z(left), by pair."""
    return activations(w, pairs[:, 1])["z"] - activations(w, pairs[:, 0])["z"]


class TorchEngine:
    """Several networks run as one batch: `vmap` turns their convolutions into grouped ones."""

    def __init__(
        self, networks: Sequence[Weights], training: Training, device: str = "cpu"
    ) -> None:
        self.training = training
        self.device = torch_device(device)
        state = {name: self._stack([each[name] for each in networks]) for name in networks[0]}
        self.stacked = {
            name: value.requires_grad_()
            for name, value in state.items()
            if not name.startswith(STATE)
        }
        self.optimiser = Optimiser(self.stacked, training, state)

    def _stack(self, arrays: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(arrays)).to(self.device)

    def _delta_z(self, batch: Tensor) -> Tensor:
        if len(batch) > 1:
            return torch.vmap(delta_z)(self.stacked, batch)
        return delta_z({name: value[0] for name, value in self.stacked.items()}, batch[0])[None]

    def prepare(self, images: Sequence[Images | Pictures]) -> Tensor:
        grey = [each.pixels()[:, :, None] for each in images if isinstance(each, Images)]
        pixels = self._stack(grey or [each.channels() for each in images])
        return (pixels * self.training.input_gain).expand(-1, -1, -1, 3, -1, -1)

    def train(self, batch: Tensor, active: np.ndarray) -> None:
        learning = torch.from_numpy(active).to(self.device)
        for _ in range(self.training.steps):
            losses = loss(self._delta_z(batch), self.stacked["theta"], self.training)
            self.optimiser.step((losses * learning).sum(), self.training)

    def delta_z(self, batch: Tensor) -> np.ndarray:
        with torch.no_grad():
            parts = [self._delta_z(part) for part in batch.split(PAIRS_AT_ONCE, dim=1)]
        return torch.cat(parts, dim=1).cpu().numpy()

    def _unstacked(self, tensors: dict[str, Tensor]) -> list[Weights]:
        arrays = {name: as_array(value) for name, value in tensors.items()}
        networks = range(len(arrays["theta"]))
        return [{name: np.array(value[i]) for name, value in arrays.items()} for i in networks]

    def theta(self) -> np.ndarray:
        finite = [it.reshape(len(it), -1).isfinite().all(1) for it in self.stacked.values()]
        theta = self.stacked["theta"].where(torch.stack(finite).all(0), np.nan)
        return as_array(theta).astype(float)

    def weights(self) -> list[Weights]:
        return self._unstacked(self.stacked)

    def state(self) -> list[Weights]:
        steps = {f"{STATE}steps": np.array(float(self.optimiser.steps))}
        return [each | steps for each in self._unstacked(self.stacked | self.optimiser.moments)]


ENGINE = TorchEngine
