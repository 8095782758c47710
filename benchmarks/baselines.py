"""The same work in dense PyTorch. Seconds are scaled up from timed steps, and leave out all
stimuli, measuring and searching, which favours the baselines."""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear, max_pool2d, relu

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders import torch_engine as encoder
from relatum.adaptation.encoders.network import initial_weights
from relatum.adaptation.encoders.torch_training import loss as loss_of
from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import draw_pairs
from relatum.alignment.networks import torch_engine as learner
from relatum.alignment.networks.learners import MIXTURE_SD, initial_network
from relatum.compute.devices import torch_device

NETWORK_STEPS = 2 * 80 * 20
EVALUATIONS = 150
FIT_STEPS = EVALUATIONS * 90 * 30
TEMPERATURE = 0.4


def seconds_per_step(loss: Callable[[], Tensor], weights: list[Tensor], steps: int) -> float:
    for step in range(-3, steps):
        if step == 0:
            weights[0].sum().item()  # waits for a GPU
            start = time.perf_counter()
        gradients = torch.autograd.grad(loss(), weights)
        with torch.no_grad():
            torch._foreach_add_(weights, gradients, alpha=-0.004)
    weights[0].sum().item()
    return (time.perf_counter() - start) / steps


def tuned_delta_z(w: dict[str, Tensor], pairs: Tensor) -> Tensor:
    """One pass in channels-last layout, with one input channel, and each ReLU after its pool."""
    x = conv2d(pairs.flatten(0, 1)[:, :1], w["conv1_weight"].sum(1, True), w["conv1_bias"], 1, 1)
    x = relu(x).contiguous(memory_format=torch.channels_last)
    x = relu(max_pool2d(conv2d(x, w["conv2_weight"], w["conv2_bias"], padding=1), 4))
    x = relu(max_pool2d(conv2d(x, w["conv3_weight"], w["conv3_bias"], padding=1), 6))
    return linear(x.flatten(1), w["linear_weight"], w["linear_bias"]).view(-1, 2).diff()[:, 0]


def network_seconds(variant: str, device: str = "cpu") -> float:
    """One reversal network: `eager`, `channels-last` or `torch.compile`."""
    rng, place = np.random.default_rng(0), torch_device(device)
    w = {k: torch.tensor(v, device=place).requires_grad_() for k, v in initial_weights(rng).items()}
    pairs = torch.tensor(render(draw_pairs("size", 0.5, 2, rng)).channels(), device=place)
    delta_z = encoder.delta_z if variant == "eager" else tuned_delta_z

    def loss() -> Tensor:
        return loss_of(delta_z(w, pairs)[None], w["theta"][None], Training())[0]

    timed = torch.compile(loss) if variant == "torch.compile" else loss
    return NETWORK_STEPS * seconds_per_step(timed, list(w.values()), 60)


def participant_seconds(starts: int = 3) -> float:
    """Three fits, in which each of the classifier's evaluations has so many starts."""
    rng = np.random.default_rng(0)
    c, f, g = (
        [torch.tensor(array, requires_grad=True) for array in initial_network(2, outputs, rng)]
        for outputs in (6, 2, 2)
    )
    x, y = torch.tensor(rng.random((2, 6, 2)), dtype=torch.float32)
    term_weights = torch.tensor([-0.5, 0.5, -0.0025] * 2)

    def classifier() -> Tensor:
        return -(learner.outputs(c, x[0]) / TEMPERATURE).log_softmax(0)[0]

    def regression() -> Tensor:
        distances = (learner.mapped(f, x[0]) - y).norm(dim=1)
        return -(distances / -TEMPERATURE).log_softmax(0)[0]

    def aligner() -> Tensor:
        """One pass each way serves every term."""
        terms = []
        for there, back, start, end in ((f, g, x, y), (g, f, y, x)):
            image = learner.mapped(there, start)
            distances = (image[:, None] - end).norm(dim=2)
            terms += [
                (distances[0] / -TEMPERATURE).log_softmax(0)[0],
                (learner.mapped(back, image) - start).norm(dim=1).mean(),
                (distances.square() / (-2 * MIXTURE_SD**2)).logsumexp(1).mean(),
            ]
        return torch.stack(terms) @ term_weights

    step = starts * seconds_per_step(classifier, c, 1500) + seconds_per_step(regression, f, 1500)
    return FIT_STEPS * (step + seconds_per_step(aligner, f + g, 1500))
