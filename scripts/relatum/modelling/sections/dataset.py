"""A data set's section of the report: what each step of behaviour adds, and then the models."""

from importlib import import_module

from relatum.behaviour import people
from relatum.behaviour.analysis import NO_FITS
from relatum.modelling.sections import effects, methods, models, planning
from relatum.modelling.sections.results import ModelResults
from relatum.modelling.selection.verdicts import has_noise
from relatum.report import apa
from relatum.report.display import capital, counted, joined, words
from relatum.report.figures import declared
from relatum.report.section import Question, Section, Task

OF_FITS = (
    "fits",
    "own fits",
    "noisy fits",
    "evidence",
    "effects",
)  # the traits of figures that show models


def section_of(results: ModelResults) -> Section:
    """One data set's section, with its methods."""
    dataset, about, statuses = results.dataset, results.about, results["participants"]["status"]
    who = "simulated participant" if about.simulated else "participant"
    kept = (statuses == "kept").sum()
    excluded = f", after {len(statuses) - kept:,} of {len(statuses):,} were excluded" * bool(
        kept < len(statuses)
    )
    section = Section(
        capital(words(results.folder.name)),
        f"These are the results of {counted(kept, who)}{excluded}.",
        simulated=about.simulated,
        copy=results.copy,
    )
    if dataset.simulate:
        section.generators = sorted(set(results["generating_parameters"]["generator"]))
    if factors := results.sharing.singling_out():
        return _without_cells(results, section, factors)
    for name in dataset.steps() if results.has_trials else ():
        if report := getattr(import_module(f"relatum.behaviour.{name}"), "report", None):
            report(results, section)
    described = people.question(results)
    if not about.has_responses:
        described.notes.append(NO_FITS)
        section.empty_figures += (it.name for it in declared(("modelling",)) if it.shows in OF_FITS)
    elif "fits" in dataset.tables():
        section.questions.append(models.question(results))
        if dataset.effects:
            section.questions.append(effects.question(results))
        if "predictions" in dataset.tables() and results["predictions"].empty:
            section.empty_figures.append("predictive_checks")
        if not has_noise(results["fits"]):
            section.empty_figures.append("luck")
        if "evidence" in dataset.extras and results["evidence/prior_check"]["model"].isna().all():
            section.empty_figures.append("prior_check")
    section.questions += [
        described,
        *planning.questions(results.folder, dataset.all_extras(), results.wording.tests),
    ]
    paragraphs = methods.paragraphs(results)
    section.methods = [*paragraphs[:2], *section.methods, *paragraphs[2:]]  # after the statistics
    section.task, section.next_step = Task(_asked(results)), _next_step(results)
    return section


def _asked(results: ModelResults) -> str:
    """The question that the design and the models put."""
    about, dataset = results.about, results.dataset
    factors = [words(about.name(it)) for it in (*about.between, *about.within) if it != "block"]
    parts = []
    if results.has_trials:
        scored = about.has_targets or about.has_rewards
        parts.append("how well did people learn" if scored else "what did people choose")
        parts += [f"did that depend on {joined(factors, 'or')}"] * bool(factors)
    if about.has_responses and (dataset.fits or len(dataset.to_fit) > 1):
        parts.append(
            "which model best explains their choices"
            if parts
            else "which model best explains people's choices"
        )
    return capital(", ".join(parts[:-1]) + ", and " * bool(parts[1:]) + "".join(parts[-1:])) + "?"


def _next_step(results: ModelResults) -> str:
    dataset, name = results.dataset, results.folder.name
    if getattr(dataset, "collect", None):
        return f"Run your own task in a browser: `relatum serve {name}`"
    if results.about.has_responses and len(dataset.to_fit) > 1 and "recovery" not in dataset.extras:
        return (
            f"Check that these models can be told apart: add `recovery` to the `extras` of "
            f"`{name}` in the config, and then `relatum run`"
        )
    return ""


def _without_cells(results: ModelResults, section: Section, factors: list[str]) -> Section:
    """Only what names no level of a factor."""
    answer = (
        f"Someone is alone in their cell of {joined(factors)}, so a result by cell would tell that "
        "about one person. This page is made to be sent, and leaves out those figures and tables. "
        f"They are in `{results.folder.as_posix()}/`. To have them here, merge that level with "
        "another under `labels`, or leave it out with `keep`."
    )
    effects = Question("What affected their choices?", [], finding="Results by cell are withheld.")
    if results.has_trials:
        tested = results["anova"].dropna(subset="F")
        effects.sentences += map(apa.anova_sentence, tested.itertuples())
    effects.notes.append(people.exclusions(results["participants"]))
    section.withheld, section.questions = answer, [effects]
    return section
