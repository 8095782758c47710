"""What the rules of every data set share, whether it stands at the top level or under a paper."""

from collections.abc import Callable, Mapping
from pathlib import Path

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.core.digests import digest
from relatum.core.effort import Effort, Estimates, Forecasts
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.recipes import Recipes
from relatum.core.records import to_json
from relatum.core.stored import opens
from relatum.modelling.settings import VERDICTS
from relatum.pipeline.config import Config
from relatum.pipeline.datasets import preflight
from relatum.pipeline.datasets.collection import CollectionWiring
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.evidence import EvidenceWiring
from relatum.pipeline.datasets.fits import FitWiring
from relatum.pipeline.datasets.impostors import ImpostorWiring
from relatum.pipeline.datasets.models import ModelWiring
from relatum.pipeline.datasets.simulation import (
    COHORT_TEMPLATES,
    POWER_TEMPLATES,
    SimulationWiring,
    at_once,
)
from relatum.pipeline.datasets.sources import SourceWiring

CHECKED = (
    "about",
    "participants",
    "scores",
    "fits",
    "predictions",
    "best_models",
    "selection",
    "edges",
)
ENGINES = ("compiled", "torch")
RECIPES = {
    "fitting": ("relatum.modelling.estimation.fitting",),
    "cohort": ("relatum.alignment.simulation",),  # which imports the general simulation
    "recovery": ("relatum.modelling.simulation.people",),
    "power": ("relatum.alignment.simulation",),
    "evidence": ("relatum.modelling.estimation.evidence",),
    "impostors": ("relatum.modelling.impostors.matching",),
    **dict(WITH_NETWORKS["regression"].batch_recipe(engine) for engine in ENGINES),
    **dict(model.recipe(engine) for model in WITH_NETWORKS.values() for engine in ENGINES),
}


class DatasetRules:
    """Gives each rule of a data set its files and settings. `ids` sets those of some recipes."""

    def __init__(self, whole: Config, ids: Mapping[str, str] | None = None) -> None:
        self.context = context = Context(whole, whole.seed, Recipes("modelling", RECIPES, ids))
        self.folder, config = context.folder, whole.alignment
        digests, self.models = preflight.check(whole), ModelWiring(context, config.engine)
        self.sources = SourceWiring(context, self.models, digests)
        self.fits = FitWiring(context, self.models)
        in_bulk = ModelWiring(context, "torch") if config.device == "cuda" else self.models
        self.evidence = EvidenceWiring(context, in_bulk)
        self.simulation = SimulationWiring(context, self.models, self.fits, self.evidence)
        self.impostors = ImpostorWiring(context, self.models, self.fits, self.evidence)
        self.collection = CollectionWiring(context)
        self.with_trials = context.names_with("trials", "raw_logs", "osf", "simulate", "collect")

    def step(self, module: str, settings: str = "") -> Callable[[str], JobSpec]:
        """The job of a step that is told one attribute or method of its data set, or nothing."""

        def job(name: str) -> JobSpec:
            given = getattr(self.context.dataset(name), settings) if settings else None
            return job_spec(f"relatum.{module}", given() if callable(given) else given)

        return job

    def check_home(self, home: str, name: str) -> str:
        """Refuse a file of a data set that is asked for in another part of `results/`."""
        if self.folder(name).parent.name != home:
            raise InputError(f"the results of {name} are in {self.folder(name)}.")
        return home

    def main_tables(self, name: str) -> list[Path]:
        """A data set's tables, apart from its extras."""
        tables = (f"{table}.csv" for table in self.context.dataset(name).tables())
        return self.context.files(name, "about.json", *tables)

    def exported_tables(self, name: str) -> list[Path]:
        """The tables that go into its workbook."""
        has_evidence = "evidence" in self.context.dataset(name).extras
        return self.main_tables(name) + (self.evidence.tables(name) if has_evidence else [])

    def export_tables(self, name: str) -> JobSpec:
        if self.folder(name).parent.name == "adaptation":
            return job_spec("relatum.adaptation.people.display:export_tables")
        return job_spec("relatum.modelling.export_tables")

    def checked_tables(self, name: str) -> list[Path]:
        """The tables that the verdicts on its models are made from."""
        return [file for file in self.main_tables(name) if file.stem in CHECKED]

    def extra_tables(self, name: str, extra: str) -> list[Path]:
        """The tables of one of its extras."""
        tables = self.evidence.tables(name) if extra == "evidence" else []
        return [*tables, self.folder(name) / VERDICTS.get(extra, extra)]

    def stored(self) -> dict[str, list[Path]]:
        """The stored results that the config needs. `StudyWiring` describes this and the rest."""
        fits, weighings = self.fits.jobs.stored(), self.evidence.jobs.stored()
        return {"fits": fits, "estimates of evidence": weighings} | self.simulation.stored()

    def in_use(self) -> set[Path]:
        """Where people have not been listed, anything of theirs may be in use."""
        found = {file for files in self.stored().values() for file in files}
        for name, cohort in self.context.listed_cohorts():
            found |= {
                *self.fits.jobs.outputs(name, cohort),
                *self.evidence.jobs.outputs(name, cohort),
            }
        for name, dataset in self.context.datasets.items():
            for folder in self.folder(name).glob("*/*/"):
                is_cohort = folder.parent.name in ("fits", "weighings")
                if is_cohort and not self.context.listed(name, folder.name):
                    found |= set(folder.glob("*/*"))
            for kind, people, models in (
                ("recovery", self.simulation.recovery_people, dataset.to_fit),
                ("impostors", self.impostors.people, dataset.rivals),
            ):
                try:
                    found |= {it for each in models for it in people(name, each, at_once)}
                except (FileNotFoundError, InputError):
                    found |= set(self.folder(name).glob(f"simulated/{kind}/*/*"))
            for file, kept in (
                (COHORT_TEMPLATES, "simulated/cohort/*/*"),
                (POWER_TEMPLATES, "power/batches/*/*"),
            ):
                if not self.context.has_preset(name) and not opens(self.folder(name) / file):
                    found |= set(self.folder(name).glob(kept))
        return found

    def source_of_lists(self, name: str) -> str:
        dataset = self.context.dataset(name).model_copy(update={"view_only": None})
        return digest(to_json(dataset), self.context.seed, self.sources.digests.get(name))

    def parts(self, output: Path) -> list[Path]:
        by_kind = {each.kind: each for each in (self.fits.jobs, self.evidence.jobs)}
        kind = output.parts[3] if len(output.parts) == 7 else ""
        return by_kind[kind].parts(output) if kind in by_kind else []

    def estimates(self) -> Estimates:
        return {
            **dict.fromkeys(("fit_network", "fit_model"), self.fits.jobs.effort),
            **dict.fromkeys(("weigh_network", "weigh_model"), self.evidence.jobs.effort),
            "simulate_people": self.simulation.cohort_effort,
            "simulate_recovery": self.simulation.recovery_effort,
            "simulate_power": self.simulation.power_effort,
            "simulate_impostors": self.impostors.effort,
            "trace_model": self._tracing,
            "sample_alone": self.evidence.sampling_effort,
            "sample_together": self.evidence.together_effort,
            "replicate_choices": self.evidence.replicating_effort,
        }

    def _tracing(self, name: str, model: str) -> Effort:
        """Each trial passes through plain Python."""
        return self.models.running(name, model, 3e-5 * self.context.trials(name))

    def _by_model(self, effort: Callable[[str, str], Effort]) -> Callable[[str], list[Effort]]:
        return lambda name: [effort(name, it.model) for it in self.fits.jobs.likely(name)]

    def forecasts(self) -> Forecasts:
        fits, weighings, recovery = (
            self.fits.jobs,
            self.evidence.jobs,
            self.simulation.recovery_forecast,
        )
        return {
            "collect_fits": lambda name: fits.forecast(name),
            "collect_evidence": lambda name: weighings.forecast(name),
            "assess_recovery": lambda name: recovery(fits, name),
            "assess_evidence_recovery": lambda name: recovery(weighings, name),
            "assess_impostors": self.impostors.forecast,
            "assemble_cohort": self.simulation.cohort_forecast,
            "estimate_power": self.simulation.power_forecast,
            "collect_latents": self._by_model(self._tracing),
            "sample_together": self._by_model(self.evidence.sampling_effort),
            "compare_evidence": self._by_model(self.evidence.replicating_effort),
        }

    def variables(self) -> dict[str, str]:
        return self.sources.keys() | self.collection.secrets()

    def notices(self) -> list[str]:
        replaced = self.models.replaced(self.stored())
        return [*self.collection.notices(), *self.fits.doubted(), *replaced]
