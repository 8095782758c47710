"""The rules that estimate each model's evidence, and collect it."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from relatum.core.effort import Effort
from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, env, outdated
from relatum.modelling.checks.replicates import LEARNERS, are_needed
from relatum.modelling.estimation.batches import WeighBatch
from relatum.modelling.estimation.evidence_records import Weighing
from relatum.modelling.estimation.fit_files import Fitted, fittable
from relatum.modelling.evidence import formulas, samples
from relatum.modelling.evidence.sampling import Sampling
from relatum.pipeline.datasets.cohorts import CohortJobs
from relatum.pipeline.datasets.context import DATA, Context
from relatum.pipeline.datasets.models import ModelWiring

SAMPLING = "relatum.modelling.evidence.sampling"
# A hierarchical fit's runs of a model, against those of its evidence. The most is 4 times as many.
USUAL_FURTHER, NETWORKS_FURTHER = 0.3, 2  # a network's likelihood is noisy
SAMPLER_SECONDS = 0.004  # for each person and parameter
MORE_DRAWS = "any more draws than usual that the hierarchical sampler needs"
TABLES = (
    *("winners", "shares", "share_differences", "share_test", "prior_check"),
    *("held_out", "prediction", "predictive", "predictive_curves", "population", "pooled"),
)


class EvidenceWiring:
    """The files and jobs of the evidence. A method named after a rule gives that rule's job."""

    def __init__(self, context: Context, models: ModelWiring) -> None:
        self.context, self.models = context, models
        self._weighed = cache(self._make_weighed)
        self.jobs = CohortJobs(
            context,
            "weighings",
            "with evidence estimated",
            lambda name, _: self.weighed(name),
            self._seconds,
            models.engine,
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
            )
        return self.models.job_spec("relatum.modelling.estimation.evidence", model, settings)

    def _seconds(self, name: str, model: str, trials: int, items: int) -> float:
        draws = self.context.dataset(name).evidence.draws
        return self.models.entry(model).evidence_seconds(draws, self.models.engine, trials, items)

    def data_weighings(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold the evidence of a data set's own people."""
        wait_for("list_participants", name=name)
        return self.jobs.outputs(name)

    def collect_evidence(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.evidence.people", self.weighed(name))

    def plan_hierarchy(self, name: str) -> JobSpec:
        dataset = self.context.dataset(name)
        columns = formulas.columns_named(dataset.effects, dataset.columns_of)
        return job_spec("relatum.modelling.evidence.design", columns)

    def _sampling(self, name: str, models: list[Fitted], runs: list[str]) -> Sampling:
        effects = self.context.dataset(name).effects
        own = {it.model: effects[it.model] for it in models if it.model in effects}
        return Sampling(
            models, own, self.context.seed, {it: self.models.spec(name, it) for it in runs}
        )

    def model_weighings(self, name: str, model: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold one model's evidence."""
        wait_for("list_participants", name=name)
        return self.jobs.outputs_of(name, DATA, self._weighed(name, model))

    def sample_alone(self, name: str, model: str) -> JobSpec:
        settings = self._sampling(name, [self._weighed(name, model)], [model])
        return self.models.job_spec(f"{SAMPLING}:sample_alone", model, settings)

    def samples_alone(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The samples of each model that suits the data."""
        wait_for("list_participants", name=name)
        models = fittable(self.weighed(name), self.context.index(name).lacks)
        return self.context.files(name, *(f"samples/{samples.alone(it.model)}" for it in models))

    def sample_together(self, name: str) -> JobSpec:
        """One job has one environment. A model that needs another brings the draws that it has."""
        models = self.weighed(name)
        here = [it.model for it in models if self.models.env(it.model) == env("compiled")]
        code = (self.models.job_spec(SAMPLING, it, None).by_name for it in here)
        modules = tuple(sorted({it for each in code for it in each}))
        return job_spec(f"{SAMPLING}:sample_together", self._sampling(name, models, here), modules)

    def _sampler_seconds(self, name: str, model: str) -> tuple[float, float]:
        """Of the sampler itself, and of the further runs of the model that it usually asks for."""
        people, size = self.context.people(name), self.context.size(name)
        found = self.models.entry(model)
        further = NETWORKS_FURTHER if found.network else USUAL_FURTHER
        own = SAMPLER_SECONDS * (30 + people) * found.n_parameters
        return own, further * people * self._seconds(name, model, *size)

    def sampling_effort(self, name: str, model: str) -> Effort:
        """The work of a model's hierarchical fit."""
        own, runs = self._sampler_seconds(name, model)
        found = self.models.running(name, model, runs)
        return replace(found, seconds=found.seconds + own, unknown=found.unknown or MORE_DRAWS)

    def together_effort(self, name: str) -> Effort:
        """A mixture mixes slowly, but has the runs that each model made alone."""
        parts = [self._sampler_seconds(name, it.model) for it in self.jobs.likely(name)]
        return Effort(0.5 + (sum(3 * own + runs / 3 for own, runs in parts) if parts[1:] else 0))

    def replicating_effort(self, name: str, model: str) -> Effort:
        """The work of simulating learners from everyone's posterior."""
        entry, size = self.models.entry(model), self.context.size(name)
        each = entry.evidence_seconds(3 * LEARNERS, self.models.engine, *size)
        return self.models.running(name, model, self.context.people(name) * each)

    def minutes_alone(self, name: str, model: str) -> float:
        """The time that a cluster is asked for: at worst, a few times that of the evidence."""
        each = self._seconds(name, model, *self.context.size(name))
        return 10 + 4 * (each + 0.2) * self.context.people(name) / 60

    def minutes_together(self, name: str) -> float:
        return sum(self.minutes_alone(name, it) for it in self.context.dataset(name).to_fit)

    def replicate_choices(self, name: str, model: str) -> JobSpec:
        settings = self._sampling(name, [self._weighed(name, model)], [model])
        return self.models.job_spec("relatum.modelling.checks.replicates", model, settings)

    def replicates(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The choices of each model's learners, if there is more to check than blocks."""
        wait_for("list_participants", name=name)
        dataset, lacks = self.context.dataset(name), self.context.index(name).lacks
        is_needed = are_needed(dataset.curves, dataset.within, lacks)
        models = fittable(self.weighed(name), lacks) if is_needed else []
        return self.context.files(name, *(f"replicates/{it.model}.npz" for it in models))

    def compare_evidence(self, name: str) -> JobSpec:
        return self._on_group("relatum.modelling.evidence.comparison", name)

    def estimate_population(self, name: str) -> JobSpec:
        return self._on_group("relatum.modelling.evidence.hierarchy", name)

    def _on_group(self, job: str, name: str) -> JobSpec:
        return job_spec(job, self._sampling(name, self.weighed(name), []))

    def tables(self, name: str) -> list[Path]:
        """The tables of a data set's evidence."""
        asked = ["effects"] if self.context.dataset(name).effects else []
        inner = (f"evidence/{table}.csv" for table in (*TABLES, *asked))
        return self.context.files(name, "evidence.csv", "posteriors.csv", *inner)
