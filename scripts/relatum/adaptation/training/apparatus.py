"""What trains one cell: its stimuli as the engine takes them, and engines for its networks."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from relatum.adaptation import encoders, shared
from relatum.adaptation.cell import Cell
from relatum.adaptation.encoders.network import Engine, Weights, initial_weights
from relatum.adaptation.stimuli.function import Function
from relatum.adaptation.stimuli.images import Embedded, Images, Pictures
from relatum.adaptation.stimuli.source import Source
from relatum.adaptation.stimuli.table import pool_size, source_of
from relatum.core.dependencies import Dependency, recorded
from relatum.core.loaded import Loaded
from relatum.core.seeds import stream


def engine_module(engine: str) -> str:
    """Loaded by name, so that an edit to one engine is no part of another's code digest."""
    return f"{encoders.__name__}.{engine}_engine"


class Apparatus:
    """One cell's source of stimuli, and the engines for its networks."""

    def __init__(
        self,
        cell: Cell,
        engine: str = "compiled",
        device: str = "cpu",
        source: Source | None = None,
    ) -> None:
        self.cell, self.engine, self.device = cell, engine, device
        self.source = source or source_of(cell)
        self.embeddings = cache(self._embeddings)

    @cached_property
    def blueprint(self) -> Any:
        module = import_module(engine_module("module"))
        return module.Blueprint(self.cell.encoder, self.cell.seed, self.device)

    def own_code(self) -> list[Any]:
        """What runs the user's files: each has their `code`, and its `module`."""
        own: list[Any] = [self.blueprint] if self.cell.encoder and self.cell.encoder.own else []
        return [*own, self.source] if isinstance(self.source, Function) else own

    def embedding_files(self, feature: str) -> list[Path]:
        if not self.cell.is_embedded:
            return []
        return shared.embedding_files(self.cell, feature, pool_size(self.cell, feature))

    def _embeddings(self, feature: str) -> np.ndarray | None:
        arrays = [path.with_suffix(".npy") for path in self.embedding_files(feature)]
        if not arrays or not all(path.exists() for path in arrays):
            return None
        return np.concatenate([np.load(path) for path in arrays])

    def look(self, feature: str, rows: np.ndarray) -> Images | Pictures | Embedded:
        if (stored := self.embeddings(feature)) is None:
            return self.source.images(feature, rows)
        return Embedded(stored[rows["images"]])

    def groups(self, networks: Sequence[int]) -> list[list[int]]:
        """Only a GPU gains from running networks together; a CPU's caches favour one at a time."""
        in_step = self.cell.training.is_plain or self.cell.stop_at_accuracy is None
        together = (self.engine, self.device) == ("torch", "cuda") and in_step
        return [list(networks)] if together else [[network] for network in networks]

    def start(self, networks: Sequence[int], states: Sequence[Weights] = ()) -> Engine:
        """An engine with new networks, or with networks as they were left."""
        cell, module = self.cell, import_module(engine_module(self.engine))
        rngs = [stream(cell.seed, "weights", *cell.identity(each)) for each in networks]
        if not cell.encoder:
            starts = states or [initial_weights(rng) for rng in rngs]
            return module.ENGINE(starts, cell.training, self.device)
        if (stored := self.embeddings(cell.feature)) is not None:
            self.blueprint.units = stored.shape[1]
        return module.ModuleEngine(self.blueprint, rngs[0], cell.training, *states)


class Watch:
    """Holds a job to the user's files. It is made before any of her code runs."""

    def __init__(self, apparatus: Apparatus) -> None:
        self.own = apparatus.own_code()
        self.loaded = Loaded(*(each.code for each in self.own)) if self.own else None

    def dependencies(self, built_on: Iterable[Path] = ()) -> list[Dependency]:
        """A result also depends on all that the stored results behind it did."""
        if not self.loaded:
            return []
        listed = [path for each in self.own for path in each.code.listed_data(each.module)]
        earlier = (each for path in built_on for each in recorded(path))
        return list(dict.fromkeys([*self.loaded.dependencies(listed), *earlier]))
