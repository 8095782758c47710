"""Study 2 as a whole: its tables, its extras, and its part in the report."""

from collections.abc import Collection, Mapping
from pathlib import Path
from textwrap import indent

from relatum.alignment.config import VERDICTS
from relatum.alignment.config import Alignment
from relatum.alignment.config import Dataset
from relatum.data.import_log import OVERVIEWS
from relatum.alignment.experiment.settings import Layout
from relatum.modelling.models.registry import BATCH_ENGINES
from relatum.modelling.models.registry import BUILT_IN
from relatum.modelling.models.registry import ENGINES
from relatum.pipeline.datasets import preflight
from relatum.pipeline.datasets.collection import CollectionWiring
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.evidence import EvidenceWiring
from relatum.pipeline.datasets.fits import FitWiring
from relatum.pipeline.datasets.impostors import ImpostorWiring
from relatum.pipeline.datasets.models import ModelWiring
from relatum.pipeline.datasets.published import is_replication
from relatum.pipeline.datasets.simulation import SimulationWiring
from relatum.pipeline.datasets.sources import SourceWiring
from relatum.core.digests import digest
from relatum.core.effort import Estimates
from relatum.core.effort import Forecasts
from relatum.core.errors import InputError
from relatum.core.job import JobSpec
from relatum.core.job import job_spec
from relatum.core.records import to_json
from relatum.report.figures import Declared
from relatum.report.paths import without_credentials
from relatum.report.study import StudyWiring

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


WITHOUT_PEOPLE = ("stimuli", "experiment", "power")  # the extras that need no data


def _at_once(checkpoint: str, /, **wildcards: str) -> None:
    """In place of waiting for a checkpoint."""


def _without_secrets(dataset: Dataset) -> Dataset:
    """For a job's command, which is shown, logged and recorded."""
    addresses = {key: getattr(dataset, key) for key in ("fits", "osf_api")}
    bare = {key: it and without_credentials(it) for key, it in addresses.items()}
    return dataset.model_copy(update=bare | {"view_only": None})


def traits_of(dataset: Dataset) -> list[str]:
    found = {
        "trials": not dataset.fits,
        "entropy": not dataset.fits and dataset.analysing().tests_entropy,
        "within factors": not dataset.fits and set(dataset.within) - {"block"},
        "fits": dataset.fits or dataset.to_fit,
        "own fits": dataset.to_fit,
    }
    return [trait for trait, holds in found.items() if holds] + dataset.all_extras()


class AlignmentWiring(StudyWiring):
    name = "alignment"
    title = "Alignment (Aho, Roads and Love)"
    citation = (
        "Aho, K., Roads, B. D., & Love, B. C. (2022). System alignment supports cross-domain "
        "learning and zero-shot generalisation. Cognition, 227, 105200."
    )
    recipe_modules = {  # noqa: RUF012
        "fitting": ("relatum.modelling.estimation.fitting",),
        "cohort": ("relatum.modelling.simulation.people",),
        "recovery": ("relatum.modelling.simulation.people",),
        "power": ("relatum.modelling.simulation.people",),
        "evidence": ("relatum.modelling.estimation.evidence",),
        "impostors": ("relatum.modelling.impostors.matching",),
        **{f"batches.{name}": (module,) for name, module in BATCH_ENGINES.items()},
        **dict(model.recipe(engine) for model in BUILT_IN.values() for engine in ENGINES),
    }
    stores = {  # noqa: RUF012
        "fits": "*/fits/*/*/*.json",
        "estimates of evidence": "*/weighings/*/*/*.json",
        "simulated cohorts": "*/simulated/*/*/*.json",
        "batches of power": "*/power/batches/*/*.json",
    }
    lasting = ("fits", "weighings", "simulated", "batches", "downloads", "people", "experiment")

    def __init__(self, config: Alignment, seed: int, ids: Mapping[str, str] | None = None) -> None:
        super().__init__(ids)
        self.context = context = Context(config, seed, self.recipes)
        self.sources = SourceWiring(context, preflight.check(config))
        self.models = ModelWiring(context, config.engine)
        self.fits = FitWiring(context, self.models)
        in_bulk = ModelWiring(context, "torch") if config.device == "cuda" else self.models
        self.evidence = EvidenceWiring(context, in_bulk)
        self.simulation = SimulationWiring(context, self.models, self.fits, self.evidence)
        self.impostors = ImpostorWiring(context, self.models, self.fits, self.evidence)
        self.collection = CollectionWiring(context)
        self.with_trials = context.names_with("trials", "raw_logs", "osf", "simulate", "collect")

    # Behaviour and selection

    def exclude_participants(self, name: str) -> JobSpec:
        return job_spec("relatum.behaviour.exclusions", self.context.dataset(name).screening())

    def analyse_behaviour(self, name: str) -> JobSpec:
        return job_spec("relatum.behaviour.analysis", self.context.dataset(name).analysing())

    def follow_up(self) -> JobSpec:
        return job_spec("relatum.behaviour.follow_ups")

    def select_models(self) -> JobSpec:
        return job_spec("relatum.modelling.selection.winners")

    def check_models(self) -> JobSpec:
        return job_spec("relatum.modelling.selection.verdicts")

    def export_tables(self) -> JobSpec:
        return job_spec("relatum.modelling.export_tables")

    def main_tables(self, name: str) -> list[Path]:
        tables = (f"{table}.csv" for table in self.context.dataset(name).tables())
        return self.context.files(name, "about.json", *tables)

    def exported_tables(self, name: str) -> list[Path]:
        has_evidence = "evidence" in self.context.dataset(name).extras
        return self.main_tables(name) + (self.evidence.tables(name) if has_evidence else [])

    def checked_tables(self, name: str) -> list[Path]:
        return [file for file in self.main_tables(name) if file.stem in CHECKED]

    # Extras

    def _extra_tables(self, name: str, extra: str) -> list[Path]:
        tables = self.evidence.tables(name) if extra == "evidence" else []
        return [*tables, self.folder(name) / VERDICTS.get(extra, extra)]

    def extra(self, extra: str) -> list[Path]:
        """A target makes its extra for every data set that can have it."""
        designed, every = self.context.with_source("simulate", "collect"), self.context.datasets
        ready = [name for name in every if not self.collection.is_waiting(name)]
        fitted = [name for name in ready if every[name].to_fit], "trials and models"
        names, needs = {
            "stimuli": (designed, "a `simulate` or `collect` source"),
            "experiment": (self.collection.names, "a `collect` source"),
            "power": (designed or list(every), "a `design`"),
            "recovery": fitted,
            "evidence": fitted,
            "impostors": ([name for name in ready if every[name].compared], "models"),
        }[extra]
        if not names:
            raise InputError(f"`{extra}` needs an alignment data set with {needs}.")
        parts = [extra, *["evidence recovery"] * (extra == "recovery")]
        return [
            file
            for name in names
            for part in parts
            for file in (*self._extra_tables(name, part), *self.figure_files(name, [part]))
        ]

    # The report and the console

    def traits(self) -> dict[str, list[str]]:
        return {
            name: [it for it in each.extras if it in WITHOUT_PEOPLE]
            if self.collection.is_waiting(name)
            else traits_of(each)
            for name, each in self.context.datasets.items()
        }

    def tables(self, name: str) -> list[Path]:
        dataset = self.context.dataset(name)
        wanted = [each for each in dataset.all_extras() if each in self.traits()[name]]
        extras = [it for extra in wanted for it in self._extra_tables(name, extra)]
        if self.collection.is_waiting(name):
            return extras
        words = () if dataset.fits else OVERVIEWS
        extras += self.context.files(name, *["generating_parameters.csv"] * bool(dataset.simulate))
        others = self.context.files(name, "tables.xlsx", "tables.tex", "page/tables.xlsx", *words)
        return self.main_tables(name) + others + self.collection.tables(name) + extras

    def titles(self) -> dict[str, str]:
        return {name: each.title for name, each in self.context.datasets.items() if each.title}

    def figure_settings(self, name: str, figure: Declared) -> object:
        design = self.context.dataset(name).design.resolved()
        return Layout(design, self.context.seed) if figure.shows == "stimuli" else None

    def _is_judged(self, name: str) -> bool:
        return is_replication(self.context.dataset(name)) and not self.collection.is_waiting(name)

    def claim_tables(self) -> list[Path]:
        return [
            file
            for name in filter(self._is_judged, self.context.datasets)
            for file in self.main_tables(name)
        ]

    def report_settings(self) -> Alignment:
        datasets = {
            name: _without_secrets(each).model_copy(update={"replication": self._is_judged(name)})
            for name, each in self.context.datasets.items()
        }
        with_data = [name for name in datasets if not self.collection.is_waiting(name)]
        models = self.context.config.custom_models
        return Alignment(datasets=datasets, run=with_data, custom_models=models)

    def stored(self) -> dict[str, list[Path]]:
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
                ("impostors", self.impostors.people, dataset.impostors.rivals),
            ):
                try:
                    found |= {it for each in models for it in people(name, each, _at_once)}
                except (FileNotFoundError, InputError):
                    found |= set(self.folder(name).glob(f"simulated/{kind}/*/*"))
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
        }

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
        }

    def variables(self) -> dict[str, str]:
        return self.sources.keys() | self.collection.secrets()

    def notices(self) -> list[str]:
        replaced = self.models.replaced(self.stored())
        return [*self.collection.notices(), *self.fits.doubted(), *replaced]

    def closing(self, outputs: Collection[Path]) -> list[str]:
        found = []
        for name in self.context.datasets:
            files = [
                it for it in self.context.files(name, *OVERVIEWS) if it in outputs and it.exists()
            ]
            if text := "".join(file.read_text(encoding="utf-8") for file in files):
                found.append(f"data set {name}\n{indent(text, '  ')}")
            if (site := self.folder(name) / "experiment") in outputs:
                found.append(
                    f"the study is in {site}. Try it with `relatum serve {name}`, or import "
                    f"{name}.jzip into JATOS."
                )
        return found
