"""The rules that estimate each model's evidence, and collect it."""

from functools import cache
from pathlib import Path

from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, outdated
from relatum.modelling.estimation.batches import WeighBatch
from relatum.modelling.estimation.evidence_records import Weighing
from relatum.modelling.estimation.fit_files import Comparing, Fitted
from relatum.pipeline.datasets.cohorts import CohortJobs
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.models import ModelWiring

TABLES = (
    *("winners", "shares", "share_differences", "share_test", "prior_check"),
    *("held_out", "prediction", "predictive", "population"),
)


class EvidenceWiring:
    """The files and jobs of the evidence. A method named after a rule gives that rule's job."""

    def __init__(self, context: Context, models: ModelWiring) -> None:
        self.context, self.models = context, models
        self._weighed = cache(self._make_weighed)
        self.jobs = CohortJobs(
            context, "weighings", "weighed", lambda name, _: self.weighed(name), self._seconds
        )

    def _settings(self, name: str, model: str) -> Weighing:
        draws = self.context.dataset(name).evidence.draws
        return Weighing(self.models.spec(name, model), self.context.seed, draws)

    def _make_weighed(self, name: str, model: str) -> Fitted:
        recipe = self.models.name_in_batches(self._settings(name, model), "evidence")
        return self.models.fitted(name, model, recipe)

    def weighed(self, name: str) -> list[Fitted]:
        """The models whose evidence is estimated."""
        return [self._weighed(name, model) for model in self.context.dataset(name).to_fit]

    def weigh_model(self, name: str, cohort: str, model: str, key: str, recipe: str) -> JobSpec:
        if recipe != self._weighed(name, model).recipe:
            raise outdated(f"the evidence for {model} named {recipe}")
        settings = self._settings(name, model)
        if batch := self.jobs.batch(name, cohort, model, key):
            return self.models.job_spec(
                "relatum.modelling.estimation.evidence:evidence_batch",
                model,
                WeighBatch(settings, batch),
                True,
            )
        return self.models.job_spec("relatum.modelling.estimation.evidence", model, settings, True)

    def _seconds(self, name: str, model: str, trials: int, items: int) -> float:
        draws = self.context.dataset(name).evidence.draws
        return self.models.entry(model).evidence_seconds(draws, self.models.engine, trials, items)

    def data_weighings(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold the evidence of a data set's own people."""
        wait_for("list_participants", name=name)
        return self.jobs.outputs(name)

    def collect_evidence(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.evidence.people", self.weighed(name))

    def compare_evidence(self, name: str) -> JobSpec:
        return self._on_group("relatum.modelling.evidence.comparison", name)

    def estimate_population(self, name: str) -> JobSpec:
        return self._on_group("relatum.modelling.evidence.population", name)

    def _on_group(self, job: str, name: str) -> JobSpec:
        return job_spec(job, Comparing(self.weighed(name), self.context.seed))

    def tables(self, name: str) -> list[Path]:
        """The tables of a data set's evidence."""
        inner = (f"evidence/{table}.csv" for table in TABLES)
        return self.context.files(name, "evidence.csv", "posteriors.csv", *inner)
