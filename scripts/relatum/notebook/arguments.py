"""A call's arguments as a config of one data set, so that the workflow checks and wires them."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relatum.core.configs import checked
from relatum.core.errors import InputError
from relatum.core.recipes import Recipes
from relatum.core.schema import distinct
from relatum.modelling.models.model import Model
from relatum.notebook.own_models import CellModel, Snapshot, load
from relatum.pipeline.config import Config
from relatum.pipeline.datasets import preflight
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.models import ModelWiring
from relatum.pipeline.datasets.rules import RECIPES

NAME = "data"  # of the one data set
Models = Any  # a name, a path or a class; a list of those; or a dict of one's own by name
Ranges = Mapping[str, Mapping[str, Any]]  # by model and parameter: (low, high), or one value
Keys = dict[str, Any]


def as_written(value: Any) -> Any:
    """Paths, arrays and numpy's numbers as a config would have them."""
    if isinstance(value, Mapping):
        return {as_written(key): as_written(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Index | pd.Series):
        return value.tolist()
    if isinstance(value, list | tuple | range | pd.api.extensions.ExtensionArray):
        return [as_written(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _own(name: str, given: Any) -> Any:
    """An entry of `custom_models`."""
    if isinstance(given, str | Mapping):
        return given
    if not hasattr(given, "PARAMETERS") and not hasattr(given, "choose"):
        raise InputError(
            f"`models` has {given!r:.60}, which is no model. Give a name, the path of a .py file, "
            "or a class with PARAMETERS, `start`, `choose` and `learn`."
        )
    return CellModel(snapshot=Snapshot(name, given))


def named(models: Models) -> tuple[list[str], Keys]:
    """The models as the key `models` lists them, and those of them that are `custom_models`."""
    models, names = as_written(models), []
    custom: Keys = {}
    for each in models if isinstance(models, list) else [models]:
        if isinstance(each, str):
            names.append(each)
            continue
        name = getattr(each, "__name__", "").rpartition(".")[2]
        own = each if isinstance(each, dict) else {name: each}
        custom |= {key: _own(key, it) for key, it in own.items()}
        if "" in own:
            raise InputError('A model that is no class needs a name, as in {"mine": model}.')
        names += own
    try:
        return distinct(names), custom
    except ValueError as error:
        raise InputError(f"`models` {error}.") from None


class Plan:
    """A data set's `keys`, with the user's `custom` models, once they are known to be usable."""

    def __init__(self, keys: Keys, custom: Keys, seed: int = 0) -> None:
        self.keys, self.custom = as_written(keys), custom
        values = {"seed": as_written(seed), "datasets": {NAME: self.keys}, "custom_models": custom}
        self.config = checked(Config, values)
        self.dataset, self.seed = self.config.datasets[NAME], self.config.seed
        preflight.check_models(self.config)

    def changed(self, models: Models = None, seed: int = 0, **keys: Any) -> "Plan":
        """The same with other models, and with those of these keys that are not None."""
        keys, custom = {name: it for name, it in keys.items() if it is not None}, self.custom
        if models is not None:
            keys["models"], own = named(models)
            custom = custom | own
        return Plan(self.keys | keys, custom, seed)

    @cached_property
    def wiring(self) -> ModelWiring:
        """What the workflow's rules know of the models."""
        context = Context(self.config, self.seed, Recipes("modelling", RECIPES))
        return ModelWiring(context, self.config.alignment.engine)

    def further(self) -> tuple[str, ...]:
        """The columns that its models list."""
        models = (it for each in self.dataset.models_by_key().values() for it in each)
        return tuple(self.wiring.columns(models))

    def loaded(self, names: Iterable[str], searched: bool = True) -> list[Model]:
        """These models, with the ranges that are `searched` or with their own."""
        ranges, entries = self.dataset.ranges if searched else {}, self.wiring.registry
        return [
            load(
                self.wiring.spec(NAME, name, searched)
                if entries[name].network
                else entries[name].spec(ranges.get(name))
            )
            for name in names
        ]
