"""What is kept of a network on request: its weights, and a look inside it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from relatum.adaptation.encoders.network import Weights
from relatum.adaptation.training.records import Inside
from relatum.adaptation.training.schedule import Trainer
from relatum.core.errors import InputError
from relatum.core.seeds import stream
from relatum.core.stored import atomic


def weights_file(shard: Path, network: int, phase: int) -> Path:
    """Beside a kept shard's own file. Phase 0 is before any training."""
    return shard.with_name(f"network-{network}-phase-{phase}.safetensors")


def save_state(path: Path, state: Weights) -> None:
    """Write weights as safetensors."""
    from safetensors.numpy import save  # which only these jobs need

    with atomic(path) as partial:
        partial.write_bytes(save({name: np.array(it, order="C") for name, it in state.items()}))


def load_state(path: Path) -> Weights:
    """Read weights, or say what to do about a damaged file."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(path)
    except (SafetensorError, FileNotFoundError):
        raise InputError(
            f"{path} is missing or damaged. Delete its folder and run again to redo it."
        ) from None


def insides(trainer: Trainer, phase: int, before: list[Weights]) -> Iterator[Inside]:
    """`before` has the weights at the phase's start, or none if the networks have just begun."""
    cell, count = trainer.cell, len(trainer.networks)
    profiles: list[dict[str, list[tuple[float, float]]]] = [defaultdict(list) for _ in range(count)]
    for feature in cell.features():
        for rows in trainer.apparatus.source.profile(
            feature, stream(cell.seed, "profile", feature)
        ):
            found = trainer.engine.delta_z(trainer.prepare(feature, [rows] * count))
            for own, z in zip(profiles, found.mean(1).tolist(), strict=True):
                own[feature].append((float(rows["values"][:, 1].mean()), z))
    for i, end in enumerate(trainer.engine.weights()):
        layers = movement(before[i], end) if before else {}
        yield Inside(trainer.networks[i], phase, profiles[i], layers)


def movement(start: Weights, end: Weights) -> dict[str, tuple[float, float]]:
    """A layer's weights and biases count together. Its running statistics are no weights."""
    squares: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for name, value in start.items():
        if name != "theta" and not re.search(r"(running_(mean|var)|num_batches_tracked)$", name):
            before = value.astype(float)
            with np.errstate(all="ignore"):  # a diverged network is a result
                sums = ((end[name] - before) ** 2).sum(), (before**2).sum()
                squares[re.sub(r"[._](weight|bias)$", "", name)] += sums
    return {layer: (float(a**0.5), float(b**0.5)) for layer, (a, b) in squares.items()}
