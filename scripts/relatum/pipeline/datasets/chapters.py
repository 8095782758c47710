"""The data sets' parts of the report: of those at the top level, and of those under a paper."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from textwrap import indent
from typing import ClassVar, TypeVar

from relatum.alignment.config import Alignment
from relatum.alignment.experiment.settings import TESTS, Layout
from relatum.alignment.networks.registry import PAPER_MODELS, RIVALS
from relatum.behaviour.settings import FORMULAS, STEPS
from relatum.core.effort import Estimates, Forecasts
from relatum.core.errors import InputError
from relatum.data.import_log import OVERVIEWS
from relatum.modelling.models.registry import Entry
from relatum.modelling.settings import Dataset
from relatum.pipeline.datasets.published import is_replication
from relatum.pipeline.datasets.rules import DatasetRules
from relatum.report.figures import Declared
from relatum.report.paths import without_credentials
from relatum.report.study import StudyWiring

WITHOUT_PEOPLE = ("stimuli", "experiment", "power")  # the extras that need no data
NEEDS = {"stimuli": "a `simulate` or `collect` source", "experiment": "a `collect` source"}

D = TypeVar("D", bound=Dataset)


def _without_secrets(dataset: D) -> D:
    """For a job's command, which is shown, logged and recorded."""
    addresses = {key: it for key, it in dataset if key in ("fits", "osf_api")}
    bare = {key: it and without_credentials(it) for key, it in addresses.items()}
    return dataset.model_copy(update=bare | {"view_only": None})


def traits_of(dataset: Dataset, models: Mapping[str, Entry]) -> list[str]:
    """What a data set has to show, which decides its figures."""
    found = {
        "trials": not dataset.fits,
        "entropy": not dataset.fits and dataset.analysing().tests_entropy,
        "within factors": not dataset.fits and set(dataset.within) - {"block"},
        "fits": dataset.fits or dataset.to_fit,
        "own fits": dataset.to_fit,
        "noisy fits": any(not models[it].in_steps for it in dataset.to_fit),
        "effects": dataset.effects,
    }
    steps = [] if dataset.fits else dataset.steps()
    return [trait for trait, holds in found.items() if holds] + steps + dataset.all_extras()


class DatasetChapter(StudyWiring):
    """The data sets at the top level. `StudyWiring` says what each method gives."""

    name = "datasets"
    title = "Your data"
    steps = tuple(f"relatum.behaviour.{name}" for name in STEPS)
    figure_packages: ClassVar[tuple[str, ...]] = ("behaviour", "modelling")
    # Only eight colours can be told apart with any colour blindness, so the usual models have them.
    series: ClassVar[tuple[str, ...]] = (
        *("win_stay", "delta", "delta_two_rates"),
        *("random", "memory", "exemplar", "elimination", "rlwm"),
    )
    stores = {  # noqa: RUF012
        "fits": "*/fits/*/*/*.json",
        "estimates of evidence": "*/weighings/*/*/*.json",
        "simulated cohorts": "*/simulated/*/*/*.json",
        "batches of power": "*/power/batches/*/*.json",
    }
    lasting = ("fits", "weighings", "simulated", "batches", "downloads", "people", "experiment")

    def __init__(self, rules: DatasetRules) -> None:
        super().__init__(rules.context.recipes)
        self.rules, self.context, self.collection = rules, rules.context, rules.collection
        self.datasets = {
            name: each
            for name, each in self.context.datasets.items()
            if rules.folder(name) == self.folder(name)
        }

    def extra(self, extra: str) -> list[Path]:
        """The files of an extra, for each of its data sets that can have it."""
        parts = [extra, "evidence recovery"] if extra == "recovery" else [extra]
        found: list[Path] = []
        for name in self.able_to_have(extra):
            effects = ["effects"] if extra == "evidence" and self.datasets[name].effects else []
            found += [file for part in parts for file in self.rules.extra_tables(name, part)]
            found += self.figure_files(name, [*parts, *effects])
        return found

    def able_to_have(self, extra: str) -> list[str]:
        """The data sets that can have an extra."""
        if extra in NEEDS:
            return []
        with_trials = {name: each for name, each in self.datasets.items() if not each.fits}
        if extra == "power":
            return [name for name, each in with_trials.items() if each.power_models]
        return [name for name, each in with_trials.items() if each.to_fit]

    def traits(self) -> dict[str, list[str]]:
        return {
            name: [it for it in each.extras if it in WITHOUT_PEOPLE]
            if self.collection.is_waiting(name)
            else traits_of(each, self.context.registry)
            for name, each in self.datasets.items()
        }

    def tables(self, name: str) -> list[Path]:
        dataset = self.context.dataset(name)
        wanted = [each for each in dataset.all_extras() if each in self.traits()[name]]
        extras = [it for extra in wanted for it in self.rules.extra_tables(name, extra)]
        if self.collection.is_waiting(name):
            return extras
        words = () if dataset.fits else OVERVIEWS
        if dataset.source == "simulate":
            extras += self.context.files(name, "generating_parameters.csv")
        if self.rules.fits.has_latents(name):
            extras += self.context.files(name, "latents.csv")
        others = self.context.files(name, "tables.xlsx", "tables.tex", *words)
        return self.rules.main_tables(name) + others + self.collection.tables(name) + extras

    def titles(self) -> dict[str, str]:
        return {name: each.title for name, each in self.datasets.items() if each.title}

    def report_settings(self) -> object:
        datasets = {name: _without_secrets(each) for name, each in self.datasets.items()}
        return datasets, self.context.registry

    def figure_settings(self, name: str, figure: Declared) -> object:
        return {} if figure.shows == "power" else None

    def stored(self) -> dict[str, list[Path]]:
        return self.rules.stored()

    def in_use(self) -> set[Path]:
        return self.rules.in_use()

    def source_of_lists(self, name: str) -> str:
        return self.rules.source_of_lists(name)

    def parts(self, output: Path) -> list[Path]:
        return self.rules.parts(output)

    def estimates(self) -> Estimates:
        return self.rules.estimates()

    def forecasts(self) -> Forecasts:
        return self.rules.forecasts()

    def variables(self) -> dict[str, str]:
        return self.rules.variables()

    def notices(self) -> list[str]:
        return self.rules.notices()

    def closing(self, outputs: Collection[Path]) -> list[str]:
        found = []
        for name in self.datasets:
            files = [
                it
                for it in self.context.files(name, *OVERVIEWS, FORMULAS)
                if it in outputs and it.exists()
            ]
            if text := "".join(file.read_text(encoding="utf-8") for file in files):
                found.append(f"data set {name}\n{indent(text, '  ')}")
            if (site := self.folder(name) / "experiment") in outputs:
                found.append(
                    f"the study is in {site}. Try it with `relatum serve {name}`, or import "
                    f"{name}.jzip into JATOS."
                )
        return found


class AlignmentChapter(DatasetChapter):
    """The data sets under `alignment`, on which the paper's claims are judged."""

    name = "alignment"
    series = (*PAPER_MODELS, *RIVALS)
    title = "Alignment (Aho, Roads and Love)"
    citation = (
        "Aho, K., Roads, B. D., & Love, B. C. (2022). System alignment supports cross-domain "
        "learning and zero-shot generalisation. Cognition, 227, 105200."
    )
    sections = "relatum.alignment.sections"
    claims = "relatum.alignment.claims"
    figure_packages = ("behaviour", "modelling", "alignment")

    def figure_settings(self, name: str, figure: Declared) -> object:
        design = self.context.preset(name).design.resolved()
        return {"stimuli": Layout(design, self.context.seed), "power": TESTS}.get(figure.shows)

    def able_to_have(self, extra: str) -> list[str]:
        every = self.datasets
        designed = [
            name for name in self.context.with_source("simulate", "collect") if name in every
        ]
        ready = [name for name in every if not self.collection.is_waiting(name)]
        return {
            "stimuli": designed,
            "experiment": list(self.collection.names),
            "power": designed or list(every),
            "impostors": [name for name in ready if every[name].compared],
        }.get(extra, [name for name in ready if every[name].to_fit])

    def _is_judged(self, name: str) -> bool:
        return is_replication(self.context.preset(name)) and not self.collection.is_waiting(name)

    def claim_tables(self) -> list[Path]:
        return [
            file
            for name in filter(self._is_judged, self.datasets)
            for file in self.rules.main_tables(name)
        ]

    def report_settings(self) -> Alignment:
        datasets = {
            name: _without_secrets(each).model_copy(update={"replication": self._is_judged(name)})
            for name, each in self.context.config.alignment.selected().items()
        }
        with_data = [name for name in datasets if not self.collection.is_waiting(name)]
        models = self.context.custom_models
        return Alignment(datasets=datasets, run=with_data, custom_models=models)


def extra_files(chapters: Iterable[StudyWiring], extra: str) -> list[Path]:
    """A target makes its extra for every data set that can have it."""
    files = [
        it for each in chapters if isinstance(each, DatasetChapter) for it in each.extra(extra)
    ]
    if not files:
        raise InputError(
            f"`{extra}` needs a data set with {NEEDS.get(extra, 'trials and models')}."
        )
    return files
