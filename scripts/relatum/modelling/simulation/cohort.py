"""A simulated cohort on a file's trial sequences: its templates, and its trial table."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import pandas as pd

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import write_table
from relatum.data.columns import axes_of
from relatum.data.files import read_inputs
from relatum.data.import_log import ImportLog
from relatum.data.info import INFO, DatasetInfo
from relatum.data.overview import overview
from relatum.modelling.models.spec import Values
from relatum.modelling.people import LearningTrials, read_people
from relatum.modelling.person import NO_ANSWER, NO_OUTCOMES, PEOPLE, Listing, Person
from relatum.modelling.simulation.people import simulated_id
from relatum.modelling.simulation.records import TEMPLATES, Template, Templates

NOTE = "Simulated people take the file's learning trials, with no times and no generalisation."


def templates_of(
    trials: pd.DataFrame, about: DatasetInfo, listing: Listing, levels: dict[str, list[str]]
) -> Templates:
    """The trial sequences of those who had every cell of these `levels`, by within factor."""
    people, lacks = read_people(trials, about, listing)
    learning = trials[trials["kind"] != "generalise"]
    numbers = {cell: i for i, cell in enumerate(product(*levels.values()))}
    rows, found = learning.groupby("participant").indices, []
    for person in people:
        own = learning.iloc[rows[person.participant]]
        pairs = zip(own[list(levels)].to_numpy(object), person.is_choice, strict=True)
        cells = [numbers.get(tuple(cell), -1) if asked else -1 for cell, asked in pairs]
        between = own[about.between].iloc[0]
        if len(set(cells) - {-1}) == len(numbers) and between.notna().all():
            unanswered = replace(person, choices=[NO_ANSWER] * len(cells), rt=None)
            found.append(Template(unanswered, list(between), cells))
    if not found:
        raise InputError("Simulated people need the trials of someone who can be fitted.")
    untold = ("rt", "reward") if "outcomes" in lacks else ("rt",)
    return Templates(
        found,
        lacks,
        [about.name(each) for each in about.between],
        {about.name(name): len(each) for name, each in levels.items()},
        [each for each in about.measures if each not in untold],
    )


def list_templates(job: Job, listing: Listing) -> None:
    """Write down the trial sequences that a simulated cohort takes."""
    given, about = read_inputs(job)
    templates = templates_of(given["trials"], about, listing, {})
    if "outcomes" in templates.lacks:
        raise InputError(NO_OUTCOMES)
    TEMPLATES.write(job.outputs[0], templates)


def cohort_trials(people: list[Person], templates: Templates, trials: pd.DataFrame) -> pd.DataFrame:
    """Each simulated person's copy of their template's rows, with their own choices and rewards."""
    learning, parts = LearningTrials(trials), []
    by_id = {each.participant: each for each in people}
    for number in range(len(people)):
        person = by_id[simulated_id(number)]
        rows = learning.rows[templates.taken_by(number).person.participant]
        own, axes = learning.options_of(rows), axes_of("response", trials)
        chosen = [
            [None] * len(axes) if it == NO_ANSWER else learning.options.all[own[it]]
            for it in person.choices
        ]
        part = learning.table.iloc[rows].assign(participant=person.participant, simulated=True)
        part[axes] = pd.DataFrame(chosen, part.index, axes).astype(part[axes].dtypes)
        parts.append(part.assign(reward=person.task.rewards) if "reward" in part else part)
    return pd.concat(parts, ignore_index=True).astype({"block": "Int64"})


def generating_parameters(truths: Iterable[tuple[str, str, Values]]) -> pd.DataFrame:
    """The table of each simulated person's id, generating model and parameters."""
    return pd.DataFrame(
        {"participant": who, "generator": generator, "simulated": True} | parameters
        for who, generator, parameters in truths
    )


def assemble(
    people: list[Person], templates: Templates, trials: pd.DataFrame, about: DatasetInfo
) -> tuple[pd.DataFrame, DatasetInfo]:
    """The cohort's trial table and its description, from those of the file."""
    trials = cohort_trials(people, templates, trials)
    personal = {"rt", "age", "gender"} - {*about.factors, *about.covariates, *about.further}
    trials = trials.drop(columns=list(personal), errors="ignore")
    between = [name for name in about.between if trials[name].nunique() > 1]
    return trials, replace(about, between=between, simulated=True, has_times=False, notes=[NOTE])


def main(job: Job) -> None:
    """Join a cohort's simulated members into the trial table."""
    given, about = read_inputs(job)
    parts = [path for path in job.inputs if path.match("simulated/cohort/*/*")]
    people = sorted(
        (it for path in parts for it in PEOPLE.read(path)), key=lambda it: it.participant
    )
    templates = TEMPLATES.read(job.input("templates.json"))
    trials, about = assemble(people, templates, given["trials"], about)
    write_table(job.output("trials.csv"), trials)
    write_text(job.output("reading.txt"), overview(trials, about, ImportLog()))
    INFO.write(job.output("about.json"), about)
    truths = ((it.participant, it.truth.generator, it.truth.parameters or {}) for it in people)
    write_table(job.output("generating_parameters.csv"), generating_parameters(truths))
