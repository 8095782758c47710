"""What every rule that runs a model needs: its spec, environment, resources and results' names."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from relatum.core.digests import digest
from relatum.core.effort import Effort
from relatum.core.job import JobSpec, job_spec
from relatum.core.own_code import own_digest
from relatum.core.records import to_json
from relatum.core.wiring import engine_env, entry, env, one_of
from relatum.modelling.estimation import earlier
from relatum.modelling.estimation.evidence_records import Weighing
from relatum.modelling.estimation.fit_files import Fitted
from relatum.modelling.estimation.records import Fitting
from relatum.modelling.impostors.records import ImpostorSettings
from relatum.modelling.models.names import mentions_times
from relatum.modelling.models.registry import BATCH_ENGINES, Entry, registry
from relatum.modelling.models.spec import ModelSpec, Ranges
from relatum.modelling.simulation.records import Cohort, Experiments, Recovering
from relatum.pipeline.datasets import release_1
from relatum.pipeline.datasets.context import Context

Settings = TypeVar("Settings", Fitting, Cohort, Recovering, Experiments, Weighing, ImpostorSettings)


class ModelWiring:
    def __init__(self, context: Context, engine: str) -> None:
        self.context, self.config, self.engine = context, context.config.alignment, engine
        self.device = self.config.device if engine == "torch" else "cpu"
        self.registry = registry(context.custom_models)
        self.networks = one_of(name for name, each in self.registry.items() if each.network)
        self.others = one_of(name for name, each in self.registry.items() if not each.network)
        self._own_codes: dict[str, str] = {}
        self._ranges: dict[str, Ranges] = {}  # the config's, by the name of the results

    def entry(self, model: str) -> Entry:
        return entry(self.registry, model)

    def spec(self, name: str, model: str, searched: bool = True) -> ModelSpec:
        """Search ranges are no part of a simulated cohort."""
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

    def reads_times(self, model: str) -> bool:
        path = self.entry(model).spec().path
        return bool(path and mentions_times(path))

    def fitted(self, model: str, recipe: str) -> Fitted:
        found, timed = self.entry(model), self.reads_times(model)
        spec, searched = found.spec(), self._ranges.get(recipe, {})
        return Fitted(
            model, recipe, found.network, spec.file, found.spatial, timed, searched, spec.data
        )

    def job_spec(self, job: str, model: str, settings: object, in_batches: bool = False) -> JobSpec:
        found = self.entry(model)
        modules = () if found.custom else found.recipe(self.engine)[1]
        if in_batches and found.network:
            modules += (BATCH_ENGINES[self.engine],)
        return job_spec(job, settings, modules)

    def env(self, model: str) -> str:
        found = self.entry(model)
        if found.custom and found.custom.conda:
            return str(Path(found.custom.conda).expanduser().resolve())
        return engine_env(self.engine, self.device) if found.network else env("compiled")

    def gpus(self, model: str) -> int:
        return int(self.device == "cuda" and self.entry(model).network)

    def memory(self, model: str) -> int:
        if self.entry(model).custom:
            return 1500
        return 500 if self.engine == "compiled" else 3000

    def simulating(self, name: str, model: str, people: float) -> Effort:
        """Each person takes about three runs of the model."""
        run = self.entry(model).run_seconds(self.engine, *self.context.size(name))
        own = f"the time inside your model `{model}`" * bool(self.entry(model).custom)
        return Effort(0.9 + people * (0.002 + 3 * run), unknown=own)

    def name(self, settings: Settings, recipe: str) -> str:
        """Of the results of a job's settings under a recipe."""
        values = to_json(settings) | {"model": settings.model.identity()}
        return digest(values, self.context.recipes[recipe])

    def name_in_batches(self, settings: Settings, recipe: str) -> str:
        """Where a network runs many learners at once, its engine for that counts too."""
        if not self.entry(settings.model.name).network:
            return self.name(settings, recipe)
        engine = self.context.recipes[f"batches.{self.engine}"]
        return digest(self.name(settings, recipe), engine)

    def as_in_release_1(self, settings: Settings) -> Settings:
        spec = settings.model
        if not spec.path:
            return settings
        return replace(settings, model=replace(spec, code=release_1.model_code(spec.path)))

    def doubt(self, spec: ModelSpec) -> str:
        return release_1.unwatched(spec, spec.path) if spec.path else ""

    def lasting_name(self, settings: Settings, recipe: str, folder: Path) -> str:
        """The name, or that under which release 1 stored the same results in this folder."""
        name = self.name(settings, recipe)
        if settings.model.path and not self.doubt(settings.model):
            then = self.name(self.as_in_release_1(settings), recipe)
            name = release_1.lasting_name(folder, name, then)
        self._ranges[name] = settings.model.ranges
        return name

    def replaced(self, stored: Mapping[str, list[Path]]) -> Iterator[str]:
        """How many of an earlier release's results fall short and are made again, and why."""
        for kind, files in stored.items():
            reasons = Counter(
                (model, reason)
                for file in files
                if (model := file.parent.name) in self.registry
                and (reason := earlier.replaced(file, self.registry[model].spec()))
            )
            for (model, reason), count in reasons.items():
                yield f"{count:,} stored {kind} of `{model}` will be made again, since {reason}."
