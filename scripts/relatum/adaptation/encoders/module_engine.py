"""Any torch module as the encoder: the user's own, the MLP, or a pretrained backbone."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.blueprint import IMAGES_AT_ONCE, Blueprint, seeded
from relatum.adaptation.encoders.network import STATE, Weights
from relatum.adaptation.encoders.torch_training import Optimiser, as_array, loss
from relatum.adaptation.stimuli.images import SIDE, Embedded, Images, Pictures
from relatum.core.seeds import stream

__all__ = ["Blueprint", "ModuleEngine"]
NUMBERS_AT_ONCE = IMAGES_AT_ONCE * 3 * SIDE**2


class ModuleEngine:
    """One network. Both images of every pair pass in one call, and share its statistics."""

    def __init__(
        self,
        blueprint: Blueprint,
        rng: np.random.Generator,
        training: Training,
        state: Weights | None = None,
    ) -> None:
        self.blueprint, self.training, self.device = blueprint, training, blueprint.device
        self.expectation = torch.tensor(rng.uniform(-1, 1), dtype=torch.float32, device=self.device)
        self.seed = int(rng.integers(2**32))
        self.module, fixed = blueprint.build(rng)
        self.front: nn.Module = nn.Identity()
        self.learner = self.module
        if isinstance(self.module, nn.ModuleDict) and blueprint.encoder.frozen:
            self.learner = self.module["readout"]
        elif isinstance(self.module, nn.Sequential) and fixed:
            self.front, self.learner = self.module[:fixed], self.module[fixed:]
        if any(isinstance(it, nn.UninitializedParameter) for it in self.module.parameters()):
            with seeded(rng, self.device), torch.no_grad(), blueprint.code.blame():
                self.module.eval()(torch.zeros(2, 3, SIDE, SIDE, device=self.device))
        tensors = {name: torch.tensor(value) for name, value in (state or {}).items()}
        if tensors:
            self.module.load_state_dict({name: tensors[name] for name in self.module.state_dict()})
            self.expectation.copy_(tensors["theta"])
        learning = {name: it for name, it in self.module.named_parameters() if it.requires_grad}
        self.optimiser = Optimiser(
            learning | {"theta": self.expectation.requires_grad_()}, training, tensors
        )

    def inputs(self, images: Tensor) -> Tensor:
        """What the part that learns gets for these pixels."""
        images = images * self.training.input_gain
        if self.blueprint.encoder.frozen:
            return self.blueprint.embed(images)
        with self.blueprint.code.blame():
            return self.front(images.to(self.device))

    def prepare(self, images: Sequence[Images | Pictures | Embedded]) -> Tensor:
        (pairs,) = images
        if isinstance(pairs, Embedded):
            return torch.from_numpy(pairs.values).flatten(0, 1).to(self.device)
        return self.inputs(torch.from_numpy(pairs.channels()).flatten(0, 1))

    def z(self, inputs: Tensor) -> Tensor:
        """The module gets a copy, as it may work in place."""
        return self.blueprint.z(self.learner(inputs.clone()), len(inputs))

    def _seeded_draws(self, purpose: str) -> np.random.Generator:
        """For dropout and the like. They depend on the steps taken, not on what was measured."""
        return stream(self.seed, purpose, self.optimiser.steps)

    def train(self, batch: Tensor, active: np.ndarray) -> None:
        self.module.train()
        with seeded(self._seeded_draws("train"), self.device), self.blueprint.code.blame():
            for _ in range(self.training.steps if active[0] else 0):
                z = self.z(batch)
                total = loss((z[1::2] - z[::2])[None], self.expectation[None], self.training).sum()
                self.optimiser.step(total, self.training)

    def delta_z(self, batch: Tensor) -> np.ndarray:
        self.module.eval()
        at_once = 2 * max(1, NUMBERS_AT_ONCE // batch[0].numel() // 2)
        draws = seeded(self._seeded_draws("measure"), self.device)
        with torch.no_grad(), draws, self.blueprint.code.blame():
            z = torch.cat([self.z(part) for part in batch.split(at_once)])
        return as_array(z[1::2] - z[::2])[None]

    def theta(self) -> np.ndarray:
        sound = all(each.isfinite().all() for each in self.optimiser.weights.values())
        return np.array([self.expectation.item() if sound else np.nan])

    def weights(self) -> list[Weights]:
        tensors = self.module.state_dict() | {"theta": self.expectation}
        return [{name: as_array(value) for name, value in tensors.items()}]

    def state(self) -> list[Weights]:
        moments = {name: as_array(value) for name, value in self.optimiser.moments.items()}
        steps = {f"{STATE}steps": np.array(float(self.optimiser.steps))}
        return [self.weights()[0] | moments | steps]
