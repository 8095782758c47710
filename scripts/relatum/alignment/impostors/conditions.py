"""What impostors must match in each condition, and whose trials they take."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pandas as pd

from relatum.alignment.data.people import fittable_people
from relatum.alignment.data.person import NO_ANSWER, Person
from relatum.alignment.experiment.design import Design, trial_list
from relatum.alignment.impostors.records import Condition, Describing
from relatum.alignment.simulation.people import yet_to_answer
from relatum.core.errors import InputError, listing
from relatum.core.seeds import stream
from relatum.core.tables import Tables

MOST = 40  # in a condition, unless the config asks for a number


def of_trials(people: pd.DataFrame, tables: Tables, settings: Describing) -> Iterator[Condition]:
    fittable = {each.participant: each for each in fittable_people(tables["trials"])}
    people = people[people["participant"].isin(fittable)]
    for name, own in people.groupby("condition"):
        scores = tables["scores"][tables["scores"]["participant"].isin(own["participant"])]
        by_block, by_person = (
            scores.groupby(key)["accuracy"].mean() for key in ("block", "participant")
        )
        order = stream(settings.seed, "impostor templates", name).permutation(own["participant"])
        chosen = np.resize(order, settings.participants or min(len(own), MOST))
        templates = [_unanswered(fittable[each]) for each in chosen]
        square = float((by_person**2).mean())
        yield Condition(name, by_block.index.tolist(), by_block.tolist(), square, templates)


def _unanswered(person: Person) -> Person:
    return replace(person, participant="", choices=[NO_ANSWER] * len(person.choices))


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
