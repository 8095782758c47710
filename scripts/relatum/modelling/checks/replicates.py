"""The choices of learners from each person's posterior, on that person's trials.

They are kept whole, so that a new curve to check needs no model to run again.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.stored import atomic
from relatum.modelling.estimation.batches import is_persons
from relatum.modelling.estimation.evidence_records import MILLION, Evidence
from relatum.modelling.estimation.fit_files import Fitted, read_evidence, read_index
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs
from relatum.modelling.models.simulate_choices import sample_choices, simulate_choices
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.person import NO_ANSWER, PEOPLE, Person, with_outcomes

LEARNERS = 48  # for each person


class Replicate(NamedTuple):
    """By learner and trial. A trial that the person missed stays missed."""

    choices: np.ndarray
    rewards: np.ndarray  # all NaN if the model was shown none of its own


Replicates = dict[str, Replicate]  # by participant


@dataclass(frozen=True)
class Replicating:
    """What the job of one model is told."""

    weighed: Fitted
    model: ModelSpec
    seed: int


def are_needed(curves: Collection[str], within: Collection[str], lacks: Collection[str]) -> bool:
    """Whether there is more to check than the blocks, whose checks the evidence has stored."""
    return bool(curves or set(within) - {"block"} or "rewards" not in lacks)


def are_led(lacks: Collection[str]) -> bool:
    """Whether learners must follow the person's choices, since no other would have a reward. Each
    of their choices is then the next after the person's last."""
    return "outcomes" in lacks


def replicate(
    model: Model, person: Person, record: Evidence, is_led: bool, rng: Generator
) -> Replicate | None:
    """None if every learner fails."""
    quantiles = [np.resize(it.quantiles, LEARNERS) for it in record.posteriors.values()]
    points = (np.reshape(quantiles, (-1, LEARNERS)).T + 0.5) / MILLION
    values, is_missed = ranges.values_at(model.parameters, points), person.task.choices < 0
    uniforms = np.where(is_missed, np.nan, rng.random((LEARNERS, len(is_missed))))
    rewards = np.full(uniforms.shape, np.nan)
    if model.file and not model.steps:  # which finds out whether it reads choices
        model.predict_watched(person.task, values[0], rng)
    if model.steps and not is_led:
        payoffs = person.draw_payoffs(rng, LEARNERS) if person.outcomes else None
        draws, trials = ranges.draws_at(model.parameters, points), model.steps.trials(person)
        choices = model.steps.run(
            trials, draws, LEARNERS, uniforms=uniforms, payoffs=payoffs
        ).choices
        rewards = rewards if payoffs is None else paid(payoffs, choices)
    elif model.reads_choices and not is_led:
        learners = (partial(default_rng, it) for it in rng.integers(2**63, size=LEARNERS))
        pairs = zip(values, learners, strict=True)
        acted = [simulate_choices(model, person, own, rng, it)[0].task for own, it in pairs]
        choices, rewards = (
            np.array([it.choices for it in acted]),
            np.array([it.rewards for it in acted]),
        )
    else:
        found = np.vstack([it.probabilities for it in runs(model, person, values, rng)])
        if not len(sound := np.flatnonzero(np.isfinite(found).all((1, 2)))):
            return None
        choices = sample_choices(found[np.resize(sound, LEARNERS)], uniforms[..., None], model, {})
    choices = np.where(is_missed, NO_ANSWER, choices).astype(np.int16)
    return Replicate(choices, np.where(is_missed, np.nan, rewards).astype(np.float32))


def paid(payoffs: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """By learner and trial, the payoff of the option that was chosen."""
    found = np.take_along_axis(payoffs, choices[..., None], 2)[..., 0]
    return np.where(choices == NO_ANSWER, np.nan, found)


def replicates(
    model: Model, people: Iterable[Person], records: Iterable[Evidence], is_led: bool, seed: int
) -> Replicates:
    """For those of the people who have a posterior, and on whose trials the model does not fail."""
    own_records = (it for it in records if it.model == model.name)
    found, by_name = (
        {},
        {it.participant: it for it in own_records if np.isfinite(it.estimate.value)},
    )
    for person in (it for it in people if it.participant in by_name):
        rng = stream(seed, "replicates", who := person.participant, model.name)
        try:
            if own := replicate(model, person, by_name[who], is_led, rng):
                found[who] = own
        except InputError as error:
            if not is_persons(error, model):
                raise
    return found


def read(path: Path) -> Replicates:
    """Those that `main` wrote."""
    try:
        with np.load(path) as file:
            names = enumerate(file["participants"].tolist())
            return {who: Replicate(file[f"choices{i}"], file[f"rewards{i}"]) for i, who in names}
    except Exception:
        raise InputError(f"{path} is damaged. Delete it and run again to redo it.") from None


def main(job: Job, settings: Replicating) -> None:
    """Store one model's replicates of everyone."""
    folder, fitted = job.outputs[0].parents[1], settings.weighed
    index, records = read_index(folder), read_evidence(folder, "data", [fitted])
    files = index.in_view(with_outcomes(fitted.view, index.lacks))
    people = (it for file in files for it in PEOPLE.read(folder / f"people/data/{file}.json"))
    found = replicates(Model(settings.model), people, records, are_led(index.lacks), settings.seed)
    arrays = {
        f"{name}{i}": array
        for i, it in enumerate(found.values())
        for name, array in it._asdict().items()
    }
    with atomic(job.outputs[0]) as partial_file:
        np.savez_compressed(partial_file, participants=np.array(list(found), str), **arrays)
