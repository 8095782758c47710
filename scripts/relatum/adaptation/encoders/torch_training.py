"""The loss and the optimisers, for any encoder on autograd."""

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.network import ADAM_BETAS, ADAM_EPSILON, STATE, moments_of


def loss(difference: Tensor, theta: Tensor, training: Training) -> Tensor:
    """One loss a network, from ΔZ by network and pair."""
    ring = difference.mean(1) ** 2 + theta**2 - training.r_squared
    return ((difference - theta[:, None]) ** 2).mean(1) + training.ring_weight * ring**2


def as_array(tensor: Tensor) -> np.ndarray:
    """A copy of a tensor, in numpy."""
    return tensor.detach().cpu().numpy().copy()


class Optimiser:
    """torch's own updates, with their state under names that every engine shares.

    θ has the plain rate and no decay. Each weight's moments start from `state`, or from zero.
    """

    def __init__(
        self, weights: dict[str, Tensor], training: Training, state: dict[str, Tensor]
    ) -> None:
        self.weights = weights
        self.steps = int(state[f"{STATE}steps"].max()) if f"{STATE}steps" in state else 0
        self.moments = {
            key: state[key].to(value) if key in state else torch.zeros_like(value)
            for moment in moments_of(training)
            for name, value in weights.items()
            for key in [f"{STATE}{moment}.{name}"]
        }

    def step(self, total: Tensor, training: Training) -> None:
        found = torch.autograd.grad(total, list(self.weights.values()), materialize_grads=True)
        gradients = dict(zip(self.weights, found, strict=True))
        theta, rate = {"theta": gradients.pop("theta")}, training.learning_rate
        with torch.no_grad():
            self._update(theta, rate, 0.0, training)
            self._update(gradients, rate * training.rate_ratio, training.weight_decay, training)
        self.steps += 1

    def _update(
        self, gradients: dict[str, Tensor], rate: float, decay: float, training: Training
    ) -> None:
        if not gradients:
            return
        given = ([self.weights[name] for name in gradients], list(gradients.values()))
        moments = [
            [self.moments[f"{STATE}{moment}.{name}"] for name in gradients]
            for moment in moments_of(training)
        ]
        if training.optimiser == "adam":
            steps = [torch.tensor(float(self.steps)) for _ in gradients]
            adam(
                *given,
                moments[0],
                moments[1],
                [],
                steps,
                beta1=ADAM_BETAS[0],
                beta2=ADAM_BETAS[1],
                eps=ADAM_EPSILON,
                lr=rate,
                weight_decay=decay,
                amsgrad=False,
                maximize=False,
            )
        else:
            sgd(
                *given,
                [*moments[0]] if moments else [],
                lr=rate,
                momentum=training.momentum if moments else 0,
                weight_decay=decay,
                dampening=0,
                nesterov=False,
                maximize=False,
            )
