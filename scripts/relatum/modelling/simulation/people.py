"""Simulated participants: a model's choices on the trials that real people had."""

from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from relatum.core.digests import digest
from relatum.core.errors import InputError, listing
from relatum.core.job import Job, edited_during_run
from relatum.core.records import to_json
from relatum.core.seeds import stream
from relatum.modelling.models.leakage_check import refuse_peeking
from relatum.modelling.models.model import Model
from relatum.modelling.models.ranges import draw
from relatum.modelling.models.simulate_choices import simulate_choices
from relatum.modelling.models.spec import Ranges, Values
from relatum.modelling.person import INDEX, NO_ANSWER, PEOPLE, Person, Truth, View, write_people
from relatum.modelling.simulation.records import (
    SIMULATED_BATCH,
    STUDIES,
    TEMPLATES,
    Population,
    Recovering,
    Studies,
    Study,
    Template,
    Templates,
)


def simulated_id(number: int) -> str:
    """The participant id of a simulated person, who are numbered from 0."""
    return f"simulated{number + 1:05}"


def generator_of(number: int, shares: dict[str, float], seed: int) -> str:
    """The model that a cohort's member follows."""
    names = sorted(shares)
    weights = np.array([shares[name] for name in names])
    return names[stream(seed, "generator", number).choice(len(names), p=weights / weights.sum())]


def learner_of(model: Model, person: Person, seed: int) -> np.random.Generator:
    """The generator of a simulated person's own noise, such as a network's first weights."""
    return stream(seed, "simulated weights", person.participant, model.name)


def simulate(
    model: Model, template: Person, ranges: Ranges, seed: int, checked: bool = True
) -> Person:
    """Someone with the template's id and trials, and parameters drawn from these ranges."""
    rng = stream(seed, "simulated choices", template.participant, model.name)
    values = {name: draw(each, rng) for name, each in model.within(ranges).items()}
    return simulate_at(model, template, values, rng, seed, checked)


def simulate_at(
    model: Model,
    template: Person,
    values: Values,
    rng: np.random.Generator,
    seed: int,
    checked: bool = True,
) -> Person:
    """Someone with the template's id and trials, and these parameters. If `checked`, the model is
    tested for peeking on them."""
    learner = partial(learner_of, model, template, seed)
    person, _ = simulate_choices(model, template, values, rng, learner)
    if checked and model.reads_choices:
        refuse_peeking(model, person.task, values)
    return replace(person, truth=Truth(model.name, values))


def recovery_cohort(
    model: Model, templates: list[Person], count: int, ranges: Ranges, seed: int
) -> list[Person]:
    """Each takes the trials of one of a data set's people, in a random order of those."""
    if not templates:
        raise InputError("Recovery needs a participant who can be fitted, and there is none.")
    order = stream(seed, "recovery templates").permutation(len(templates))
    return [
        simulate(model, replace(templates[which], participant=simulated_id(number)), ranges, seed)
        for number, which in enumerate(np.resize(order, count))
    ]


def _member(
    model: Model, it: Population, templates: Templates, taken: Template, who: str, checked: bool
) -> Person:
    ranges = dict(it.ranges)
    for factor, level in zip(templates.between, taken.levels, strict=True):
        ranges |= it.by_level.get(factor, {}).get(level, {})
    template = replace(taken.person.in_view([*it.view, "outcomes"]), participant=who)
    return simulate(model, template, ranges, it.seed, checked)


def cohort(model: Model, it: Population, templates: Templates) -> list[Person]:
    """The members of a simulated cohort who follow this model."""
    return [
        _member(model, it, templates, templates.taken_by(number), simulated_id(number), True)
        for number in range(it.size)
        if generator_of(number, it.shares, it.seed) == model.name
    ]


def study(model: Model, it: Population, templates: Templates, replicate: int) -> Study:
    """One simulated study. Each person takes a trial sequence drawn from their between cell."""
    found: Study = {name: [] for name in templates.measures}
    for number in range(it.size):
        group, who = templates.group_of(number), f"power {replicate} {number}"
        taken = group[stream(it.seed, "template", who).integers(len(group))]
        person = _member(model, it, templates, taken, who, checked=number == 0)
        scores, cells = trial_scores(person), np.array(taken.cells)
        for name, means in found.items():
            counted = (cells >= 0) & ~np.isnan(scores[name])
            sums, counts = (
                np.bincount(cells[counted], weights, prod(templates.within.values()))
                for weights in (scores[name][counted], None)
            )
            means.append((sums / np.where(counts > 0, counts, np.nan)).tolist())
    return found


def trial_scores(person: Person) -> dict[str, np.ndarray]:
    """Each measure by trial, with NaN where the trial has none."""
    options, choices, right = np.array(person.options), np.array(person.choices), person.right
    unscored = np.where(right == NO_ANSWER, np.nan, 0)
    return {
        "accuracy": (choices == right) + unscored,
        "distance_error": np.linalg.norm(options[choices] - options[right], axis=1) + unscored,
        "reward": person.task.rewards,
    }


def _read_templates(path: Path, it: Population) -> Templates:
    if digest(to_json(templates := TEMPLATES.read(path))) != it.templates:
        raise edited_during_run("The data set")
    check_levels(it, templates)
    return templates


def check_levels(it: Population, templates: Templates) -> None:
    """Refuse a `by_level` that names what the data do not have."""
    for factor, levels in it.by_level.items():
        if factor not in templates.between:
            known = listing(templates.between) or "none"
            raise InputError(f"`by_level` names {factor}, and the between factors are {known}.")
        given = {each.levels[templates.between.index(factor)] for each in templates.people}
        if other := sorted(levels.keys() - given):
            raise InputError(
                f"`by_level` names {listing(other)}, and {factor} has {listing(sorted(given))}."
            )


def simulate_people(job: Job, settings: Population) -> None:
    """Simulate those members of a cohort who follow one model."""
    model, templates = Model(settings.model), _read_templates(job.inputs[0], settings)
    model.store(PEOPLE, job.outputs[0], cohort(model, settings, templates))


def simulate_power(job: Job, settings: Studies) -> None:
    """Simulate a batch of whole studies from one model."""
    it = settings.population
    model, templates = Model(it.model), _read_templates(job.inputs[0], it)
    studies = [study(model, it, templates, each) for each in range(settings.first, settings.stop)]
    model.store(STUDIES, job.outputs[0], studies)


def simulate_recovery(job: Job, settings: Recovering) -> None:
    """Simulate one model's people on a data set's own trial sequences."""
    model, index = Model(settings.model), INDEX.read(job.inputs[0] / "index.json")
    views = {digest(names): names for names in (index.people, *index.views.values())}
    if settings.templates not in views:
        raise edited_during_run("The data set")
    templates = [PEOPLE.read(job.inputs[0] / f"{it}.json")[0] for it in views[settings.templates]]
    people = recovery_cohort(model, templates, settings.count, settings.ranges, settings.seed)
    model.store(PEOPLE, job.outputs[0], people)


def list_simulated(job: Job, views: list[View]) -> None:
    """Write simulated people to files of a few each, one for each fitting job. The second input
    is the index of the real people, or its folder."""
    people, size = PEOPLE.read(job.inputs[0]), SIMULATED_BATCH
    index = job.inputs[1] / "index.json" if job.inputs[1].is_dir() else job.inputs[1]
    batches = (people[first : first + size] for first in range(0, len(people), size))
    write_people(job.outputs[0], batches, INDEX.read(index).lacks, views)
