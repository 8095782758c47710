"""A model's evidence for one person: the mean likelihood over its prior and its random starts.

The same weighted draws give the posterior, its predictions, and the score of held-out choices.
"""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator, default_rng

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.modelling.estimation.batches import WeighBatch, complete, is_persons
from relatum.modelling.estimation.evidence_records import (
    EVIDENCE,
    MILLION,
    Estimate,
    Evidence,
    HeldOut,
    Posterior,
    Predicted,
    Weighing,
)
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.estimation.scores import BlockScores
from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.leakage_check import refuse_peeking
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import Generalise, runs, skip_seeds
from relatum.modelling.models.simulate_choices import simulate_choices
from relatum.modelling.models.spec import Values
from relatum.modelling.person import NEW_TRIALS, PEOPLE, NewTrial, Person, unit_scale
from relatum.modelling.steps.loop import FLOOR
from relatum.stats import importance
from relatum.stats.importance import effective_size, log_sum_exp, normalised, resample

KEPT = 500  # posterior draws that are stored for the group level
GENERALISING = 1 / 16  # of the draws, and 200 at least, are resampled for the new trials
SIMULATED = 200  # of those, for a step model's predictions
ACTING = 40  # are run again on their own choices, if the model reads choices


def estimate_evidence(
    model: Model, person: Person, seed: int, draws: int, new_trials: list[NewTrial] | None = None
) -> Evidence:
    """The marginal likelihood by importance sampling, and all that its draws also give."""
    rng = stream(seed, "evidence", person.participant, model.name)
    scorer = (_StepScorer if model.steps else _Scorer)(model, person)
    free = {name: each for name, each in model.parameters.items() if ranges.is_free(each)}
    proposal, left = importance.pilot(partial(scorer.log_likelihoods, rng), len(free), draws, rng)
    points, as_prior = proposal.draw(left, rng)
    logs = scorer.run(points, rng)
    found = Evidence(person.participant, model.name, person.truth, draws, scorer.failures)
    if np.isinf(logs[:, 0]).all():
        return found
    log_weights = as_prior + logs[:, 0]
    weights, values = normalised(log_weights), ranges.draws_at(model.parameters, points)
    best = ranges.values_at(model.parameters, points[[weights.argmax()]])[0]
    refuse_peeking(model, person.task, best)
    kept = rng.permutation(resample(weights, KEPT, rng))
    posteriors = {
        name: _posterior(each, quantiles, values[name], weights, kept)
        for (name, each), quantiles in zip(free.items(), points.T, strict=True)
    }
    predicted = scorer.posterior_predictive(points[kept], weights, rng)
    found = replace(
        found,
        estimate=_mean_weight(log_weights),
        best_run=float(logs[:, 0].max()),
        posteriors=posteriors,
        predicted=predicted,
    )
    if logs.shape[1] > 1:
        last = _ratio(log_weights, as_prior + logs[:, 1])
        found = replace(found, last_block=HeldOut(*scorer.held_out, last))
    if new_trials:
        chosen = scorer.learners(resample(weights, max(int(GENERALISING * draws), 200), rng), rng)
        found = replace(found, generalisation=_generalisation(person, new_trials, chosen, weights))
    return found


Learner = tuple[Generalise, int]  # its batch's function, and its number there


class _Scorer:
    """Runs a model's learners on one person, and keeps those of the last `run`."""

    def __init__(self, model: Model, person: Person) -> None:
        self.model, self.person, self.failures = model, person, 0
        self.likelihood, self.scores = Likelihood(model, person), BlockScores(person)
        answered = self.likelihood.answered
        blocks = np.array(person.blocks)[answered]
        others = np.flatnonzero(blocks != blocks[-1])
        self.earlier = others[-1] + 1 if len(others) else 0  # choices before the last block
        last = answered[self.earlier :]
        counts = [len(person.offered[it] if person.offered else person.options) for it in last]
        self.held_out = len(last), -float(np.log(counts).sum())

    def _logs(self, probabilities: np.ndarray) -> np.ndarray:
        """By learner, of all the choices, and of those before the last block if there are any."""
        chosen = probabilities[:, self.likelihood.answered, self.likelihood.choices]
        logs = np.log(np.maximum(chosen, FLOOR), dtype=float)
        parts = [logs.sum(1), logs[:, : self.earlier].sum(1)][: 1 + bool(self.earlier)]
        self.failures += int(np.isnan(parts[0]).sum())
        return np.where(np.isnan(parts), -np.inf, parts).T

    def log_likelihoods(self, rng: Generator, points: np.ndarray) -> np.ndarray:
        values = ranges.values_at(self.model.parameters, points)
        batches = runs(self.model, self.person, values, rng)
        return np.vstack([self._logs(each.probabilities) for each in batches])

    def run(self, points: np.ndarray, rng: Generator) -> np.ndarray:
        logs, moments = [], []
        self._learners: list[Learner] = []
        values = ranges.values_at(self.model.parameters, points)
        for probabilities, generalise in runs(self.model, self.person, values, rng):
            logs.append(self._logs(probabilities))
            moments.append(np.nan_to_num(self.scores.moments(probabilities)))
            self._learners += [(generalise, i) for i in range(len(probabilities))]
        self._moments = np.vstack(moments)
        return np.vstack(logs)

    def learners(self, numbers: np.ndarray, rng: Generator) -> list[Learner]:
        return [self._learners[i] for i in numbers]

    def posterior_predictive(
        self, sample: np.ndarray, weights: np.ndarray, rng: Generator
    ) -> list[Predicted]:
        """A model that reads choices makes its own, since the person's would lead it along."""
        if not self.model.reads_choices:
            return self.predicted(self._moments, weights)
        if not self.person.can_be_simulated:
            return []
        values = ranges.values_at(self.model.parameters, sample[:ACTING])
        own = np.array([_acted(self.model, self.person, each, rng) for each in values])
        return self.predicted(self.scores.moments(own), np.ones(len(own)))

    def predicted(self, moments: np.ndarray, weights: np.ndarray) -> list[Predicted]:
        """The variance is that of the choices, and that between the learners."""
        mean, within = np.average(moments, 0, weights)
        variance = within + np.average((moments[:, 0] - mean) ** 2, 0, weights)
        by_block = np.array([mean, variance]).T.tolist()
        return [
            Predicted(block, **dict(zip(self.scores.measures, map(tuple, own), strict=True)))
            for block, own in zip(self.scores.blocks.tolist(), by_block, strict=True)
        ]


class _StepScorer(_Scorer):
    """A step model has no noise, so its learners are run again where more is wanted of them."""

    def __init__(self, model: Model, person: Person) -> None:
        super().__init__(model, person)
        assert model.steps
        self.steps, self.trials = model.steps, model.steps.trials(person)

    def log_likelihoods(self, rng: Generator, points: np.ndarray) -> np.ndarray:
        skip_seeds(rng, len(points))
        distinct = points if points.size else points[:1]  # with no free parameter, all are alike
        draws = ranges.draws_at(self.model.parameters, distinct)
        cut = self.likelihood.answered[self.earlier]
        logs = self.steps.run(self.trials, draws, len(distinct), cut=cut).logs
        return np.broadcast_to(logs, (len(points), 2))[:, : 2 if self.earlier else 1]

    def run(self, points: np.ndarray, rng: Generator) -> np.ndarray:
        self._points = points
        return self.log_likelihoods(rng, points)

    def learners(self, numbers: np.ndarray, rng: Generator) -> list[Learner]:
        def generalise(number: int, *new: np.ndarray) -> np.ndarray:
            values = ranges.values_at(self.model.parameters, self._points[[number]])[0]
            return self.model.generalise(self.person.task, values, rng, *new)

        return [(generalise, number) for number in numbers.tolist()]

    def posterior_predictive(
        self, sample: np.ndarray, weights: np.ndarray, rng: Generator
    ) -> list[Predicted]:
        person, count = self.person, SIMULATED if sample.size else 1
        if not person.can_be_simulated:
            return []
        draws = ranges.draws_at(self.model.parameters, sample[:count])
        uniforms = rng.random((count, len(person.items)))
        uniforms[:, np.array(person.choices) < 0] = np.nan  # a missed trial stays missed
        payoffs = person.draw_payoffs(rng, count) if person.outcomes else None
        ran = self.steps.run(self.trials, draws, count, True, 0, uniforms, payoffs)
        return self.predicted(self.scores.moments(ran.probabilities), np.ones(count))


def _acted(model: Model, person: Person, values: Values, rng: Generator) -> np.ndarray:
    return simulate_choices(model, person, values, rng, partial(default_rng, rng.integers(2**63)))[
        1
    ]


def _mean_weight(log_weights: np.ndarray) -> Estimate:
    count, weights = len(log_weights), normalised(log_weights)
    tail = np.sort(weights)[-math.ceil(3 * math.sqrt(count)) - 1 :]  # all that Pareto's k takes
    return Estimate(
        value=float(log_sum_exp(log_weights)) - math.log(count),
        se=float(np.linalg.norm(weights - 1 / count)),
        ess=effective_size(weights),
        count=count,
        largest=[float(f"{each:.5g}") for each in tail],
    )


def _ratio(above: np.ndarray, below: np.ndarray) -> Estimate:
    """Of two means over the same draws. The diagnostics are those of the less certain one."""
    first, second = _mean_weight(above), _mean_weight(below)
    se = float(np.linalg.norm(normalised(above) - normalised(below)))
    return replace(
        min(first, second, key=lambda it: it.ess), value=first.value - second.value, se=se
    )


def _posterior(
    prior: Parameter,
    quantiles: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    kept: np.ndarray,
) -> Posterior:
    """Narrowing is judged on the prior's own scale, where it is uniform with a variance of 1/12."""
    variance = weights @ (quantiles - weights @ quantiles) ** 2
    return Posterior(
        prior,
        float(weights @ values),
        *importance.quantiles(values, weights),
        narrowing=1 - math.sqrt(12 * variance),
        quantiles=(quantiles[kept] * MILLION).astype(int).tolist(),
    )


def _generalisation(
    person: Person, trials: list[NewTrial], learners: list[Learner], weights: np.ndarray
) -> HeldOut:
    """The learners were resampled by these weights, whose own error adds to that of their mean."""
    options, logs = np.array(person.options, float), dict.fromkeys(learners, 0.0)
    for trial in trials:
        item = person.scaled(trial.features)
        places = unit_scale(np.array(trial.options, float), options)
        for generalise, number in logs:
            chosen = np.nan_to_num(generalise(number, item, places)[trial.choice])
            logs[generalise, number] += math.log(max(chosen, FLOOR))
    found, size = _mean_weight(np.array([logs[each] for each in learners])), effective_size(weights)
    se = found.se * math.sqrt(1 + len(learners) / size)
    guessing = -sum(math.log(len(each.options)) for each in trials)
    return HeldOut(len(trials), guessing, replace(found, se=se, ess=min(found.ess, size)))


def evidence_or_failure(
    model: Model, person: Person, settings: Weighing, new_trials: list[NewTrial] | None = None
) -> Evidence:
    """The evidence, or the record of a step model's error on this person."""
    try:
        return estimate_evidence(model, person, settings.seed, settings.draws, new_trials)
    except InputError as error:
        if not is_persons(error, model):
            raise
        failed = Evidence(person.participant, model.name, person.truth, settings.draws, 0)
        return replace(failed, error=str(error))


def evidence_file(model: Model, settings: Weighing, inputs: list[Path], output: Path) -> None:
    """Estimate and store the evidence of everyone in a file of people."""
    people, new_trials = PEOPLE.read(inputs[0]), NEW_TRIALS.read(inputs[1]) if inputs[1:] else None
    found = [evidence_or_failure(model, each, settings, new_trials) for each in people]
    model.store(EVIDENCE, output, found)


def main(job: Job, settings: Weighing) -> None:
    """Estimate one model's evidence for the people in one file. A second has their new trials."""
    evidence_file(Model(settings.model), settings, job.inputs, job.outputs[0])


def evidence_batch(job: Job, batch: WeighBatch) -> None:
    """Estimate one model's evidence for a batch of a cohort's people."""
    complete(job, batch.stems, partial(evidence_file, Model(batch.settings.model), batch.settings))
