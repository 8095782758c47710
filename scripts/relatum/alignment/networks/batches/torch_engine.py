"""The definition in `networks/torch_engine.py`, mapped over a batch. This is what a GPU is for."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from relatum.alignment.networks.batches.networks import Batch
from relatum.alignment.networks.learners import STEPS, Learning, Network
from relatum.alignment.networks.torch_engine import (
    Trial,
    Weights,
    aligner_loss,
    choice,
    supervised_loss,
    tensors,
)
from relatum.modelling.interface import Task


def train(kind: str, task: Task, batch: Batch, device: str = "cpu") -> tuple[np.ndarray, Network]:
    """Train a batch. Returns the choice probabilities by learner and trial, and each last F."""
    x, options, y = tensors(device, task.features, task.options, task.options[task.answers])
    weights = [it.requires_grad_() for each in batch.networks for it in tensors(device, *each)]
    (numbers,) = tensors(device, batch.learning)
    items, feedback = (torch.tensor(it, device=x.device) for it in (batch.items, batch.feedback))

    def learning(row: Tensor) -> Learning:
        return Learning._make([*row, batch.authors_distribution])

    def chosen(own: Weights, row: Tensor, features: Tensor) -> Tensor:
        return choice(kind, own[:4], features, options, learning(row))

    def loss(trial: Trial, own: Weights, row: Tensor, features: Tensor, shown: Tensor) -> Tensor:
        """Times the learner's rate, so that its gradient is the step."""
        rates = learning(row)
        if kind == "aligner":
            return rates.rate * aligner_loss(own, x, y, options, trial, rates)
        supervised = supervised_loss(chosen(own, row, features), shown.clamp(min=0)[None], rates)
        return rates.rate * (shown >= 0) * supervised

    probabilities = []
    for number in range(items.shape[1]):
        features, shown = x[items[:, number]], feedback[:, number]
        probabilities.append(torch.vmap(chosen)(weights, numbers, features).detach())
        trial = Trial(number, int(batch.items[0, number]), int(batch.feedback[:, number].max()))
        if trial.shown < 0:
            continue
        y[trial.item] = options[trial.shown]  # for aligners, who all have the same trials
        for _ in range(STEPS):
            losses = torch.vmap(partial(loss, trial))(weights, numbers, features, shown)
            steps = torch.autograd.grad(losses.sum(), weights)
            with torch.no_grad():
                for weight, step in zip(weights, steps, strict=True):
                    weight -= step
    after = Network(*(weight.detach().cpu().numpy() for weight in weights[:4]))
    return torch.stack(probabilities, 1).cpu().numpy(), after
