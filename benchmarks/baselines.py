"""The same work in dense PyTorch. Seconds are scaled up from timed steps, and leave out all
stimuli, measuring and searching, which favours the baselines."""

import time
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear, max_pool2d, relu

from relatum.adaptation import torch_engine as encoder
from relatum.adaptation.images import render
from relatum.adaptation.network import initial_weights
from relatum.adaptation.settings import Training
from relatum.adaptation.stimuli import draw_pairs
from relatum.alignment import torch_engine as learner
from relatum.alignment.learners import Learning, initial_network
from relatum.devices import torch_device

NETWORK_STEPS = 2 * 80 * 20
FIT_STEPS = 150 * 90 * 30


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
    x = conv2d(pairs.flatten(0, 1)[:, None], w["conv1_weight"].sum(1, True), w["conv1_bias"], 1, 1)
    x = relu(x).contiguous(memory_format=torch.channels_last)
    x = relu(max_pool2d(conv2d(x, w["conv2_weight"], w["conv2_bias"], padding=1), 4))
    x = relu(max_pool2d(conv2d(x, w["conv3_weight"], w["conv3_bias"], padding=1), 6))
    return linear(x.flatten(1), w["linear_weight"], w["linear_bias"]).view(-1, 2).diff()[:, 0]


def network_seconds(variant: str, device: str = "cpu") -> float:
    """One reversal network: `eager`, `channels-last` or `torch.compile`."""
    rng, place = np.random.default_rng(0), torch_device(device)
    w = {k: torch.tensor(v, device=place).requires_grad_() for k, v in initial_weights(rng).items()}
    pairs = torch.tensor(render(draw_pairs("size", 0.5, 2, rng)).pixels(), device=place)
    delta_z = encoder.delta_z if variant == "eager" else tuned_delta_z

    def loss() -> Tensor:
        return encoder.loss(delta_z(w, pairs)[None], w["theta"][None], Training())[0]

    timed = torch.compile(loss) if variant == "torch.compile" else loss
    return NETWORK_STEPS * seconds_per_step(timed, list(w.values()), 60)


@cache
def participant_seconds() -> float:
    """Three fits. The classifier has three starts."""
    rng = np.random.default_rng(0)
    c, f, g = (
        [torch.tensor(array, requires_grad=True) for array in initial_network(2, outputs, rng)]
        for outputs in (6, 2, 2)
    )
    x, y = torch.tensor(rng.random((2, 6, 2)), dtype=torch.float32)
    learning = Learning(0.004, 0.4, 1, 1, 0.005, False)

    def classifier() -> Tensor:
        return -(learner.outputs(c, x[0]) / learning.temperature).log_softmax(0)[0]

    def regression(w: list[Tensor] = f, start: Tensor = x, end: Tensor = y) -> Tensor:
        distances = (learner.mapped(w, start[0]) - end).norm(dim=1)
        return -(distances / -learning.temperature).log_softmax(0)[0]

    def aligner() -> Tensor:
        there = regression() + learner.unsupervised_loss(f, g, x, y, learning)
        return there + regression(g, y, x) + learner.unsupervised_loss(g, f, y, x, learning)

    step = 3 * seconds_per_step(classifier, c, 3000) + seconds_per_step(regression, f, 3000)
    return FIT_STEPS * (step + seconds_per_step(aligner, f + g, 3000))
