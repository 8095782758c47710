"""The rules that fit models to people, and collect the fits."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from relatum.alignment.estimation.fit_files import Fitted, stored_files
from relatum.alignment.estimation.records import Fitting
from relatum.alignment.wiring.context import JOBS, Context
from relatum.alignment.wiring.models import ModelWiring
from relatum.core.job import Order, order
from relatum.core.wiring import WaitFor, outdated

DATA = "data"  # the cohort of the data set's own people
SIMULATED_BATCH = 10  # simulated people in one job


class FitWiring:
    def __init__(self, context: Context, models: ModelWiring) -> None:
        self.context, self.models = context, models
        self._settings, self._fitted = cache(self._make_settings), cache(self._make_fitted)

    def _make_settings(self, name: str, model: str, is_data: bool) -> Fitting:
        """Simulated cohorts make no use of fresh evaluations."""
        dataset, spec = self.context.dataset(name), self.models.spec(name, model)
        fresh = dataset.fresh_evaluations if is_data else 0
        return Fitting(spec, self.context.seed, dataset.evaluations, fresh)

    def _make_fitted(self, name: str, model: str, is_data: bool) -> Fitted:
        settings = self._settings(name, model, is_data)
        recipe = self.models.lasting_name(settings, "fitting", self.context.folder(name) / "fits")
        return self.models.fitted(model, recipe)

    def fitted(self, name: str, is_data: bool = True) -> list[Fitted]:
        return [self._fitted(name, model, is_data) for model in self.context.dataset(name).compared]

    def list_participants(self, name: str) -> Order:
        timed = any(map(self.models.reads_times, self.context.dataset(name).to_fit))
        return order(f"{JOBS}.list_participants", timed)

    def fit_model(self, name: str, cohort: str, model: str, recipe: str) -> Order:
        """On a cluster, a job works this out again when it starts, perhaps after an edit."""
        if recipe != self._fitted(name, model, cohort == DATA).recipe:
            raise outdated(f"a fit of {model} named {recipe}")
        return self.models.order("fit_model", model, self._settings(name, model, cohort == DATA))

    def minutes(self, name: str, cohort: str, model: str) -> float:
        """Allows for five times the paper's trials and twice its items. A retry doubles it."""
        found, evaluations = self.models.entry(model), self.context.dataset(name).evaluations
        seconds = found.core_seconds(evaluations, self.context.config.engine, 450, 12)
        people = 1 if cohort == DATA else SIMULATED_BATCH
        return (10 if found.custom else 2) + people * seconds / 30

    def files(self, name: str, cohort: str = DATA) -> list[Path]:
        models = self.fitted(name, cohort == DATA)
        return stored_files(self.context.folder(name), "fits", cohort, models)

    def data_fits(self, name: str, wait_for: WaitFor) -> list[Path]:
        wait_for("list_participants", name=name)
        return self.files(name)

    def collect_fits(self, name: str) -> Order:
        return order(f"{JOBS}.collect_fits", self.fitted(name))

    def stored(self) -> list[Path]:
        return [file for each in self.context.listed_cohorts() for file in self.files(*each)]

    def doubted(self) -> Iterator[str]:
        """Fits of release 1 that are not used, until the first new one is there."""
        for name, dataset in self.context.datasets.items():
            for model in filter(self.context.config.custom_models.__contains__, dataset.to_fit):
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

    def core_seconds(self) -> tuple[float, list[str]]:
        """For the data sets of known size, and the names of the others."""
        seconds, unknown = 0.0, []
        for name, dataset in self.context.datasets.items():
            if not dataset.to_fit or (self.context.folder(name) / "fits.csv").exists():
                continue
            if not (people := dataset.known_size()):
                unknown.append(name)
                continue
            design, engine = dataset.design, self.context.config.engine
            size = (dataset.evaluations, engine, design.trials(), design.items)
            seconds += people * sum(
                self.models.entry(m).core_seconds(*size) for m in dataset.to_fit
            )
        return seconds, unknown
