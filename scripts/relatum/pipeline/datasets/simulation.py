"""The rules that simulate people: a cohort, recovery and power."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from relatum.alignment import simulation as paper
from relatum.alignment.experiment.settings import Assembly, Lists
from relatum.choice.config import ChoiceDataset
from relatum.core.digests import digest
from relatum.core.effort import Effort
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.records import to_json
from relatum.core.wiring import WaitFor, outdated
from relatum.migrations import release_1
from relatum.migrations.release_2 import current
from relatum.modelling.estimation.fit_files import Comparing, fittable
from relatum.modelling.person import LACKING, with_outcomes
from relatum.modelling.settings import Drawing, Simulate
from relatum.modelling.simulation.records import (
    TEMPLATES,
    Population,
    Recovering,
    Studies,
    Testing,
)
from relatum.pipeline.datasets.cohorts import CohortJobs
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.evidence import EvidenceWiring
from relatum.pipeline.datasets.fits import FitWiring
from relatum.pipeline.datasets.models import ModelWiring

POWER_BATCH = 50  # replicates in one job
COHORT_TEMPLATES, POWER_TEMPLATES = "template/templates.json", "power/design.json"
GENERAL, PAPER = "relatum.modelling.simulation.people", "relatum.alignment.simulation"


def at_once(checkpoint: str, /, **wildcards: str) -> None:
    """In place of waiting for a checkpoint."""


@cache
def _summary(path: Path, *version: int) -> tuple[str, list[str]]:
    templates = TEMPLATES.read(path)
    return digest(to_json(templates)), templates.lacks


def suited(
    wiring: ModelWiring, name: str, lacks: list[str], models: Iterable[str], named: object
) -> list[str]:
    """The models that can take trials with these `lacks`. One that is named must be able to."""
    found = []
    for model in models:
        causes = [LACKING[it] for it in wiring.reads(model)[1] if it in lacks]
        if causes and named:
            raise InputError(f"Nobody in {name} can follow `{model}`, since {causes[0]}.")
        if named or fittable([wiring.fitted(name, model)], lacks):
            found.append(model)
    if not found:
        raise InputError(
            f"None of the models of {name} can learn from its trials, so there is none to "
            "simulate people from. List one that can under `models`."
        )
    return found


def _batches(replicates: int) -> list[str]:
    firsts = range(0, replicates, POWER_BATCH)
    return [f"{first}-{min(first + POWER_BATCH, replicates)}" for first in firsts]


class SimulationWiring:
    """The files and jobs of simulated people. A method named after a rule gives that rule's job.

    At the top level they take the trial sequences of a data set's own templates, which a checkpoint
    lists. Under the alignment paper they take those of `design`.
    """

    def __init__(
        self, context: Context, models: ModelWiring, fits: FitWiring, evidence: EvidenceWiring
    ) -> None:
        self.context, self.models, self.fits, self.evidence = context, models, fits, evidence

    def _templates(self, name: str, file: str) -> tuple[str, list[str]]:
        """Their digest, and what they lack."""
        status = (path := self.context.folder(name) / file).stat()
        return _summary(path, status.st_ino, status.st_ctime_ns, status.st_size)

    def _suited(self, name: str, file: str, models: Iterable[str], named: object) -> list[str]:
        return suited(self.models, name, self._templates(name, file)[1], models, named)

    def _population(
        self, name: str, model: str, keys: Drawing, size: int, shares: dict[str, float]
    ) -> Population | paper.Cohort | paper.Experiments:
        """The settings of a cohort's members, or with no `shares` those of studies for power."""
        spec, seed = self.models.spec(name, model, searched=False), self.context.seed
        ranges = self.models.entry(model).typical | keys.parameters.get(model, {})
        if self.context.has_preset(name):
            given = spec, ranges, seed, self.context.preset(name).design.resolved(), size
            return paper.Cohort(*given, shares) if shares else paper.Experiments(*given)
        by_level = keys.levels_of(model)
        templates = self._templates(name, COHORT_TEMPLATES if shares else POWER_TEMPLATES)[0]
        view = self.models.shared_view([model])
        return Population(spec, view, ranges, by_level, seed, templates, size, shares)

    def _job(self, name: str, function: str, model: str, settings: object) -> JobSpec:
        module = PAPER if self.context.has_preset(name) else GENERAL
        return self.models.job_spec(f"{module}:{function}", model, settings)

    def _own(self, name: str, *files: str) -> list[Path]:
        return [] if self.context.has_preset(name) else self.context.files(name, *files)

    # A cohort

    def _simulate(self, name: str) -> Simulate:
        if not (simulate := self.context.dataset(name).simulate):
            raise InputError(f"{name} has no `simulate` source.")
        return simulate

    def list_templates(self, name: str) -> JobSpec:
        models = list(self.context.dataset(name).generators)
        listing = self.models.listing(name, models, self._simulate(name).models)
        return job_spec("relatum.modelling.simulation.cohort:list_templates", listing)

    def cohort_templates(self, name: str) -> list[Path]:
        """The inputs of the jobs that simulate a cohort."""
        return self._own(name, COHORT_TEMPLATES)

    def _shares(self, name: str) -> dict[str, float]:
        shares = self.context.dataset(name).generators
        if self.context.has_preset(name):
            return shares
        able = self._suited(name, COHORT_TEMPLATES, shares, self._simulate(name).models)
        return {model: shares[model] for model in able}

    def _cohort(self, name: str, model: str) -> Population | paper.Cohort | paper.Experiments:
        keys = self._simulate(name)
        return self._population(name, model, keys, keys.participants, self._shares(name))

    def cohort_parts(self, name: str, wait_for: WaitFor = at_once) -> list[Path]:
        """The files of a cohort's members, by generating model."""
        if not self.context.has_preset(name):
            wait_for("list_templates", name=name)
        cohorts = {model: self._cohort(name, model) for model in self._shares(name)}
        folder, recipe = self.context.folder(name) / "simulated", self.context.recipes["cohort"]
        return [
            release_1.cohort_file(folder, it.model, to_json(cohorts), recipe)
            or current(folder / f"cohort/{model}/{self.models.name(it, 'cohort')}.json", it.model)
            for model, it in cohorts.items()
        ]

    def cohort_inputs(self, name: str, wait_for: WaitFor) -> list[Path]:
        """All that a cohort's trial table is made from."""
        own = self._own(name, "template/trials.csv", "template/about.json", COHORT_TEMPLATES)
        return self.cohort_parts(name, wait_for) + own

    def simulate_people(self, name: str, model: str, recipe: str) -> JobSpec:
        if recipe != self.models.name(cohort := self._cohort(name, model), "cohort"):
            raise outdated(f"a cohort of {model} named {recipe}")
        return self._job(name, "simulate_people", model, cohort)

    def cohort_effort(self, name: str, model: str) -> Effort:
        """The work of simulating one model's members."""
        shares = self.context.dataset(name).generators
        share = shares.get(model, 0) / sum(shares.values())
        return self.models.simulating(name, model, share * self._simulate(name).participants)

    def cohort_forecast(self, name: str) -> list[Effort]:
        """The same for all its models, before its templates are listed."""
        return [self.cohort_effort(name, it) for it in self.context.dataset(name).generators]

    def assemble_cohort(self, name: str) -> JobSpec:
        if not self.context.has_preset(name):
            return job_spec("relatum.modelling.simulation.cohort")
        dataset = self.context.preset(name)
        settings = Assembly(dataset.design.resolved(), self.context.seed, dataset.reading())
        return job_spec("relatum.alignment.simulated_tables:assemble_cohort", settings)

    def make_stimuli(self, name: str) -> JobSpec:
        dataset = self.context.preset(name)
        design, count = dataset.design, (dataset.collect or self._simulate(name)).participants
        settings = Lists(design.resolved(), self.context.seed, count)
        return job_spec("relatum.alignment.experiment.materials", settings)

    # Recovery

    def _recovering(self, name: str, model: str) -> Recovering:
        dataset, index = self.context.dataset(name), self.context.index(name)
        models = (each.model for each in fittable(self.fits.fitted(name, False), index.lacks))
        recovery, view = dataset.recovery, self.models.shared_view(models)
        return Recovering(
            model=self.models.spec(name, model),
            ranges=recovery.parameters.get(model, {}),
            seed=self.context.seed,
            count=recovery.participants,
            templates=digest(index.in_view(with_outcomes(view, index.lacks))),
        )

    def recovery_people(self, name: str, model: str, wait_for: WaitFor) -> list[Path]:
        """The file of one model's people for recovery."""
        wait_for("list_participants", name=name)
        settings, folder = self._recovering(name, model), self.context.folder(name) / "simulated"
        path = folder / "recovery" / model / f"{self.models.name(settings, 'recovery')}.json"
        return [current(path, settings.model)]

    def simulate_recovery(self, name: str, model: str, recipe: str) -> JobSpec:
        if recipe != self.models.name(settings := self._recovering(name, model), "recovery"):
            raise outdated(f"a cohort of {model} named {recipe}")
        return self.models.job_spec(f"{GENERAL}:simulate_recovery", model, settings)

    def recovery_effort(self, name: str, model: str) -> Effort:
        """The work of simulating them."""
        return self.models.simulating(name, model, self.context.dataset(name).recovery.participants)

    def recovery_forecast(self, jobs: CohortJobs, name: str) -> list[Effort]:
        """The work of fitting them all, or of their evidence."""
        cohorts = (f"from-{each.model}" for each in jobs.likely(name))
        people = self.context.dataset(name).recovery.participants
        return [each for cohort in cohorts for each in jobs.forecast(name, cohort, people)]

    def list_simulated(self, name: str) -> JobSpec:
        views = self.models.listing(name, self.context.dataset(name).compared, None).views
        return job_spec(f"{GENERAL}:list_simulated", views)

    def _recovery_cohorts(self, name: str, wait_for: WaitFor) -> Iterator[str]:
        wait_for("list_participants", name=name)
        for each in fittable(self.fits.fitted(name, False), self.context.index(name).lacks):
            wait_for("list_simulated", name=name, model=each.model)
            yield f"from-{each.model}"

    def recovery_fits(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold their fits."""
        cohorts = self._recovery_cohorts(name, wait_for)
        return [file for cohort in cohorts for file in self.fits.jobs.outputs(name, cohort)]

    def recovery_weighings(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The outputs that hold their evidence."""
        cohorts = self._recovery_cohorts(name, wait_for)
        return [file for cohort in cohorts for file in self.evidence.jobs.outputs(name, cohort)]

    def assess_recovery(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.simulation.recovery", self.fits.fitted(name, False))

    def assess_evidence_recovery(self, name: str) -> JobSpec:
        settings = Comparing(self.evidence.weighed(name), self.context.seed)
        return job_spec("relatum.modelling.simulation.evidence_recovery", settings)

    # Power

    def describe_design(self, name: str) -> JobSpec:
        if (dataset := self.context.dataset(name)).fits:
            raise InputError(f"Power needs trials to take, and {name} has only fits.")
        listing = self.models.listing(name, dataset.power_models, dataset.power.models)
        return job_spec("relatum.modelling.simulation.power:describe_design", listing)

    def design_inputs(self, name: str) -> list[Path]:
        """A task from a table has its design before anyone has taken it, and keeps it after."""
        if isinstance(dataset := self.context.dataset(name), ChoiceDataset) and dataset.collect:
            return self.context.files(name, "template/trials.csv", "template/about.json")
        tables = ("trials.csv", "participants.csv", "cell_scores.csv", "about.json")
        return self.context.files(name, *tables)

    def power_templates(self, name: str) -> list[Path]:
        """The inputs of the jobs that simulate studies."""
        return self._own(name, POWER_TEMPLATES)

    def _studies(self, name: str, model: str) -> tuple[Any, str]:
        keys, folder = self.context.dataset(name).power, self.context.folder(name) / "power/batches"
        settings = self._population(name, model, keys, max(keys.sample_sizes), {})
        return settings, self.models.lasting_name(settings, "power", folder)

    def power_batches(self, name: str, wait_for: WaitFor = at_once) -> list[Path]:
        """The files of every model's simulated studies."""
        dataset, files = self.context.dataset(name), []
        power, models = dataset.power, dataset.power_models
        if not self.context.has_preset(name):
            wait_for("describe_design", name=name)
            models = self._suited(name, POWER_TEMPLATES, models, power.models)
        for model in models:
            settings, recipe = self._studies(name, model)
            for batch in _batches(power.replicates):
                path = self.context.folder(name) / f"power/batches/{model}/{recipe}_{batch}.json"
                files.append(current(path, settings.model))
        return files

    def simulate_power(self, name: str, model: str, recipe: str, batch: str) -> JobSpec:
        settings, expected = self._studies(name, model)
        if recipe != expected:
            raise outdated(f"a batch of {model} named {recipe}")
        kind = paper.Replicates if self.context.has_preset(name) else Studies
        return self._job(name, "simulate_power", model, kind(settings, *map(int, batch.split("-"))))

    def power_effort(self, name: str, model: str, batch: str) -> Effort:
        """The work of simulating a batch of studies."""
        first, stop = map(int, batch.split("-"))
        size = max(self.context.dataset(name).power.sample_sizes)
        return self.models.simulating(name, model, (stop - first) * size)

    def power_forecast(self, name: str) -> list[Effort]:
        """The same for all batches, before the design is described."""
        dataset = self.context.dataset(name)
        batches = _batches(dataset.power.replicates)
        return [
            self.power_effort(name, it, each) for it in dataset.power_models for each in batches
        ]

    def estimate_power(self, name: str) -> JobSpec:
        dataset = self.context.dataset(name)
        power, varied = dataset.power, {}
        for model in dataset.power_models:
            factors = power.by_level.items()
            varied[model] = [it for it, own in factors if any(model in own[level] for level in own)]
        settings = Testing(power.sample_sizes, power.level, dataset.sum_of_squares, varied)
        if self.context.has_preset(name):
            return job_spec("relatum.alignment.simulated_tables:estimate_power", settings)
        return job_spec("relatum.modelling.simulation.power", settings)

    def stored(self) -> dict[str, list[Path]]:
        """The cohorts and the batches of power, as far as their templates are listed."""
        cohorts, batches = [], []
        for name, dataset in self.context.datasets.items():
            with suppress(FileNotFoundError, InputError):
                cohorts += self.cohort_parts(name) if dataset.simulate else []
            with suppress(FileNotFoundError, InputError):
                batches += self.power_batches(name)
        return {"parts of simulated cohorts": cohorts, "batches of power": batches}
