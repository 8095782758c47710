"""What the paper adds to the report of a data set: its task, its models, and the sessions."""

from pathlib import Path

import pandas as pd

from relatum.alignment.config import Alignment, AlignmentDataset, Design
from relatum.alignment.experiment.design import CELLS
from relatum.alignment.experiment.settings import TESTS
from relatum.alignment.networks.registry import PAPER_MODELS, WITH_NETWORKS
from relatum.behaviour import people
from relatum.modelling.models.registry import registry
from relatum.modelling.sections import models, planning
from relatum.modelling.sections.dataset import section_of
from relatum.modelling.sections.results import ModelResults, Wording
from relatum.report.display import capital, counted, joined, words
from relatum.report.section import Question, Section, Table
from relatum.report.tables import Columns, shown

PAPER_FIGURES = {"learning_curves": "5", "best_models": "6", "entropy": "D.9"}
MOST_LISTED = 30  # sessions, one by one
OF_A_SESSION: Columns = {
    "minutes": "Minutes",
    "focus_losses": "Times away",
    "input": "Device",
    "mean_accuracy": "Mean accuracy",
    "final_accuracy": "Final accuracy",
    "median_rt": "Median response time",
}


def sections(folder: Path, settings: Alignment) -> dict[str, Section]:
    """The section of each data set. `run` lists those that have data."""
    found, entries = {}, registry(settings.custom_models, WITH_NETWORKS)
    for name, dataset in settings.datasets.items():
        if settings.runs(name):
            found[name] = _section(ModelResults(folder / name, dataset, entries), dataset)
        else:
            summary = (
                f"Nobody has finished the experiment yet. To start, run: relatum serve {name}."
            )
            questions = planning.questions(folder / name, {"power"} & set(dataset.extras), TESTS)
            found[name] = Section(capital(words(name)), summary, questions=questions)
        if "stimuli" in dataset.extras and not found[name].withheld:
            found[name].questions.append(_stimuli())
    return found


def _section(results: ModelResults, dataset: AlignmentDataset) -> Section:
    results.wording = _wording(results, dataset)
    section = section_of(results)
    is_alike = dataset.design == Design() and set(PAPER_MODELS) <= set(dataset.to_fit)
    section.of_the_paper = bool(dataset.replication or (dataset.simulate and is_alike))
    section.captions = {
        name: f"In the form of the paper's Figure {number}."
        for name, number in PAPER_FIGURES.items()
    }
    if section.withheld:
        return section
    if section.of_the_paper:
        section.title = "The models' fits" if dataset.fits else "Learning where monsters live"
    described = next(each for each in section.questions if each.question == people.QUESTION)
    if dataset.collect and _add_sessions(results, dataset.collect.participants, section, described):
        section.questions.sort(key=lambda each: each is not described)
        for each in section.questions:  # a pilot's tests are no findings
            each.finding = " ".join(each.answer) if each is described else ""
    return section


def _wording(results: ModelResults, dataset: AlignmentDataset) -> Wording:
    found, design = Wording(tests=TESTS), dataset.design
    for name in WITH_NETWORKS:
        found.origins[name] = (
            "From Aho et al. (2022)." if name in PAPER_MODELS else "A rival that relatum adds."
        )
    if dataset.simulate or dataset.collect:
        found.design.append(
            f"In the task of Aho, Roads and Love (2022), they learnt the houses of {design.items} "
            f"monsters over {counted(design.blocks, 'block')}, each with "
            f"{counted(design.observation_rounds, 'round')} of observation and one of choices, "
            "and then placed a new monster."
        )
    if theirs := [it for it in models.fitted(results) if it in PAPER_MODELS and it != "random"]:
        found.fitting.append(f"Aho, Roads and Love (2022) define {joined(theirs)}.")
    if dataset.variant != "paper":
        found.fitting.append(
            "The networks follow the authors' program where it differs from their paper."
        )
    return found


def _stimuli() -> Question:
    answer = (
        "Each monster lives in one house. For aligned participants a monster's looks tell "
        "where its house is, and for misaligned ones they do not."
    )
    more = ["mappings", "maps", "distribution_loss"]
    return Question("What does the experiment look like?", [answer], more_figures=more)


def _add_sessions(
    results: ModelResults, wanted: int, section: Section, described: Question
) -> bool:
    """Returns whether this is a pilot, which is described person by person."""
    sessions = results["sessions"]
    finished, factors = sessions[sessions["status"] == "finished"], results.about.preset_factors
    described.answer.insert(0, f"Of the {wanted:,} who are wanted, {len(finished):,} finished.")
    if len(finished):
        scores = results["participants"]["final_accuracy"]
        described.answer.insert(
            1,
            f"They took a median of {finished['minutes'].median():.1f} minutes, and "
            f"{(finished['focus_losses'] > 0).sum():,} of them left the page at some time. "
            f"Accuracy in the last block ran from {scores.min():.0%} to {scores.max():.0%}.",
        )
    analysed = sessions["participant"].isin(results["participants"]["participant"])
    if (versions := sessions.loc[analysed, "texts"].nunique()) > 1:
        described.answer.append(f"They read {versions} versions of the texts.")
    cells = pd.MultiIndex.from_tuples(CELLS, names=factors)
    counts = pd.crosstab([sessions[name] for name in factors], sessions["status"])
    counts = counts.reindex(cells, fill_value=0).rename_axis(columns=None).reset_index()
    described.tables.insert(0, Table("Sessions by cell", shown(counts), "sessions.csv"))
    if len(sessions) <= MOST_LISTED:
        scores = results["participants"].filter(
            ["participant", "mean_accuracy", "final_accuracy", "median_rt"]
        )
        each = shown(
            results.shared("sessions").merge(scores, how="left"),
            OF_A_SESSION,
            ["participant", "status", *factors],
        )
        described.tables.insert(0, Table("Each participant", each, "sessions.csv"))
    if is_pilot := bool(results["anova"]["F"].isna().any() or len(finished) < 2 * len(CELLS)):
        section.warnings.insert(
            0,
            "This is a pilot's worth of data. The full ANOVA must wait until each of the four "
            "cells has two people who are kept, and no test means much before the planned number. "
            "The tables and figures describe what there is.",
        )
    return is_pilot
