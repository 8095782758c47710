"""Simulated participants: a model's choices on a trial list, or on a real person's trials."""

from dataclasses import replace
from typing import Any

import numpy as np

from relatum.alignment import search
from relatum.alignment.design import Design, TrialList, trial_list
from relatum.alignment.model import Model
from relatum.alignment.person import NO_ANSWER, Person, unit_scale
from relatum.errors import InputError
from relatum.seeds import stream

Ranges = dict[str, Any]


def simulated_id(number: int) -> str:
    return f"simulated{number + 1:05}"


def generator_of(number: int, shares: dict[str, float], seed: int) -> str:
    """The model that a cohort's member follows."""
    names = sorted(shares)
    weights = np.array([shares[name] for name in names])
    return names[stream(seed, "generator", number).choice(len(names), p=weights / weights.sum())]


def simulate(model: Model, template: Person, ranges: Ranges, seed: int) -> Person:
    """Someone with the template's id and trials, and parameters drawn from these ranges."""
    rng = stream(seed, "simulated choices", template.participant, model.name)
    values = {name: search.draw(each, rng) for name, each in model.within(ranges).items()}
    probabilities = model.predict(template.task, values, _weights(model, template, seed))
    choices = np.where(template.is_choice, _sample(probabilities, rng, model, values), NO_ANSWER)
    truth = {"generator": model.name, "parameters": values}
    return replace(template, choices=choices.tolist(), truth=truth)


def take_part(
    model: Model, trials: TrialList, participant: str, ranges: Ranges, seed: int
) -> tuple[Person, bool]:
    """A simulated person, and whether they then chose the right new house."""
    person = simulate(model, trials.person(participant), ranges, seed)
    values, options = person.truth["parameters"], unit_scale(trials.new_houses, trials.houses)
    same_learner = _weights(model, person, seed)
    probabilities = model.generalise(person.task, values, same_learner, options[0], options)
    rng = stream(seed, "simulated generalisation", participant, model.name)
    return person, bool(_sample(probabilities, rng, model, values) == 0)


def cohort_members(
    model: Model, design: Design, cohort: dict[str, Any], seed: int
) -> list[dict[str, Any]]:
    """The answers of those members who follow this model."""
    members = []
    for number in range(cohort["participants"]):
        if generator_of(number, cohort["models"], seed) == model.name:
            trials, ranges = trial_list(design, seed, number), cohort["parameters"][model.name]
            person, right = take_part(model, trials, simulated_id(number), ranges, seed)
            answers = {"choices": person.choices, "generalised": right}
            members.append({"number": number, **answers, **person.truth})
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
) -> dict[str, list[float]]:
    """Each person's mean accuracy and distance, and their generalisation, in list order."""
    scores: dict[str, list[float]] = {"accuracy": [], "distance_error": [], "generalised": []}
    for number in range(size):
        trials = trial_list(design, seed, number, "power", replicate)
        person, right = take_part(model, trials, f"power {replicate} {number}", ranges, seed)
        chosen = np.array(person.choices)[trials.is_choice]
        homes = trials.homes[trials.items[trials.is_choice]]
        distances = np.linalg.norm(trials.houses[chosen] - trials.houses[homes], axis=1)
        scores["accuracy"].append((chosen == homes).mean())
        scores["distance_error"].append(distances.mean())
        scores["generalised"].append(right)
    return scores


def _weights(model: Model, person: Person, seed: int) -> np.random.Generator:
    return stream(seed, "simulated weights", person.participant, model.name)


def _sample(
    probabilities: np.ndarray, rng: np.random.Generator, model: Model, values: dict[str, float]
) -> np.ndarray:
    if np.isnan(probabilities).any():
        raise InputError(
            f"The model `{model.name}` gave NaN at {values}, so nobody can be simulated there. "
            "Narrow the `parameters` that it is simulated with."
        )
    cumulative = probabilities.cumsum(-1)
    threshold = rng.random((*cumulative.shape[:-1], 1)) * cumulative[..., -1:]
    return (cumulative <= threshold).sum(-1)
