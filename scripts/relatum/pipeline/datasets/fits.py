"""The rules that fit models to people, and collect the fits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, entry, outdated
from relatum.migrations import release_1
from relatum.modelling.estimation.batches import FitBatch
from relatum.modelling.estimation.fit_files import Fitted, fittable
from relatum.modelling.estimation.records import Fitting
from relatum.pipeline.datasets.cohorts import CohortJobs
from relatum.pipeline.datasets.context import DATA, Context
from relatum.pipeline.datasets.models import ModelWiring


class FitWiring:
    """The files and jobs of the fits. A method that is named after a rule gives that rule's job."""

    def __init__(self, context: Context, models: ModelWiring) -> None:
        self.context, self.models = context, models
        self._settings, self._fitted = cache(self._make_settings), cache(self._make_fitted)
        self.jobs = CohortJobs(
            context, "fits", "fitted", lambda name, it: self.fitted(name, it == DATA), self._seconds
        )

    def _make_settings(self, name: str, model: str, is_data: bool) -> Fitting:
        """Simulated cohorts make no use of fresh evaluations."""
        dataset, spec = self.context.dataset(name), self.models.spec(name, model)
        fresh = dataset.fresh_evaluations if is_data else 0
        return Fitting(spec, self.context.seed, dataset.evaluations, fresh)

    def _make_fitted(self, name: str, model: str, is_data: bool) -> Fitted:
        settings = self._settings(name, model, is_data)
        recipe = self.models.lasting_name(settings, "fitting", self.context.folder(name) / "fits")
        return self.models.fitted(name, model, recipe)

    def fitted(self, name: str, is_data: bool = True) -> list[Fitted]:
        """The models that a data set's own people, or its simulated ones, are fitted with."""
        return [self._fitted(name, model, is_data) for model in self.context.dataset(name).compared]

    def list_participants(self, name: str) -> JobSpec:
        dataset = self.context.dataset(name)
        listing = self.models.listing(name, dataset.to_fit, dataset.models)
        return job_spec("relatum.modelling.people", listing)

    def fit_model(self, name: str, cohort: str, model: str, key: str, recipe: str) -> JobSpec:
        """On a cluster, a job works this out again when it starts, perhaps after an edit."""
        if recipe != self._fitted(name, model, cohort == DATA).recipe:
            raise outdated(f"a fit of {model} named {recipe}")
        settings = self._settings(name, model, cohort == DATA)
        if batch := self.jobs.batch(name, cohort, model, key):
            return self.models.job_spec(
                "relatum.modelling.estimation.fitting:fit_batch", model, FitBatch(settings, batch)
            )
        return self.models.job_spec("relatum.modelling.estimation.fitting", model, settings)

    def _seconds(self, name: str, model: str, trials: int, items: int) -> float:
        dataset = self.context.dataset(name)
        evaluations = dataset.evaluations + dataset.fresh_evaluations
        return self.models.entry(model).fit_seconds(evaluations, self.models.engine, trials, items)

    def data_fits(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold the fits of a data set's own people."""
        wait_for("list_participants", name=name)
        return self.jobs.outputs(name)

    def collect_fits(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.estimation.fit_table", self.fitted(name))

    def has_latents(self, name: str) -> bool:
        """Whether it fits a step model that does more than guess."""
        models = self.context.dataset(name).to_fit
        return any(self.models.entry(it).in_steps for it in models if it != "random")

    def model_fits(self, name: str, model: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold one model's fits of a data set's own people."""
        wait_for("list_participants", name=name)
        return self.jobs.outputs_of(name, DATA, self._fitted(name, model, True))

    def trace_model(self, name: str, model: str) -> JobSpec:
        fitted = entry({each.model: each for each in self.fitted(name)}, model)
        settings = replace(fitted, spec=self.models.spec(name, model))
        return self.models.job_spec("relatum.modelling.estimation.latents", model, settings)

    def traces(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The files that hold each step model's values by trial."""
        wait_for("list_participants", name=name)
        models = (it.model for it in fittable(self.fitted(name), self.context.index(name).lacks))
        files = (f"latents/{it}.json" for it in models if self.models.entry(it).in_steps)
        return self.context.files(name, *files)

    def check_models(self, name: str) -> JobSpec:
        models = [self.models.fitted(name, each) for each in self.context.dataset(name).to_fit]
        return job_spec("relatum.modelling.selection.verdicts", models)

    def doubted(self) -> Iterator[str]:
        """Notices of stored fits that cannot be trusted, and so are made again."""
        for name, dataset in self.context.datasets.items():
            for settings in (self._settings(name, model, True) for model in dataset.to_fit):
                naming = partial(self.models.name, settings, "fitting")
                folder = self.context.folder(name)
                yield from release_1.notices(folder, naming(), settings.model, naming)
