"""The rules that fit models to people, and collect the fits."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, outdated
from relatum.modelling.estimation.batches import FitBatch
from relatum.modelling.estimation.fit_files import Fitted
from relatum.modelling.estimation.records import Fitting
from relatum.pipeline.datasets.cohorts import CohortJobs
from relatum.pipeline.datasets.context import DATA, Context
from relatum.pipeline.datasets.models import ModelWiring


class FitWiring:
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
        return self.context.where_suited(name, self.models.fitted(model, recipe))

    def fitted(self, name: str, is_data: bool = True) -> list[Fitted]:
        return [self._fitted(name, model, is_data) for model in self.context.dataset(name).compared]

    def list_participants(self, name: str) -> JobSpec:
        timed = any(map(self.models.reads_times, self.context.dataset(name).to_fit))
        return job_spec("relatum.modelling.people", timed)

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
        wait_for("list_participants", name=name)
        return self.jobs.outputs(name)

    def collect_fits(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.estimation.fit_table", self.fitted(name))

    def doubted(self) -> Iterator[str]:
        """Fits of release 1 that are not used, until the first new one is there."""
        for name, dataset in self.context.datasets.items():
            for model in filter(self.context.custom_models.__contains__, dataset.to_fit):
                settings = self._settings(name, model, True)
                now, before = (
                    list(self.context.folder(name).glob(f"fits/{DATA}/{model}/*-{recipe}.json"))
                    for each in (settings, self.models.as_in_release_1(settings))
                    for recipe in [self.models.name(each, "fitting")]
                )
                if before and not now and (doubt := self.models.doubt(settings.model)):
                    yield (
                        f"{len(before):,} stored fits of `{model}` in {name} will be made again, "
                        f"since the release that made them did not watch {doubt}."
                    )
