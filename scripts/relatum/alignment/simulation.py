"""Simulated participants on the paper's design: a cohort, and whole experiments for power."""

from dataclasses import dataclass

import numpy as np

from relatum.alignment.experiment.design import Design, TrialList, trial_list
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.stored import Stored
from relatum.modelling.models.model import Model
from relatum.modelling.models.simulate_choices import sample_choices
from relatum.modelling.models.spec import ModelSpec, Ranges, Values
from relatum.modelling.person import NO_ANSWER, Person, unit_scale
from relatum.modelling.simulation.people import generator_of, learner_of, simulate, simulated_id


@dataclass(frozen=True)
class Cohort:
    """The settings of those members of a cohort who follow one model."""

    model: ModelSpec
    ranges: Ranges
    seed: int
    design: Design
    participants: int
    shares: dict[str, float]  # of all the cohort's models


@dataclass(frozen=True)
class Experiments:
    """The settings of one model's simulated experiments."""

    model: ModelSpec
    ranges: Ranges
    seed: int
    design: Design
    size: int


@dataclass(frozen=True)
class Replicates:
    """A batch of those experiments, by their numbers."""

    experiments: Experiments
    first: int
    stop: int


@dataclass(frozen=True)
class Member:
    """One person of a cohort."""

    number: int
    choices: list[int]
    generalised: bool
    generator: str
    parameters: Values


@dataclass(frozen=True)
class Scores:
    """One experiment: each person's means and their generalisation, in list order."""

    accuracy: list[float]
    distance_error: list[float]
    generalised: list[bool]


MEMBERS, EXPERIMENTS = Stored(list[Member]), Stored(list[Scores])


def yet_to_answer(trials: TrialList, participant: str) -> Person:
    """Someone with this trial list and no choices."""
    places, homes = trials.houses.tolist(), trials.homes.tolist()
    items, blocks, is_choice = (a.tolist() for a in (trials.items, trials.blocks, trials.is_choice))
    no_answers = [NO_ANSWER] * len(items)
    return Person(participant, places, places, homes, items, blocks, is_choice, no_answers)


def take_part(
    model: Model, trials: TrialList, participant: str, ranges: Ranges, seed: int
) -> tuple[Person, bool]:
    """A simulated person, and whether they then chose the right new house."""
    person = simulate(model, yet_to_answer(trials, participant), ranges, seed)
    values, options = person.truth.parameters or {}, unit_scale(trials.new_houses, trials.houses)
    same_learner = learner_of(model, person, seed)
    probabilities = model.generalise(person.task, values, same_learner, options[0], options)
    rng = stream(seed, "simulated generalisation", participant, model.name)
    return person, bool(sample_choices(probabilities, rng.random(1), model, values) == 0)


def cohort_members(model: Model, cohort: Cohort) -> list[Member]:
    """The members of a cohort who follow this model."""
    members, seed = [], cohort.seed
    for number in range(cohort.participants):
        if generator_of(number, cohort.shares, seed) == model.name:
            trials = trial_list(cohort.design, seed, number)
            person, right = take_part(model, trials, simulated_id(number), cohort.ranges, seed)
            values = person.truth.parameters or {}
            members.append(Member(number, person.choices, right, model.name, values))
    return members


def experiment(
    model: Model, design: Design, ranges: Ranges, seed: int, replicate: int, size: int
) -> Scores:
    """One simulated experiment of this size."""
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
