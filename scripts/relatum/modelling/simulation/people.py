"""Simulated participants: a model's choices on a trial list, or on a real person's trials."""

from dataclasses import replace
from functools import partial

import numpy as np

from relatum.alignment.experiment.design import Design, TrialList, trial_list
from relatum.alignment.experiment.space import unit_scale
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.job import Job, edited_during_run
from relatum.core.seeds import stream
from relatum.data.info import INFO
from relatum.modelling.models.leakage_check import refuse_peeking
from relatum.modelling.models.model import Model
from relatum.modelling.models.ranges import draw
from relatum.modelling.models.simulate_choices import act, sample_choices
from relatum.modelling.models.spec import Ranges, Values
from relatum.modelling.person import INDEX, NO_ANSWER, PEOPLE, Person, Truth, write_people
from relatum.modelling.simulation.records import (
    EXPERIMENTS,
    MEMBERS,
    Cohort,
    Member,
    Recovering,
    Replicates,
    Scores,
)


def simulated_id(number: int) -> str:
    return f"simulated{number + 1:05}"


def generator_of(number: int, shares: dict[str, float], seed: int) -> str:
    """The model that a cohort's member follows."""
    names = sorted(shares)
    weights = np.array([shares[name] for name in names])
    return names[stream(seed, "generator", number).choice(len(names), p=weights / weights.sum())]


def yet_to_answer(trials: TrialList, participant: str) -> Person:
    places, homes = trials.houses.tolist(), trials.homes.tolist()
    items, blocks, is_choice = (a.tolist() for a in (trials.items, trials.blocks, trials.is_choice))
    no_answers = [NO_ANSWER] * len(items)
    return Person(participant, places, places, homes, items, blocks, is_choice, no_answers)


def simulate(model: Model, template: Person, ranges: Ranges, seed: int) -> Person:
    """Someone with the template's id and trials, and parameters drawn from these ranges."""
    rng = stream(seed, "simulated choices", template.participant, model.name)
    values = {name: draw(each, rng) for name, each in model.within(ranges).items()}
    return simulate_at(model, template, values, rng, seed)


def simulate_at(
    model: Model, template: Person, values: Values, rng: np.random.Generator, seed: int
) -> Person:
    person, _ = act(model, template, values, rng, partial(_weights, model, template, seed))
    if model.reads_choices:
        refuse_peeking(model, person.task, values)
    return replace(person, truth=Truth(model.name, values))


def take_part(
    model: Model, trials: TrialList, participant: str, ranges: Ranges, seed: int
) -> tuple[Person, bool]:
    """A simulated person, and whether they then chose the right new house."""
    person = simulate(model, yet_to_answer(trials, participant), ranges, seed)
    values, options = person.truth.parameters or {}, unit_scale(trials.new_houses, trials.houses)
    same_learner = _weights(model, person, seed)
    probabilities = model.generalise(person.task, values, same_learner, options[0], options)
    rng = stream(seed, "simulated generalisation", participant, model.name)
    return person, bool(sample_choices(probabilities, rng.random(1), model, values) == 0)


def cohort_members(model: Model, cohort: Cohort) -> list[Member]:
    """Those who follow this model."""
    members, seed = [], cohort.seed
    for number in range(cohort.participants):
        if generator_of(number, cohort.shares, seed) == model.name:
            trials = trial_list(cohort.design, seed, number)
            person, right = take_part(model, trials, simulated_id(number), cohort.ranges, seed)
            values = person.truth.parameters or {}
            members.append(Member(number, person.choices, right, model.name, values))
    return members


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


def experiment(
    model: Model, design: Design, ranges: Ranges, seed: int, replicate: int, size: int
) -> Scores:
    scores = Scores([], [], [])
    for number in range(size):
        trials = trial_list(design, seed, number, "power", replicate)
        person, right = take_part(model, trials, f"power {replicate} {number}", ranges, seed)
        chosen = np.array(person.choices)[trials.is_choice]
        homes = trials.homes[trials.items[trials.is_choice]]
        distances = np.linalg.norm(trials.houses[chosen] - trials.houses[homes], axis=1)
        scores.accuracy.append((chosen == homes).mean())
        scores.distance_error.append(distances.mean())
        scores.generalised.append(right)
    return scores


def _weights(model: Model, person: Person, seed: int) -> np.random.Generator:
    return stream(seed, "simulated weights", person.participant, model.name)


def simulate_people(job: Job, settings: Cohort) -> None:
    """Simulate those members of a cohort who follow one model."""
    model = Model(settings.model)
    model.store(MEMBERS, job.outputs[0], cohort_members(model, settings))


def simulate_power(job: Job, settings: Replicates) -> None:
    """Simulate a batch of whole experiments from one model."""
    it = settings.experiments
    model, replicates = Model(it.model), range(settings.first, settings.stop)
    scores = [experiment(model, it.design, it.ranges, it.seed, i, it.size) for i in replicates]
    model.store(EXPERIMENTS, job.outputs[0], scores)


def simulate_recovery(job: Job, settings: Recovering) -> None:
    """Simulate one model's people on a data set's own trial sequences."""
    model, names = Model(settings.model), INDEX.read(job.inputs[0] / "index.json").people
    if digest(names) != settings.templates:
        raise edited_during_run("The data set")
    templates = [PEOPLE.read(job.inputs[0] / f"{name}.json")[0] for name in names]
    people = recovery_cohort(model, templates, settings.count, settings.ranges, settings.seed)
    model.store(PEOPLE, job.outputs[0], people)


def list_simulated(job: Job, size: int) -> None:
    """Write the people simulated for recovery to files of a few each, one for each fitting job."""
    people = PEOPLE.read(job.inputs[0])
    batches = (people[first : first + size] for first in range(0, len(people), size))
    write_people(job.outputs[0], batches, INFO.read(job.input("about.json")))
