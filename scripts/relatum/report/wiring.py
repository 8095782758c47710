"""Which files and settings the rules of the figures, the scorecard and the page need."""

from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from relatum.core.job import JobSpec, job_spec
from relatum.core.records import Json, to_json
from relatum.core.sources import bytes_digest
from relatum.core.version import VERSION
from relatum.core.wiring import entry
from relatum.report.figures import Declared, Drawing, declared
from relatum.report.study import StudyWiring


@dataclass(frozen=True)
class Chapter:
    """One study's part of the page."""

    study: str
    title: str
    citation: str
    sections: str  # the module that writes them
    settings: Json
    figures: dict[str, list[Declared]]  # by entry, as are the titles that the config gives
    titles: dict[str, str]


@dataclass(frozen=True)
class Page:
    """All that the page needs to know of the run."""

    chapters: list[Chapter]
    config: str  # as YAML
    seed: int
    versions: dict[str, str]
    conda: bool
    template: str  # its digest, so that an edit writes the page again


TEMPLATES = Path(__file__).with_name("templates")
PACKAGES = ("snakemake", "numpy", "numba", "scipy", "pandas", "statsmodels", "torch")


@dataclass(frozen=True)
class ReportWiring:
    """The report's files and jobs. A `scope` is empty for the whole run, or is `STUDY/`."""

    studies: dict[str, StudyWiring]
    shown_config: str
    seed: int
    conda: bool

    def _figure(self, study: str, figure: str) -> Declared:
        every = declared(self.studies[study].figure_packages)
        return entry({each.name: each for each in every}, figure)

    def figure_tables(self, study: str, name: str, figure: str) -> list[Path]:
        """The files that a figure reads."""
        folder = self.studies[study].folder(name)
        return [folder / file for file in self._figure(study, figure).reads]

    def caption(self, study: str, figure: str) -> str:
        """A figure's caption, for Snakemake's own report."""
        return self._figure(study, figure).caption

    def draw_figure(self, study: str, name: str, figure: str) -> JobSpec:
        """The job that draws one figure."""
        found = self._figure(study, figure)
        own = self.studies[study]
        settings = to_json(own.figure_settings(name, found))
        drawing = Drawing(found.module, settings, own.series, found.leads)
        return job_spec("relatum.report.draw_figure", drawing, (found.module,))

    def _within(self, scope: str) -> list[StudyWiring]:
        chosen = (each for name, each in self.studies.items() if scope in ("", f"{name}/"))
        return [each for each in chosen if each.traits()]

    def claim_tables(self, scope: str) -> list[Path]:
        """The tables on which claims are judged."""
        return [file for study in self._within(scope) for file in study.claim_tables()]

    def judge_claims(self, scope: str) -> JobSpec:
        """The job that writes the scorecard."""
        judged = [study for study in self._within(scope) if study.claims]
        settings = {it.name: (it.claims, it.report_settings()) for it in judged}
        papers = [it.name for it in self.studies.values() if it.claims]
        modules = tuple(it.claims for it in judged)
        return job_spec("relatum.report.scorecard", (settings, papers), modules)

    def reported_files(self, scope: str) -> list[Path]:
        """Every file that the page needs."""
        return [file for study in self._within(scope) for file in study.results()]

    def write_report(self, scope: str) -> JobSpec:
        """The job that writes the page."""
        chapters = [
            Chapter(
                study.name,
                study.title,
                study.citation,
                study.sections,
                to_json(study.report_settings()),
                {name: study.figures(traits) for name, traits in study.traits().items()},
                study.titles(),
            )
            for study in self._within(scope)
        ]
        page = Page(
            chapters=chapters,
            config=self.shown_config,
            seed=self.seed,
            versions=_installed_versions(),
            conda=self.conda,
            template=bytes_digest(sorted(TEMPLATES.iterdir())),
        )
        modules = tuple(
            it for study in self._within(scope) for it in (study.sections, *study.steps)
        )
        return job_spec("relatum.report.page", page, modules)


def _installed_versions() -> dict[str, str]:
    found = {"relatum": VERSION}
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
