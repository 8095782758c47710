"""What the page says about each experiment."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from relatum.adaptation.config import Reported
from relatum.adaptation.design.cells import is_of_the_paper
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.design.own import PAPER
from relatum.adaptation.people.sections import section
from relatum.adaptation.people.wording import PICTURE, TERMS
from relatum.adaptation.sections import comparisons, extras, learning, methods, pathways
from relatum.adaptation.sections.results import Results
from relatum.core.errors import listing
from relatum.report.display import capital, counted, joined, words
from relatum.report.section import Question, Section, Task

ASKED = "When a rule reverses, do learners change what they expect, or what they see?"
TASK = (
    "Neural networks learn a rule from pairs of pictures, such as “bigger on the right”. When it "
    "reverses, they can adapt by changing their expectation (“now smaller on the right”) or their "
    "representation (they now see small as big)."
)
TITLES = {
    "reversal": "Networks adapt to a reversed rule",
    "two_rules": "A switch between two rules",
    "intermediate": "A reversal by way of an intermediate rule",
}


def sections(folder: Path, settings: Reported) -> dict[str, Section]:
    """A section for each data set, experiment and extra, by name."""
    found = {
        name: section(folder / name, each, "trials" in settings.traits[name])
        for name, each in settings.study.datasets.items()
    }
    found |= {
        name: _section(Results(folder / name, each, settings.traits[name]), settings.allowed[name])
        for name, each in settings.study.experiments.items()
    }
    found |= {it: extras.section(folder / it, settings.study) for it in settings.study.extras()}
    return {name: replace(each, terms=TERMS) for name, each in found.items()}


def _section(results: Results, allowed: list[str]) -> Section:
    experiment, counts = results.experiment, results["pathways"]
    total = counts[["n_relational", "n_representational", "n_excluded"]].sum().sum()
    section = Section(
        _title(experiment, results.folder.name),
        _summary(experiment, total),
        of_the_paper=is_of_the_paper(experiment),
        warnings=list(allowed),
        questions=list(_questions(results)),
    )
    section.methods = methods.paragraphs(results, total)
    if diverged := counts["n_diverged"].sum():
        section.warnings.append(f"{diverged:,} of {total:,} networks diverged, and are excluded.")
    if not any(each.finding for each in section.questions):
        section.questions[0].finding = " ".join(section.questions[0].answer)
    asked = [it.question for it in section.questions if it.finding][-1]
    is_sweep = experiment.paradigm() == "reversal" and results.has_thresholds
    section.is_main = section.of_the_paper and is_sweep and not experiment.course
    section.task = Task(
        ASKED if section.is_main else asked, TASK, "" if experiment.stimuli else PICTURE
    )
    return section


def _questions(results: Results) -> Iterator[Question]:
    traits = results.traits
    if "conditions" in traits:
        yield comparisons.conditions(results)
    if "pathways" in traits:
        yield pathways.first_to_last(results)
        if results.has_thresholds and len(results["thresholds"]) > 1:
            yield comparisons.compared(results)
    if "changes" in traits:
        yield pathways.at_each_change(results)
    yield learning.learning(results)
    if "inside" in traits:
        yield learning.inside(results)


def _title(experiment: Experiment, name: str) -> str:
    if not is_of_the_paper(experiment):
        return capital(words(name))
    if experiment.stop_at_criterion:
        return "The time to learn a rule and its reversal"
    title = TITLES.get(experiment.paradigm(), "Learning a first rule")
    return f"{title}, pair by pair" if experiment.course and len(experiment.schedule) > 1 else title


def _summary(experiment: Experiment, total: int) -> str:
    networks = counted(total // max(len(experiment.conditions), 1), "network")
    text = f"We trained {networks} on the schedule of rules {methods.rules(experiment.schedule, 6)}"
    branches = [
        f"{name} ({methods.rules(each, 6)})" for name, each in experiment.conditions.items()
    ]
    if branches:
        text += f", and then each on {listing(branches)}"
    text += f". The rules were about the feature {joined(experiment.features, 'or')}."
    for name, usual in (("encoder", PAPER), ("optimiser", "sgd")):
        if (values := experiment.values_of(name)) != [usual]:
            text += f" The {name} was {joined(values, 'or')}."
    own = experiment.stimuli
    return text + (f" The pictures came from `{own.images or own.file}`." if own else "")
