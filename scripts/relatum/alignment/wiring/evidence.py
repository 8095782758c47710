"""The rules that weigh each model's evidence, and collect it."""

from functools import cache
from pathlib import Path

from relatum.alignment.estimation.evidence_records import Weighing
from relatum.alignment.estimation.fit_files import Comparing, Fitted, stored_files
from relatum.alignment.wiring.context import JOBS, Context
from relatum.alignment.wiring.fits import DATA, SIMULATED_BATCH
from relatum.alignment.wiring.models import ModelWiring
from relatum.core.job import Order, order
from relatum.core.wiring import WaitFor, outdated

TABLES = (
    *("winners", "shares", "share_differences", "share_test", "prior_check"),
    *("held_out", "prediction", "predictive", "population"),
)


class EvidenceWiring:
    def __init__(self, context: Context, models: ModelWiring) -> None:
        self.context, self.models = context, models
        self._weighed = cache(self._make_weighed)

    def _settings(self, name: str, model: str) -> Weighing:
        draws = self.context.dataset(name).evidence.draws
        return Weighing(self.models.spec(name, model), self.context.seed, draws)

    def _make_weighed(self, name: str, model: str) -> Fitted:
        recipe = self.models.name_in_batches(self._settings(name, model), "evidence")
        return self.models.fitted(model, recipe)

    def weighed(self, name: str) -> list[Fitted]:
        return [self._weighed(name, model) for model in self.context.dataset(name).to_fit]

    def inputs(self, name: str, cohort: str, inputs: str) -> list[Path]:
        """The file of some people, and perhaps that of their new trials."""
        files = (f"people/{cohort}/{each}.json" for each in inputs.split("_"))
        return self.context.files(name, *files)

    def weigh_model(self, name: str, model: str, recipe: str) -> Order:
        if recipe != self._weighed(name, model).recipe:
            raise outdated(f"the evidence for {model} named {recipe}")
        return self.models.order("weigh_evidence", model, self._settings(name, model), True)

    def _seconds(self, name: str, model: str, trials: int, items: int) -> float:
        draws, engine = self.context.dataset(name).evidence.draws, self.context.config.engine
        return self.models.entry(model).weighing_seconds(draws, engine, trials, items)

    def minutes(self, name: str, cohort: str, model: str) -> float:
        """Allows for five times the paper's trials and twice its items. A retry doubles it."""
        people = 1 if cohort == DATA else SIMULATED_BATCH
        return 3 + people * self._seconds(name, model, 450, 12) / 30

    def files(self, name: str, cohort: str = DATA) -> list[Path]:
        return stored_files(self.context.folder(name), "weighings", cohort, self.weighed(name))

    def data_weighings(self, name: str, wait_for: WaitFor) -> list[Path]:
        wait_for("list_participants", name=name)
        return self.files(name)

    def collect_evidence(self, name: str) -> Order:
        return order(f"{JOBS}.collect_evidence", self.weighed(name))

    def compare_evidence(self, name: str) -> Order:
        return self._on_group("compare_evidence", name)

    def estimate_population(self, name: str) -> Order:
        return self._on_group("estimate_population", name)

    def _on_group(self, job: str, name: str) -> Order:
        return order(f"{JOBS}.{job}", Comparing(self.weighed(name), self.context.seed))

    def tables(self, name: str) -> list[Path]:
        inner = (f"evidence/{table}.csv" for table in TABLES)
        return self.context.files(name, "evidence.csv", "posteriors.csv", *inner)

    def stored(self) -> list[Path]:
        return [file for each in self.context.listed_cohorts() for file in self.files(*each)]

    def core_seconds(self) -> float:
        """For the default target, and the data sets of known size."""
        return sum(
            people * self._seconds(name, model, dataset.design.trials(), dataset.design.items)
            for name, dataset in self.context.datasets.items()
            if "evidence" in dataset.extras and (people := dataset.known_size())
            if not (self.context.folder(name) / "evidence.csv").exists()
            for model in dataset.to_fit
        )
