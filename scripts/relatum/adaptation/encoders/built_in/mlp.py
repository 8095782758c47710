"""A multilayer perceptron, on the image averaged down to `side` pixels each way."""

from collections import OrderedDict

from torch import nn


def build(width: int = 64, depth: int = 2, side: int = 28) -> nn.Module:
    """The perceptron, with one output."""
    layers: dict[str, nn.Module] = {"shrink": nn.AdaptiveAvgPool2d(side), "flatten": nn.Flatten()}
    inputs = 3 * side**2
    for i in range(1, depth + 1):
        layers |= {f"hidden{i}": nn.Linear(inputs, width), f"relu{i}": nn.ReLU()}
        inputs = width
    return nn.Sequential(OrderedDict(layers, readout=nn.Linear(inputs, 1)))
