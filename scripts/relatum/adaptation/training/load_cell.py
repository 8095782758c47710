"""Find one cell of a run from outside the workflow, and set up what trains it."""

import sys
from collections.abc import Mapping
from importlib import import_module
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from relatum.adaptation import shared
from relatum.adaptation.cell import Cell
from relatum.adaptation.config import Adaptation
from relatum.adaptation.design.experiment import Labels, Value
from relatum.adaptation.design.resolving import BACKBONE_FILES
from relatum.adaptation.encoders.hub import fetch
from relatum.adaptation.stimuli.catalogue import Catalogue
from relatum.adaptation.stimuli.files import read_image
from relatum.adaptation.stimuli.folder import Folder
from relatum.adaptation.stimuli.source import Source
from relatum.adaptation.stimuli.table import source_of
from relatum.adaptation.training.planning import RECIPES, plan_of
from relatum.adaptation.training.shards import Store
from relatum.core.configs import checked, read_config
from relatum.core.dependencies import forget_fingerprints
from relatum.core.errors import InputError, listing
from relatum.core.own_code import imported_beside
from relatum.core.recipes import Recipes
from relatum.core.schema import Seeded
from relatum.core.wiring import RESULTS
from relatum.migrations import searches


class Config(Seeded):
    """The part of a config that this paper reads."""

    adaptation: Adaptation = Adaptation()


class LoadedCell:
    """One cell of a config's experiment, with its stored shards and its stimuli."""

    def __init__(
        self, config: str | Path | Mapping[str, Any], name: str, wanted: Mapping[str, Value]
    ) -> None:
        values = config if isinstance(config, Mapping) else read_config(Path(config).expanduser())
        found = checked(
            Config, {key: values[key] for key in Config.model_fields if values.get(key)}
        )
        study = found.adaptation
        if name not in study.experiments:
            there = listing(study.experiments) or "none"
            raise InputError(f"The config has no experiment `{name}`; it has {there}.")
        forget_fingerprints()
        plan, catalogue = plan_of(study, name, found.seed, Recipes("adaptation", RECIPES))
        self.experiment = plan.design.experiment
        self.store = Store(plan, RESULTS / "adaptation" / name)
        self.labels = self._labels(wanted)
        self.cell = self.store.plan.design.cell(self.labels)
        self.catalogue, self.source = catalogue, _source(self.cell, catalogue)
        for own in self.cell.own_files():
            _forget_imports(own.path)
        self.engine, self.device = plan.engine_of(self.cell)
        if self.device == "cuda" and not import_module("torch").cuda.is_available():
            self.device = "cpu"
        if (encoder := self.cell.encoder) and encoder.backbone:
            files = [Path(encoder.backbone, each) for each in BACKBONE_FILES]
            if not all(path.exists() for path in files):
                fetch(str(study.encoders()[encoder.name].backbone), files)

    def _labels(self, wanted: Mapping[str, Value]) -> Labels:
        """A name may be left out if it has one value. A number need have only three digits."""
        features: list[Value] = [*self.experiment.features]
        factors = {"feature": features, **self.experiment.factors}
        if unknown := set(wanted) - set(factors):
            raise InputError(
                f"The experiment has no {listing(unknown)}; it has {listing(factors)}."
            )
        if self.experiment.search:
            over = str(self.experiment.threshold_over)
            rounds = (self.store.so_far.cells, *searches.rounds(self.store.folder).values())
            searched = (it[over] for each in rounds for it, _ in each if over in it)
            factors[over] = sorted({*factors[over], *searched})
        labels: Labels = {}
        for name, values in factors.items():
            near = [it for it in values if name not in wanted or _is_near(it, wanted[name])]
            near = [it for it in near if it == wanted.get(name)] or near
            if len(near) != 1:
                raise InputError(f"Say which `{name}` you mean, from {listing(values, 30)}.")
            labels[name] = near[0]
        return labels


def _forget_imports(file: Path) -> None:
    """A notebook outlives edits to what the user's file imports from beside it."""
    beside = imported_beside(file)
    for name, module in list(sys.modules.items()):
        if Path(str(getattr(module, "__dict__", {}).get("__file__"))) in beside:
            del sys.modules[name]


def _is_near(value: Value, wanted: Value) -> bool:
    if isinstance(value, str) or isinstance(wanted, str):
        return value == wanted
    return isclose(value, wanted, rel_tol=5e-3)


def _source(cell: Cell, catalogue: Catalogue | None) -> Source:
    """The user's images come from her folder, if no run has copied them."""
    if not (catalogue and cell.stimuli):
        return source_of(cell)
    copied = shared.pixels_file(cell.stimuli)

    def pixels() -> np.ndarray:
        if copied.exists():
            return np.load(copied, mmap_mode="r")
        return np.stack([read_image(path)[0] for path in catalogue.files])

    return Folder(catalogue.values, pixels, cell.stimuli.tolerance)
