"""The learners on autograd: the definition, the oracle for tests, and the GPU path."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, relu

from relatum.alignment.networks.learners import FLOOR, MIXTURE_SD, STEPS, Batch, Learning, Network
from relatum.compute.devices import torch_device
from relatum.modelling.interface import Task

AT_ONCE = 16  # so many learners of a batch cost little more than one does
Weights = Sequence[Tensor]


class Trial(NamedTuple):
    """A trial's number, its item, and the option that was shown as right."""

    number: int
    item: int
    shown: int


def outputs(w: Weights, x: Tensor) -> Tensor:
    """A network's outputs, before any squashing."""
    return linear(relu(linear(x, w[0], w[1])), w[2], w[3])


def mapped(w: Weights, x: Tensor) -> Tensor:
    """The point in the unit square that a network maps its input to."""
    return outputs(w, x).sigmoid()


def by_distance(w: Weights, x: Tensor, options: Tensor, learning: Learning) -> Tensor:
    """Choice probabilities that fall with each option's distance from the mapped point."""
    return (-(mapped(w, x) - options).norm(dim=1) / learning.temperature).softmax(0)


def supervised_loss(probabilities: Tensor, answer: int | Tensor, learning: Learning) -> Tensor:
    """The negative log probability of the right answer."""
    alpha, right = learning.alpha_in_loss, probabilities[answer].clamp(min=FLOOR)
    return -(alpha * right + (1 - alpha) / len(probabilities)).log()


def mixture_nll(points: Tensor, centres: Tensor) -> Tensor:
    """Up to a constant."""
    squares = (points[:, None] - centres).square().sum(2)
    return -(-squares / (2 * MIXTURE_SD**2)).logsumexp(1).mean()


def unsupervised_loss(
    there: Weights, back: Weights, start: Tensor, end: Tensor, learning: Learning
) -> Tensor:
    """One direction's share of the cycle and distribution losses."""
    image = mapped(there, start)
    cycle = (mapped(back, image) - start).norm(dim=1).mean() / 2
    if learning.authors_distribution:
        distribution = mixture_nll(end, image)
    else:
        distribution = mixture_nll(image, end) / 2
    return learning.lambda_cycle * cycle + learning.lambda_distribution * distribution


def choice(kind: str, f: Weights, x: Tensor, options: Tensor, learning: Learning) -> Tensor:
    """A network's choice probabilities for one item."""
    if kind == "classifier":
        return (outputs(f, x) / learning.temperature).softmax(0)
    return by_distance(f, x, options, learning)


def aligner_loss(
    weights: Weights, x: Tensor, y: Tensor, options: Tensor, trial: Trial, learning: Learning
) -> Tensor:
    """The supervised loss in both directions, and the unsupervised ones after the first round."""
    f, g, item = weights[:4], weights[4:], trial.item
    there = supervised_loss(by_distance(f, x[item], options, learning), trial.shown, learning)
    total = (there + supervised_loss(by_distance(g, y[item], x, learning), item, learning)) / 2
    if trial.number >= len(x):
        total = total + unsupervised_loss(f, g, x, y, learning)
        total = total + unsupervised_loss(g, f, y, x, learning)
    return total


def tensors(device: str, *arrays: np.ndarray) -> list[Tensor]:
    """These arrays as float32 tensors on a device."""
    return [torch.tensor(it, dtype=torch.float32, device=torch_device(device)) for it in arrays]


def train(
    kind: str, task: Task, networks: list[Network], learning: Learning, device: str = "cpu"
) -> tuple[np.ndarray, Network]:
    """Train one learner. Returns its choice probabilities by trial, and F after the last."""
    x, options, y = tensors(device, task.features, task.options, task.options[task.answers])
    weights = [each.requires_grad_() for network in networks for each in tensors(device, *network)]
    f = weights[:4]

    def loss(trial: Trial) -> Tensor:
        if kind == "aligner":
            return aligner_loss(weights, x, y, options, trial, learning)
        chosen = choice(kind, f, x[trial.item], options, learning)
        return supervised_loss(chosen, trial.shown, learning)

    probabilities = []
    for number, (item, shown) in enumerate(np.c_[task.items, task.feedback].tolist()):
        probabilities.append(choice(kind, f, x[item], options, learning).detach())
        if shown < 0:
            continue
        y[item] = options[shown]
        for _ in range(STEPS):
            gradients = torch.autograd.grad(loss(Trial(number, item, shown)), weights)
            with torch.no_grad():
                for weight, gradient in zip(weights, gradients, strict=True):
                    weight -= learning.rate * gradient
    after = Network(*(weight.detach().cpu().numpy() for weight in f))
    return torch.stack(probabilities).cpu().numpy().astype(float), after


def train_batch(
    kind: str, task: Task, batch: Batch, device: str = "cpu"
) -> tuple[np.ndarray, Network]:
    """The same, mapped over a batch of learners. This is what a GPU is for."""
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
