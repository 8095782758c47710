"""What the page says about each data set."""

from pathlib import Path

from relatum.alignment.config import Alignment, AlignmentDataset, Design
from relatum.behaviour.overview import NO_FITS
from relatum.behaviour.sections import effects as behaviour
from relatum.behaviour.sections import people
from relatum.behaviour.sections.results import Results
from relatum.modelling.models.registry import PAPER_MODELS
from relatum.modelling.sections import methods, models, planning
from relatum.report import apa
from relatum.report.display import capital, counted, joined, words
from relatum.report.figures import declared
from relatum.report.section import Question, Section

OF_FITS = ("fits", "own fits", "evidence")  # the traits of figures that show models


def sections(folder: Path, settings: Alignment) -> dict[str, Section]:
    """`run` lists the data sets that have data."""
    return {
        name: _section(Results(folder / name, each, settings))
        if settings.runs(name)
        else _before_anyone(folder / name, each)
        for name, each in settings.datasets.items()
    }


def _before_anyone(folder: Path, dataset: AlignmentDataset) -> Section:
    summary = f"Nobody has finished the experiment yet. To start, run: relatum serve {folder.name}."
    extras = [each for each in dataset.extras if each in ("power", "stimuli")]
    questions = planning.questions(folder, extras)
    return Section(capital(words(folder.name)), summary, questions=questions)


def _is_of_the_paper(dataset: AlignmentDataset) -> bool:
    """A replication, or a simulation of the paper's study with its models."""
    is_alike = dataset.design == Design() and set(PAPER_MODELS) <= set(dataset.to_fit)
    return bool(dataset.replication or (dataset.simulate and is_alike))


def _without_cells(results: Results, section: Section, factors: list[str]) -> Section:
    """Only what names no level of a factor."""
    answer = (
        f"Someone is alone in their cell of {joined(factors)}, so a result by cell would tell that "
        "about one person. This page is made to be sent, and leaves out those figures and tables. "
        f"They are in `{results.folder.as_posix()}/`. To have them here, merge that level with "
        "another under `labels`, or leave it out with `keep`."
    )
    effects = Question("What affected their choices?", [], finding="Results by cell are withheld.")
    if not results.dataset.fits:
        tested = results["anova"].dropna(subset="F")
        effects.sentences += map(apa.anova_sentence, tested.itertuples())
    effects.notes.append(people.exclusions(results["participants"]))
    section.withheld, section.questions = answer, [effects]
    return section


def _section(results: Results) -> Section:
    dataset, about, statuses = results.dataset, results.about, results["participants"]["status"]
    who = "simulated participant" if about.simulated else "participant"
    section = Section(
        capital(words(results.folder.name)),
        f"{counted(len(statuses), who)}, with {(statuses == 'kept').sum():,} kept.",
        simulated=about.simulated,
        of_the_paper=_is_of_the_paper(dataset),
        copy=results.copy,
    )
    if factors := results.sharing.singling_out():
        return _without_cells(results, section, factors)
    if section.of_the_paper:
        section.title = "The models' fits" if dataset.fits else "Learning where monsters live"
    described = people.question(results)
    if not dataset.fits:
        section.questions += behaviour.questions(results)
    if not about.has_responses:
        described.notes.append(NO_FITS)
        of_fits = (it for it in declared(("modelling",)) if it.shows in OF_FITS)
        section.empty_figures = [it.name for it in of_fits]
    elif "fits" in dataset.tables():
        section.questions.append(models.question(results))
    section.questions += [described, *planning.questions(results.folder, dataset.all_extras())]
    if dataset.collect and people.add_sessions(results, section, described):
        section.questions.sort(key=lambda each: each is not described)
        for each in section.questions:  # a pilot's tests are no findings
            each.finding = " ".join(each.answer) if each is described else ""
    section.methods, section.references = methods.paragraphs(results)
    return section
