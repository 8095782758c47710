"""What every rule that runs a model needs: its spec, environment, resources and results' names."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from relatum.core.digests import digest
from relatum.core.effort import KERNEL_START, Effort
from relatum.core.job import JobSpec, job_spec
from relatum.core.own_code import own_digest
from relatum.core.records import to_json
from relatum.core.wiring import engine_env, entry, env, one_of
from relatum.migrations import release_1, release_2
from relatum.modelling.estimation.fit_files import Fitted
from relatum.modelling.models.registry import Entry
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.person import Listing, View
from relatum.pipeline.datasets.context import Context

Settings = Any  # of a job that runs a model: a dataclass whose `model` is a ModelSpec


def _kind(column: np.ndarray) -> str:
    """As `steps/precompile.py` names it."""
    return "t" if column.dtype.kind == "U" else "f" if (column % 1).any() else "i"


class ModelWiring:
    """The models of a config, with networks on one engine."""

    def __init__(self, context: Context, engine: str) -> None:
        self.context, self.config, self.engine = context, context.config.alignment, engine
        self.device = self.config.device if engine == "torch" else "cpu"
        self.registry = context.registry
        self.networks = one_of(name for name, each in self.registry.items() if each.network)
        self.others = one_of(name for name, each in self.registry.items() if not each.network)
        self._own_codes: dict[str, str] = {}
        self.reads = cache(lambda model: self.entry(model).reads())

    def entry(self, model: str) -> Entry:
        """The registry's entry for a model."""
        return entry(self.registry, model)

    def spec(self, name: str, model: str, searched: bool = True) -> ModelSpec:
        """What a data set's jobs need to load a model. Search ranges are no part
        of a simulated cohort."""
        dataset, found = self.context.dataset(name), self.entry(model)
        spec = found.spec(dataset.ranges.get(model) if searched else None)
        if spec.path:
            if model not in self._own_codes:
                self._own_codes[model] = own_digest(spec.path, spec.data)
            return replace(spec, code=self._own_codes[model])
        if found.network:
            engine = {"engine": self.engine, "device": self.device}
            spec = replace(spec, options=engine | {"variant": getattr(dataset, "variant", "paper")})
        return replace(spec, code=self.context.recipes[found.recipe(self.engine)[0]])

    def fitted(self, name: str, model: str, recipe: str = "") -> Fitted:
        """A model as a data set uses it, with the name of its results."""
        dataset, (view, needs) = self.context.dataset(name), self.reads(model)
        if dataset.only_with_features(model):
            needs = [*needs, "features"]
        spec = self.entry(model).spec(dataset.ranges.get(model))
        return Fitted(spec, recipe, needs, view, dataset.only_if_rewarded(model))

    def columns(self, models: Iterable[str]) -> list[str]:
        """The further columns that these models list."""
        return sorted({it for model in models for it in self.entry(model).spec().columns()})

    def shared_view(self, models: Iterable[str]) -> View:
        """All that these models read, apart from times, which simulated people do not have."""
        return sorted({it for model in models for it in self.reads(model)[0]} - {"rt"})

    def listing(self, name: str, models: list[str], named: Iterable[str] | None) -> Listing:
        """What these models ask of a data set's people. The `named` ones may not be left out."""
        views = [*(self.reads(model)[0] for model in models), self.shared_view(models)]
        headers = self.columns(models)
        columns = zip(headers, self.context.dataset(name).columns_of(headers), strict=True)
        needs = {model: self.reads(model)[1] for model in named or ()}
        options = to_json(self.context.dataset(name).listed_options)
        return Listing(
            sorted(map(list, {*map(tuple, views)} - {()})), dict(columns), options, needs
        )

    def job_spec(self, job: str, model: str, settings: object) -> JobSpec:
        """A job that runs a model, and so depends on that model's code too."""
        found = self.entry(model)
        modules = () if found.custom else found.recipe(self.engine)[1]
        return job_spec(job, settings, modules)

    def env(self, model: str) -> str:
        """The conda environment of a model's jobs."""
        found = self.entry(model)
        if found.custom and found.custom.conda:
            return str(Path(found.custom.conda).expanduser().resolve())
        return engine_env(self.engine, self.device) if found.network else env("compiled")

    def gpus(self, model: str) -> int:
        """How many GPUs a model's jobs take."""
        return int(self.device == "cuda" and self.entry(model).network)

    def memory(self, model: str) -> int:
        """The megabytes that a model's jobs ask for."""
        if self.entry(model).custom:
            return 1500
        return 500 if self.engine == "compiled" else 3000

    def kernels(self, name: str, model: str) -> str:
        """The name of a model's kernels for a data set, if it has any. A network's depend on the
        task's shape, and a step model's on the types of its `COLUMNS`: the first person decides."""
        found = self.entry(model)
        if not found.is_timed or model == "random" or (found.network and self.engine == "torch"):
            return ""
        columns = sorted(set(found.spec().columns()))
        if not (found.network or columns):
            return f"model.{model}"
        if person := self.context.someone(name, self.reads(model)[0]):
            task = person.task
            shape = task.features.shape[1], task.options.shape[1], task.n_options
            kinds = [_kind(task.columns[it]) for it in columns if it in task.columns]
            return ".".join(map(str, ("model", model, *(shape if found.network else kinds))))
        if found.network and self.context.dataset(name).source != "trials":
            return f"model.{model}.2.2.{self.context.size(name)[1]}"  # as in the paper's design
        return ""

    def running(self, name: str, model: str, seconds: float, jobs: float = 1) -> Effort:
        """The effort of jobs that between them run a model for so long."""
        kernels, is_network = self.kernels(name, model), self.entry(model).network
        start = KERNEL_START if kernels else 3 if is_network and self.engine == "torch" else 0.3
        return Effort(
            jobs * start + seconds,
            unknown=self.context.untimed(model),
            kernels=kernels,
            in_vectors=seconds if is_network else 0,
        )

    def simulating(self, name: str, model: str, people: float) -> Effort:
        """The effort of simulating people. Each takes about three runs of the model."""
        run = self.entry(model).run_seconds(self.engine, *self.context.size(name))
        return self.running(name, model, people * (0.002 + 3 * run))

    def name(self, settings: Settings, recipe: str, code: str = "") -> str:
        """The name of the results of a job's settings under a recipe, or for other model `code`."""
        model = replace(settings.model, code=code or settings.model.code)
        return digest(to_json(settings) | {"model": model.identity()}, self.context.recipes[recipe])

    def name_in_batches(self, settings: Settings, recipe: str) -> str:
        """The same where a network runs many learners at once, so that its engine counts too."""
        if not (found := self.entry(settings.model.name)).network:
            return self.name(settings, recipe)
        engine = self.context.recipes[found.batch_recipe(self.engine)[0]]
        return digest(self.name(settings, recipe), engine)

    def lasting_name(self, settings: Settings, recipe: str, folder: Path) -> str:
        """The name, or that under which this folder already has the same results."""
        naming = partial(self.name, settings, recipe)
        return release_1.lasting_name(folder, naming(), settings.model, naming)

    def replaced(self, stored: Mapping[str, list[Path]]) -> Iterator[str]:
        """How many stored results fall short and are made again, and why."""
        specs = {name: each.spec() for name, each in self.registry.items()}
        for kind, files in stored.items():
            yield from release_2.notices(kind, files, specs)
