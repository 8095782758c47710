"""What the sampler leaves for the tables. It is made again with them, so it has no format."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from relatum.core.errors import InputError
from relatum.core.stored import atomic
from relatum.stats.hierarchy.fitting import Fit
from relatum.stats.hierarchy.pools import Pool

TOGETHER = "together.npz"


def alone(model: str) -> str:
    """The file of a model that was sampled as if it were the only one."""
    return f"alone/{model}.npz"


@dataclass
class Sample:
    """A fit, and by model and person the pools that it rests on."""

    fit: Fit
    pools: list[list[Pool | None]]


_BY_MODEL = ("positions", "noises")
_PLAIN = [it.name for it in fields(Fit) if it.init and it.name not in _BY_MODEL]


def write(path: Path, sample: Sample | None) -> None:
    """None is the sample of nobody."""
    arrays = {name: getattr(sample.fit, name) for name in _PLAIN} if sample else {}
    for model, pools in enumerate(sample.pools if sample else ()):
        assert sample
        arrays |= {f"{name}{model}": getattr(sample.fit, name)[model] for name in _BY_MODEL}
        rows = [np.c_[it.logits, it.log_weights] for it in pools if it]
        arrays[f"pools{model}"] = np.vstack(rows or [np.empty((0, 1))])
        arrays[f"people{model}"] = [(len(it.logits), it.is_guess) if it else (0, 0) for it in pools]
    with atomic(path) as partial:
        np.savez(partial, **arrays)


def read_arrays(path: Path) -> dict[str, Any]:
    """All that an .npz file holds, by name."""
    try:
        with np.load(path) as file:
            return {name: file[name][()] for name in file}
    except Exception:
        raise InputError(f"{path} is damaged. Delete it and run again to redo it.") from None


def read(path: Path) -> Sample | None:
    if not (arrays := read_arrays(path)):
        return None
    models, pools = range(arrays["shares"].shape[2]), []
    for model in models:
        sizes, guesses = arrays[f"people{model}"].T
        parts = zip(np.split(arrays[f"pools{model}"], sizes.cumsum()[:-1]), guesses, strict=True)
        pools.append(
            [Pool(it[:, :-1], it[:, -1], guess) if len(it) else None for it, guess in parts]
        )
    arrays |= {name: [arrays[f"{name}{model}"] for model in models] for name in _BY_MODEL}
    return Sample(Fit(**{name: arrays[name] for name in (*_BY_MODEL, *_PLAIN)}), pools)
