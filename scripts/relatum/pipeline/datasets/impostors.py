"""The rules of the impostor test."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from relatum.alignment.experiment.settings import Reported
from relatum.core.digests import digest
from relatum.core.effort import Effort
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.records import to_json
from relatum.core.wiring import WaitFor, outdated
from relatum.migrations.release_2 import current
from relatum.modelling.estimation.fit_files import fittable
from relatum.modelling.impostors.records import CONDITIONS, Describing, ImpostorSettings
from relatum.modelling.impostors.settings import Testing
from relatum.modelling.person import INDEX
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.evidence import EvidenceWiring
from relatum.pipeline.datasets.fits import FitWiring
from relatum.pipeline.datasets.models import ModelWiring
from relatum.pipeline.datasets.published import PAPER_ACCURACY, is_replication

MATCHING_RUNS = 8192  # of a rival, in two conditions


class ImpostorWiring:
    """The files and jobs of the impostors. A method named after a rule gives that rule's job."""

    def __init__(
        self, context: Context, models: ModelWiring, fits: FitWiring, evidence: EvidenceWiring
    ) -> None:
        self.context, self.models, self.fits, self.evidence = context, models, fits, evidence

    def _folder(self, name: str) -> Path:
        return self.context.folder(name) / "impostors"

    def cohort_tables(self, name: str) -> list[Path]:
        """The tables that describe the real people."""
        own = () if self.context.dataset(name).fits else ("trials.csv",)
        return self.context.files(name, "about.json", "participants.csv", *own)

    def describe_cohort(self, name: str) -> JobSpec:
        dataset, seed = self.context.dataset(name), self.context.seed
        if not dataset.fits:
            listing = self.models.listing(name, [*dataset.compared, *dataset.rivals], None)
            settings = Describing(seed, dataset.impostors.participants, listing)
            return job_spec("relatum.modelling.impostors.conditions", settings)
        if not self.context.has_preset(name):
            raise InputError(f"Impostors need trials to take, and {name} has only fits.")
        keys = (dataset := self.context.preset(name)).impostors
        if not (accuracy := keys.accuracy or (PAPER_ACCURACY if is_replication(dataset) else {})):
            raise InputError(
                f"The fits of {name} do not say how accurate people were. For impostors, add "
                "`impostors: {accuracy: {aligned: [...], misaligned: [...]}}`, by block."
            )
        reported = Reported(dataset.design.resolved(), seed, keys.participants, accuracy)
        return job_spec("relatum.alignment.simulated_tables:describe_cohort", reported)

    def _settings(self, name: str, model: str) -> tuple[ImpostorSettings, str]:
        conditions = digest(to_json(CONDITIONS.read(self._folder(name) / "conditions.json")))
        ranges = self.context.dataset(name).impostors.parameters.get(model, {})
        settings = ImpostorSettings(
            self.models.spec(name, model), ranges, self.context.seed, conditions
        )
        return settings, self.models.name_in_batches(settings, "impostors")

    def people(self, name: str, model: str, wait_for: WaitFor) -> list[Path]:
        """The file of one rival's people."""
        wait_for("describe_cohort", name=name)
        settings, recipe = self._settings(name, model)
        path = self.context.folder(name) / "simulated" / "impostors" / model / f"{recipe}.json"
        return [current(path, settings.model)]

    def simulate_impostors(self, name: str, model: str, recipe: str) -> JobSpec:
        settings, expected = self._settings(name, model)
        if recipe != expected:
            raise outdated(f"a cohort of {model} named {recipe}")
        return self.models.job_spec("relatum.modelling.impostors.matching", model, settings)

    def _count(self, name: str) -> int:
        """Of one rival's impostors, for two conditions if the cohort is yet to be described."""
        with suppress(FileNotFoundError, InputError):
            conditions = CONDITIONS.read(self._folder(name) / "conditions.json")
            return sum(len(each.templates) for each in conditions)
        dataset = self.context.dataset(name)
        return 2 * (dataset.impostors.participants or min(40, dataset.known_size() // 2 or 40))

    def effort(self, name: str, model: str) -> Effort:
        """The work of simulating one rival's people."""
        found, size = self.models.entry(model), self.context.size(name)
        effort = self.models.simulating(name, model, self._count(name))
        matching = found.evidence_seconds(MATCHING_RUNS, self.models.engine, *size)
        return replace(effort, seconds=effort.seconds + matching)

    def forecast(self, name: str) -> list[Effort]:
        """The work of fitting them all."""
        dataset, people = self.context.dataset(name), self._count(name)
        kinds = [self.fits.jobs, *([self.evidence.jobs] if "evidence" in dataset.extras else [])]
        cohorts = [f"as-{rival}" for rival in dataset.rivals]
        return [
            it for jobs in kinds for each in cohorts for it in jobs.forecast(name, each, people)
        ]

    def _testing(self, name: str) -> Testing:
        dataset = self.context.dataset(name)
        rivals = [
            replace(self.models.fitted(name, each), needs=self.models.reads(each)[1], rewarded=None)
            for each in dataset.rivals
        ]
        weighed = self.evidence.weighed(name) if "evidence" in dataset.extras else []
        return Testing(rivals, self.fits.fitted(name, False), weighed)

    def results(self, name: str, wait_for: WaitFor) -> list[Path]:
        """The fits and the evidence of every rival's people."""
        wait_for("describe_cohort", name=name)
        testing, files = self._testing(name), []
        rivals = fittable(testing.rivals, INDEX.read(self._folder(name) / "index.json").lacks)
        for rival in (each.model for each in rivals):
            wait_for("list_impostors", name=name, model=rival)
            files += self.fits.jobs.outputs(name, f"as-{rival}")
            files += self.evidence.jobs.outputs(name, f"as-{rival}") if testing.weighed else []
        return files + (self.context.files(name, "evidence/shares.csv") if testing.weighed else [])

    def assess_impostors(self, name: str) -> JobSpec:
        return job_spec("relatum.modelling.impostors.findings", self._testing(name))
