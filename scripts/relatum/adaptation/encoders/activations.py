"""The activations of a trained network."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor, nn

from relatum.adaptation.encoders import torch_engine
from relatum.adaptation.encoders.blueprint import IMAGES_AT_ONCE
from relatum.adaptation.encoders.module_engine import ModuleEngine
from relatum.adaptation.encoders.network import Engine
from relatum.adaptation.encoders.torch_training import as_array
from relatum.core.errors import InputError, listing


def activations(
    engine: Engine, images: np.ndarray, layers: Collection[str] | None
) -> dict[str, np.ndarray]:
    """The output of these layers, or of all, by image."""
    parts = []
    for part in torch.from_numpy(images).split(IMAGES_AT_ONCE):
        with torch.no_grad():
            found = (
                _of_module(engine, part)
                if isinstance(engine, ModuleEngine)
                else _of_paper(engine, part)
            )
        if unknown := [name for name in layers or () if name not in found]:
            raise InputError(
                f"There is no layer {listing(unknown)}; there is {listing(found, 200)}."
            )
        parts.append({name: as_array(found[name]) for name in layers or found})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _of_paper(engine: Engine, images: Tensor) -> dict[str, Tensor]:
    weights = {name: torch.from_numpy(value) for name, value in engine.weights()[0].items()}
    return torch_engine.activations(weights, images * engine.training.input_gain)


def _of_module(engine: ModuleEngine, images: Tensor) -> dict[str, Tensor]:
    """Each named part that gives a tensor. One that is called twice gives its last."""
    blueprint, found = engine.blueprint, {}
    named = dict(engine.module.named_modules())
    if blueprint.encoder.frozen:
        named |= blueprint.frozen.named_modules(prefix="frozen")

    def watch(name: str, module: nn.Module) -> torch.utils.hooks.RemovableHandle:
        def keep(_: nn.Module, __: object, output: object) -> None:
            if isinstance(output, Tensor):
                found[name] = output.clone()

        return module.register_forward_hook(keep)

    hooks = [watch(name, module) for name, module in named.items() if name]
    try:
        engine.module.eval()
        z = engine.z(engine.inputs(images))
    finally:
        for hook in hooks:
            hook.remove()
    return found | {"z": z}
