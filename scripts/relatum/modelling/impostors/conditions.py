"""What impostors must match in each condition, and whose trials they take."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.data.files import kept_people, read_inputs
from relatum.data.info import INFO, DatasetInfo
from relatum.modelling.impostors.records import CONDITIONS, Condition, Describing
from relatum.modelling.people import read_people
from relatum.modelling.person import INDEX, NO_ANSWER, NO_OUTCOMES, Index, Person, with_outcomes

MOST = 40  # in a condition, unless the config asks for a number


def of_trials(
    people: pd.DataFrame, fittable: list[Person], seed: int, size: int | None
) -> Iterator[Condition]:
    """The conditions of those who were kept. Selection sees only the trials that were answered, so
    accuracy here is of those."""
    by_id = {each.participant: each for each in fittable if len(accuracy_by_block(each))}
    for name, own in people[people["participant"].isin(by_id)].groupby("condition"):
        scores = pd.DataFrame([accuracy_by_block(by_id[each]) for each in own["participant"]])
        by_block, square = scores.mean().sort_index(), float((scores.mean(axis=1) ** 2).mean())
        order = stream(seed, "impostor templates", name).permutation(own["participant"])
        templates = [_unanswered(by_id[it]) for it in np.resize(order, size or min(len(own), MOST))]
        yield Condition(name, by_block.index.tolist(), by_block.tolist(), square, templates)


def accuracy_by_block(person: Person) -> pd.Series:
    """The share of right answers, among the answered trials that have one."""
    scored = (np.array(person.choices) != NO_ANSWER) & (person.right != NO_ANSWER)
    is_right = pd.Series((person.right == person.choices)[scored])
    return is_right.groupby(np.array(person.blocks)[scored]).mean()


def with_best_options(person: Person) -> Person:
    """For a task with no right answers: the option that pays most on average counts as right."""
    means = np.nan_to_num(person.expected_payoffs(), nan=-np.inf)
    is_best = means == means.max(1, keepdims=True)
    best = np.where(is_best.sum(1) == 1, means.argmax(1), NO_ANSWER)
    return replace(person, targets=best.tolist(), feedback=person.task.feedback.tolist())


def _unanswered(person: Person) -> Person:
    """An impostor answers where this person did, and takes as long."""
    asked = [each != NO_ANSWER for each in person.choices]
    return replace(person, participant="", is_choice=asked, choices=[NO_ANSWER] * len(asked))


def write_conditions(
    job: Job, found: list[Condition], lacks: list[str], about: DatasetInfo
) -> None:
    """Write the outputs of a job that describes the real people."""
    if not found:
        raise InputError("Impostors need a participant who was kept and can be fitted.")
    CONDITIONS.write(job.output("conditions.json"), found)
    INDEX.write(job.output("index.json"), Index([], lacks))
    INFO.write(job.output("about.json"), about)


def main(job: Job, settings: Describing) -> None:
    """Write down what impostors must match in each condition, and whose trials they take."""
    given, about = read_inputs(job)
    everyone, lacks = read_people(given["trials"], about, settings.listing)
    view = with_outcomes(["rt", *(it for each in settings.listing.views for it in each)], lacks)
    if "outcomes" in view and "outcomes" in lacks:
        raise InputError(NO_OUTCOMES)
    if {"targets", "rewards"} <= set(lacks):
        raise InputError(
            "Impostors are matched on right answers or rewards, and there are neither."
        )
    fittable = [each.in_view(view) for each in everyone]
    if "targets" in lacks:
        fittable = list(map(with_best_options, fittable))
    people = kept_people(given["participants"], about)
    found = list(of_trials(people, fittable, settings.seed, settings.participants))
    write_conditions(job, found, lacks, about)
