"""The rules that simulate people: a cohort, recovery and power."""

from collections.abc import Iterator
from pathlib import Path

from relatum.alignment.experiment.settings import Lists
from relatum.core.digests import digest
from relatum.core.effort import Effort
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, outdated
from relatum.modelling.estimation.earlier import current, shortcoming
from relatum.modelling.estimation.fit_files import Comparing, fittable
from relatum.modelling.models.spec import Ranges
from relatum.modelling.settings import Simulate
from relatum.modelling.simulation.records import Cohort, Experiments, Recovering, Replicates
from relatum.modelling.simulation.settings import Assembly
from relatum.pipeline.datasets import release_1
from relatum.pipeline.datasets.cohorts import SIMULATED_BATCH, CohortJobs
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.evidence import EvidenceWiring
from relatum.pipeline.datasets.fits import FitWiring
from relatum.pipeline.datasets.models import ModelWiring

POWER_BATCH = 50  # replicates in one job


class SimulationWiring:
    def __init__(
        self, context: Context, models: ModelWiring, fits: FitWiring, evidence: EvidenceWiring
    ) -> None:
        self.context, self.models, self.fits, self.evidence = context, models, fits, evidence

    def _ranges(self, model: str, given: dict[str, Ranges]) -> Ranges:
        return self.models.entry(model).typical | given.get(model, {})

    # A cohort

    def _simulate(self, name: str) -> Simulate:
        if not (simulate := self.context.preset(name).simulate):
            raise InputError(f"{name} has no `simulate` source.")
        return simulate

    def _cohort(self, name: str, model: str) -> Cohort:
        simulate = self._simulate(name)
        return Cohort(
            model=self.models.spec(name, model, searched=False),
            ranges=self._ranges(model, simulate.parameters),
            seed=self.context.seed,
            design=self.context.preset(name).design.resolved(),
            participants=simulate.participants,
            shares=simulate.models,
        )

    def _members(self, name: str, model: str) -> Path:
        cohort, folder = self._cohort(name, model), self.context.folder(name) / "simulated"
        unnamed = folder / f"{model}.json"
        if unnamed.exists() and not (
            self.models.doubt(cohort.model) or shortcoming(unnamed, cohort.model)
        ):
            ranges = {each: self._cohort(name, each).ranges for each in cohort.shares}
            then, recipe = self.models.as_in_release_1(cohort), self.context.recipes["cohort"]
            if release_1.made_cohort(unnamed, then, ranges, recipe):
                return unnamed
        path = folder / "cohort" / model / f"{self.models.name(cohort, 'cohort')}.json"
        return current(path, cohort.model)

    def cohort_parts(self, name: str) -> list[Path]:
        return [self._members(name, model) for model in self._simulate(name).models]

    def simulate_people(self, name: str, model: str, recipe: str) -> JobSpec:
        if recipe != self.models.name(cohort := self._cohort(name, model), "cohort"):
            raise outdated(f"a cohort of {model} named {recipe}")
        return self.models.job_spec(
            "relatum.modelling.simulation.people:simulate_people", model, cohort
        )

    def cohort_effort(self, name: str, model: str) -> Effort:
        simulate = self._simulate(name)
        share = simulate.models.get(model, 0) / sum(simulate.models.values())
        return self.models.simulating(name, model, share * simulate.participants)

    def assemble_cohort(self, name: str) -> JobSpec:
        dataset = self.context.preset(name)
        settings = Assembly(dataset.design.resolved(), self.context.seed, dataset.reading())
        return job_spec("relatum.modelling.simulation.cohort", settings)

    def make_stimuli(self, name: str) -> JobSpec:
        dataset = self.context.preset(name)
        design, count = dataset.design, (dataset.collect or self._simulate(name)).participants
        return job_spec(
            "relatum.alignment.experiment.materials",
            Lists(design.resolved(), self.context.seed, count),
        )

    # Recovery

    def _recovering(self, name: str, model: str) -> Recovering:
        recovery = self.context.dataset(name).recovery
        return Recovering(
            model=self.models.spec(name, model),
            ranges=recovery.parameters.get(model, {}),
            seed=self.context.seed,
            count=recovery.participants,
            templates=digest(self.context.index(name).people),
        )

    def recovery_people(self, name: str, model: str, wait_for: WaitFor) -> list[Path]:
        wait_for("list_participants", name=name)
        settings, folder = self._recovering(name, model), self.context.folder(name) / "simulated"
        path = folder / "recovery" / model / f"{self.models.name(settings, 'recovery')}.json"
        return [current(path, settings.model)]

    def simulate_recovery(self, name: str, model: str, recipe: str) -> JobSpec:
        if recipe != self.models.name(settings := self._recovering(name, model), "recovery"):
            raise outdated(f"a cohort of {model} named {recipe}")
        return self.models.job_spec(
            "relatum.modelling.simulation.people:simulate_recovery", model, settings
        )

    def recovery_effort(self, name: str, model: str) -> Effort:
        return self.models.simulating(name, model, self.context.dataset(name).recovery.participants)

    def recovery_forecast(self, jobs: CohortJobs, name: str) -> list[Effort]:
        dataset = self.context.dataset(name)
        cohorts, people = (f"from-{it}" for it in dataset.compared), dataset.recovery.participants
        return [each for cohort in cohorts for each in jobs.forecast(name, cohort, people)]

    def list_simulated(self) -> JobSpec:
        return job_spec("relatum.modelling.simulation.people:list_simulated", SIMULATED_BATCH)

    def _recovery_cohorts(self, name: str, wait_for: WaitFor) -> Iterator[str]:
        wait_for("list_participants", name=name)
        for each in fittable(self.fits.fitted(name, False), self.context.index(name)):
            wait_for("list_simulated", name=name, model=each.model)
            yield f"from-{each.model}"

    def recovery_fits(self, name: str, wait_for: WaitFor) -> list[Path]:
        cohorts = self._recovery_cohorts(name, wait_for)
        return [file for cohort in cohorts for file in self.fits.jobs.outputs(name, cohort)]

    def recovery_weighings(self, name: str, wait_for: WaitFor) -> list[Path]:
        cohorts = self._recovery_cohorts(name, wait_for)
        return [file for cohort in cohorts for file in self.evidence.jobs.outputs(name, cohort)]

    def assess_recovery(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.simulation.recovery", self.fits.fitted(name, False))

    def assess_evidence_recovery(self, name: str) -> JobSpec:
        settings = Comparing(self.evidence.weighed(name), self.context.seed)
        return job_spec("relatum.modelling.simulation.evidence_recovery", settings)

    # Power

    def _experiments(self, name: str, model: str) -> tuple[Experiments, str]:
        dataset = self.context.preset(name)
        settings = Experiments(
            model=self.models.spec(name, model, searched=False),
            ranges=self._ranges(model, dataset.power.parameters),
            seed=self.context.seed,
            design=dataset.design.resolved(),
            size=max(dataset.power.sample_sizes),
        )
        folder = self.context.folder(name) / "power" / "batches"
        return settings, self.models.lasting_name(settings, "power", folder)

    def power_batches(self, name: str) -> list[Path]:
        power, files = self.context.dataset(name).power, []
        for model in power.models:
            settings, recipe = self._experiments(name, model)
            for first in range(0, power.replicates, POWER_BATCH):
                batch = f"{first}-{min(first + POWER_BATCH, power.replicates)}"
                path = self.context.folder(name) / f"power/batches/{model}/{recipe}_{batch}.json"
                files.append(current(path, settings.model))
        return files

    def simulate_power(self, name: str, model: str, recipe: str, batch: str) -> JobSpec:
        settings, expected = self._experiments(name, model)
        if recipe != expected:
            raise outdated(f"a batch of {model} named {recipe}")
        first, stop = map(int, batch.split("-"))
        return self.models.job_spec(
            "relatum.modelling.simulation.people:simulate_power",
            model,
            Replicates(settings, first, stop),
        )

    def power_effort(self, name: str, model: str, batch: str) -> Effort:
        first, stop = map(int, batch.split("-"))
        size = max(self.context.dataset(name).power.sample_sizes)
        return self.models.simulating(name, model, (stop - first) * size)

    def estimate_power(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.simulation.power", self.context.dataset(name).power)

    def stored(self) -> dict[str, list[Path]]:
        cohorts, every = (
            self.context.with_source("simulate"),
            self.context.config.alignment.selected(),
        )
        return {
            "parts of simulated cohorts": [f for name in cohorts for f in self.cohort_parts(name)],
            "batches of power": [file for name in every for file in self.power_batches(name)],
        }
