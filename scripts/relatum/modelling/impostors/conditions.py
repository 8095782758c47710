"""What impostors must match in each condition, and whose trials they take."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pandas as pd

from relatum.alignment.experiment.design import Design, trial_list
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.data.files import kept_people, read_inputs
from relatum.data.info import INFO
from relatum.modelling.impostors.records import CONDITIONS, Condition, Describing
from relatum.modelling.people import fittable_people
from relatum.modelling.person import NO_ANSWER, Person
from relatum.modelling.simulation.people import yet_to_answer

MOST = 40  # in a condition, unless the config asks for a number


def of_trials(
    people: pd.DataFrame, trials: pd.DataFrame, settings: Describing
) -> Iterator[Condition]:
    """Selection sees only the trials that were answered, so accuracy here is of those."""
    timed = "rt" in trials and trials["rt"].notna().any()
    fittable = {each.participant: each for each in fittable_people(trials, timed)}
    for name, own in people[people["participant"].isin(fittable)].groupby("condition"):
        scores = pd.DataFrame([accuracy_by_block(fittable[each]) for each in own["participant"]])
        by_block, square = scores.mean().sort_index(), float((scores.mean(axis=1) ** 2).mean())
        order = stream(settings.seed, "impostor templates", name).permutation(own["participant"])
        chosen = np.resize(order, settings.participants or min(len(own), MOST))
        templates = [_unanswered(fittable[each]) for each in chosen]
        yield Condition(name, by_block.index.tolist(), by_block.tolist(), square, templates)


def accuracy_by_block(person: Person) -> pd.Series:
    answered = np.array(person.choices) != NO_ANSWER
    is_right = pd.Series((person.right == person.choices)[answered])
    return is_right.groupby(np.array(person.blocks)[answered]).mean()


def _unanswered(person: Person) -> Person:
    """An impostor answers where this person did, and takes as long."""
    asked = [each != NO_ANSWER for each in person.choices]
    return replace(person, participant="", is_choice=asked, choices=[NO_ANSWER] * len(asked))


def of_design(people: pd.DataFrame, design: Design, settings: Describing) -> Iterator[Condition]:
    """For finished fits, which hold neither trials nor accuracy."""
    for name, own in people.groupby("condition"):
        if name not in ("aligned", "misaligned"):
            raise InputError(
                "Impostors of finished fits take the trials of `design`, so the conditions must be "
                f"aligned and misaligned, not {listing(people['condition'].unique())}."
            )
        if len(accuracy := settings.accuracy.get(name, [])) != design.blocks:
            raise InputError(
                f"`impostors.accuracy.{name}` needs a share for each of the {design.blocks} blocks "
                "of `design`."
            )
        lists = (trial_list(design, settings.seed, number, "impostor") for number in count())
        templates = (yet_to_answer(each, "") for each in lists if each.alignment == name)
        size, blocks = settings.participants or min(len(own), MOST), range(1, design.blocks + 1)
        yield Condition(name, list(blocks), accuracy, None, list(islice(templates, size)))


def main(job: Job, settings: Describing) -> None:
    """Write down what impostors must match in each condition, and whose trials they take."""
    given, about = read_inputs(job)
    people = kept_people(given["participants"], about)
    if settings.design:
        found = list(of_design(people, settings.design, settings))
        about = replace(about, has_features=True, has_positions=True)
    else:
        found = list(of_trials(people, given["trials"], settings))
    if not found:
        raise InputError("Impostors need a participant who was kept and can be fitted.")
    CONDITIONS.write(job.output("conditions.json"), found)
    INFO.write(job.output("about.json"), about)
