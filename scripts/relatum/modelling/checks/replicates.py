"""The choices of learners from each person's pooled posterior, on that person's trials.

They are kept whole, so that a new curve to check needs no model to run again.
"""

from collections.abc import Collection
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
from relatum.modelling.estimation.fit_files import read_index
from relatum.modelling.evidence.runner import Runner, in_cells
from relatum.modelling.evidence.samples import Sample, read_arrays
from relatum.modelling.evidence.sampling import Member, Sampling, read_alone, read_members
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs
from relatum.modelling.models.simulate_choices import sample_choices, simulate_choices
from relatum.modelling.models.spec import Values
from relatum.modelling.person import NO_ANSWER, Person
from relatum.stats.importance import resample

LEARNERS = 48  # for each person


class Replicate(NamedTuple):
    """By learner and trial. A trial that the person missed stays missed."""

    choices: np.ndarray
    rewards: np.ndarray  # all NaN if the model was shown none of its own


Replicates = dict[str, Replicate]  # by participant


def are_needed(curves: Collection[str], within: Collection[str], lacks: Collection[str]) -> bool:
    """Whether there is more to check than the blocks, whose checks the evidence has stored."""
    return bool(curves or set(within) - {"block"} or "rewards" not in lacks)


def are_led(lacks: Collection[str]) -> bool:
    """Whether learners must follow the person's choices, since no other would have a reward. Each
    of their choices is then the next after the person's last."""
    return "outcomes" in lacks


def replicate(
    model: Model,
    person: Person,
    points: np.ndarray,
    cells: np.ndarray,
    is_led: bool,
    rng: Generator,
) -> Replicate | None:
    """`points` are by learner, within cell and parameter, and `cells` by trial. None if every
    learner fails."""
    is_missed = person.task.choices < 0
    uniforms = np.where(is_missed, np.nan, rng.random((LEARNERS, len(cells))))
    choices, rewards = np.full(uniforms.shape, NO_ANSWER), np.full(uniforms.shape, np.nan)
    if steps := model.steps:
        draws = ranges.draws_at(model.parameters, np.concatenate(list(points)))
        run = partial(steps.run, steps.trials(person), draws, LEARNERS, cells=cells)
        if is_led:
            choices = sample_choices(run(keep=True).probabilities, uniforms[..., None], model, {})
        else:
            payoffs = person.draw_payoffs(rng, LEARNERS) if person.outcomes else None
            choices = run(uniforms=uniforms, payoffs=payoffs).choices
            rewards = rewards if payoffs is None else paid(payoffs, choices)
    for cell in () if steps else range(points.shape[1]):  # each has fresh learners of its own
        values, own = ranges.values_at(model.parameters, points[:, cell]), cells == cell
        if not (found := _by_predict(model, person, values, uniforms, is_led, rng)):
            return None
        choices[:, own], rewards[:, own] = found.choices[:, own], found.rewards[:, own]
    choices = np.where(is_missed, NO_ANSWER, choices).astype(np.int16)
    return Replicate(choices, np.where(is_missed, np.nan, rewards).astype(np.float32))


def _by_predict(
    model: Model,
    person: Person,
    values: list[Values],
    uniforms: np.ndarray,
    is_led: bool,
    rng: Generator,
) -> Replicate | None:
    if model.file:  # which finds out whether it reads choices
        model.predict_watched(person.task, values[0], rng)
    if model.reads_choices and not is_led:
        learners = (partial(default_rng, it) for it in rng.integers(2**63, size=LEARNERS))
        pairs = zip(values, learners, strict=True)
        acted = [simulate_choices(model, person, own, rng, it)[0].task for own, it in pairs]
        return Replicate(*np.stack([(it.choices, it.rewards) for it in acted], 1))
    found = np.vstack([it.probabilities for it in runs(model, person, values, rng)])
    if not len(sound := np.flatnonzero(np.isfinite(found).all((1, 2)))):
        return None
    choices = sample_choices(found[np.resize(sound, LEARNERS)], uniforms[..., None], model, {})
    return Replicate(choices, np.full(uniforms.shape, np.nan))


def paid(payoffs: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """By learner and trial, the payoff of the option that was chosen."""
    found = np.take_along_axis(payoffs, choices[..., None], 2)[..., 0]
    return np.where(choices == NO_ANSWER, np.nan, found)


def replicates(member: Member, alone: Sample, is_led: bool, seed: int) -> Replicates:
    """For those whose posterior holds, and on whose trials the model does not fail."""
    found, model = {}, member.model
    assert model
    runner = Runner(model, member.people, member.regression, stream(seed))
    for number, weights in enumerate(member.posterior_weights(alone)):
        if weights is None or not (pool := alone.pools[0][number]):
            continue
        person, (cells, loadings) = runner.people[number], runner.cells(number)
        rng = stream(seed, "replicates", person.participant, model.name)
        logits = pool.logits[rng.permutation(resample(weights, LEARNERS, rng))]
        try:
            if own := replicate(model, person, in_cells(logits, loadings), cells, is_led, rng):
                found[person.participant] = own
        except InputError as error:
            if not is_persons(error, model):
                raise
    return found


def read(path: Path) -> Replicates:
    """Those that `main` wrote."""
    arrays = read_arrays(path)
    names = enumerate(arrays["participants"].tolist())
    return {who: Replicate(arrays[f"choices{i}"], arrays[f"rewards{i}"]) for i, who in names}


def main(job: Job, settings: Sampling) -> None:
    """Store one model's replicates of those who were kept."""
    members, found = read_members(folder := job.outputs[0].parents[1], settings), {}
    for member, alone in zip(members, read_alone(folder, members), strict=True):
        found = replicates(member, alone, are_led(read_index(folder).lacks), settings.seed)
    arrays = {
        f"{name}{i}": array
        for i, it in enumerate(found.values())
        for name, array in it._asdict().items()
    }
    with atomic(job.outputs[0]) as partial_file:
        np.savez_compressed(partial_file, participants=np.array(list(found), str), **arrays)
