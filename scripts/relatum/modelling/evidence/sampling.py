"""Sample the hierarchical model: each model as if it were the only one, and then all together.

The draws that the evidence left come first. A model is run again only where those are too few.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.modelling.estimation.evidence import KEPT
from relatum.modelling.estimation.evidence_records import MILLION, Evidence
from relatum.modelling.estimation.fit_files import Fitted, fittable, read_evidence, read_index
from relatum.modelling.evidence import samples
from relatum.modelling.evidence.formulas import Formulas
from relatum.modelling.evidence.regression import DESIGN, Design, Regression
from relatum.modelling.evidence.runner import Runner
from relatum.modelling.evidence.samples import Sample
from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.person import PEOPLE, Person, with_outcomes
from relatum.stats.hierarchy import fitting
from relatum.stats.hierarchy.density import log_normals
from relatum.stats.hierarchy.pools import Pool
from relatum.stats.importance import effective_size, normalised

FURTHER = 4  # times `evidence.draws`: the most runs of a model for one person in one fit
GUESSED_SD = 0.7  # of a person's own effect of a within factor, before any draw of it
SOME_DRAWS = 200  # of the population, for a person's posterior
# A person informs a parameter if her posterior is this Kolmogorov distance from the prior, and more
# than noise would give. This share must do so, if most have enough effective draws to judge by.
MOVED, INFORMING, JUDGED = 0.15, 0.25, 30


def free_parameters(records: Sequence[Evidence]) -> dict[str, Parameter]:
    """Those of one model, as its evidence has them."""
    return {name: it.prior for each in records for name, it in each.posteriors.items()}


def uninformed(records: Sequence[Evidence]) -> list[str]:
    """The parameters whose posterior is much like the prior for most people. A population of such
    a one would follow the noise in the draws, and further draws aimed at it would seem to agree."""
    records = [it for it in records if it.posteriors]
    sizes = np.array([min(it.estimate.ess, KEPT) for it in records])
    if not records or np.median(sizes) < JUDGED:
        return []
    found = []
    for name in records[0].posteriors:
        places = (np.sort(it.posteriors[name].quantiles) / MILLION for it in records)
        distances = [abs(it - (np.arange(len(it)) + 0.5) / len(it)).max() for it in places]
        if np.mean(distances > np.maximum(MOVED, 2 / np.sqrt(sizes))) < INFORMING:
            found.append(name)
    return found


def check_formulas(model: Model, formulas: Formulas) -> None:
    free = [name for name, each in model.parameters.items() if ranges.is_free(each)]
    if unknown := [name for name in formulas if name not in free]:
        raise model.fault(
            f"has no free parameter `{unknown[0]}` for `effects`; it has {listing(free) or 'none'}"
        )


@dataclass
class Member:
    """One model in the hierarchy. Without `model` and `people` it makes no further draws."""

    records: Sequence[Evidence]
    design: Design
    formulas: Formulas
    model: Model | None = None
    people: Sequence[Person] = ()

    def __post_init__(self) -> None:
        self.name, self.parameters = self.records[0].model, free_parameters(self.records)
        counted = set(self.design.participants)
        held = uninformed([it for it in self.records if it.participant in counted])
        self.regression = Regression(self.design, list(self.parameters), self.formulas, held)
        if self.model:
            check_formulas(self.model, self.formulas)

    def candidate(self, rng: Generator, alone: Sample | None = None) -> fitting.Candidate:
        """From its evidence, or from where it ended `alone`."""
        population, by_name = (
            self.regression.population(),
            {it.participant: it for it in self.records},
        )
        more = population.dimensions - len(self.parameters)
        pools = (
            [*alone.pools[0]]
            if alone
            else [_pool(by_name[it], more, rng) for it in self.design.participants]
        )
        found = fitting.Candidate(population, [it and replace(it, spent=0) for it in pools])
        if alone and self.parameters:
            found.start = alone.fit.positions[0][: 2 * fitting.AIMED_AT]
        if self.model:
            found.most = FURTHER * self.records[0].draws
            found.log_likelihood = Runner(
                self.model, self.people, self.regression, rng
            ).log_likelihood
        return found

    def posterior_weights(self, sample: Sample, number: int = 0) -> list[np.ndarray | None]:
        """By person, those of her pool if she follows the model. None where that does not hold."""
        pools, found = sample.pools[number], []
        if sample.fit.status != "ok" or not self.parameters:
            return [np.ones(1) if it and not self.parameters else None for it in pools]
        positions = sample.fit.positions[number][:SOME_DRAWS]
        everyones_means, log_sds = self.regression.population().normals(positions)
        for pool, means in zip(pools, everyones_means, strict=True):
            own = None
            if pool and not pool.is_guess:
                logs = log_normals(pool.logits, means, log_sds) + pool.log_weights
                own = normalised(logs.T).mean(1)
            found.append(own if own is not None and effective_size(own) >= fitting.POOR else None)
        return found


def _pool(record: Evidence, more: int, rng: Generator) -> Pool | None:
    if np.isnan(value := record.estimate.value):
        return None
    if not record.posteriors:
        return Pool(np.empty((1, 0)), np.array([value]))
    quantiles = (np.array([it.quantiles for it in record.posteriors.values()]).T + 0.5) / MILLION
    return Pool.from_posterior(quantiles, value, rng).widened(more, GUESSED_SD, rng)


def sample(members: Sequence[Member], seed: int, alone: Sequence[Sample] = ()) -> Sample:
    """One model, or several that may have been sampled `alone`."""
    if len(alone) == 1:
        return alone[0]
    rng = stream(seed, "hierarchy", *(it.name for it in members))
    candidates = [it.candidate(rng, alone[i] if alone else None) for i, it in enumerate(members)]
    found = fitting.fit(candidates, members[0].design.conditions, rng)
    return Sample(found, [it.pools for it in candidates])


@dataclass(frozen=True)
class Sampling:
    """What a job on the hierarchical model is told."""

    models: list[Fitted]
    effects: dict[str, Formulas]
    seed: int
    runs: dict[str, ModelSpec]  # of the models that its environment can run


def read_members(folder: Path, settings: Sampling) -> list[Member]:
    """Those of the models that suit the data, if anyone counts."""
    design, index, members = DESIGN.read(folder / "samples/design.json"), read_index(folder), []
    for each in fittable(settings.models, index.lacks) if design.participants else ():
        given = read_evidence(folder, "data", [each]), design, settings.effects.get(each.model, {})
        spec = settings.runs.get(each.model)
        names = index.in_view(with_outcomes(each.view, index.lacks)) if spec else []
        files = (folder / f"people/data/{it}.json" for it in names)
        people = [person for file in files for person in PEOPLE.read(file)]
        members.append(Member(*given, Model(spec) if spec else None, people))
    return members


def read_alone(folder: Path, members: Sequence[Member]) -> list[Sample]:
    found = (samples.read(folder / "samples" / samples.alone(it.name)) for it in members)
    return [each for each in found if each]


def sample_alone(job: Job, settings: Sampling) -> None:
    """Sample one model's population, as if everyone followed it."""
    members = read_members(job.outputs[0].parents[2], settings)
    samples.write(job.outputs[0], sample(members, settings.seed) if members else None)


def sample_together(job: Job, settings: Sampling) -> None:
    """Sample the models' shares and their followers' populations."""
    members = read_members(folder := job.outputs[0].parents[1], settings)
    found = sample(members, settings.seed, read_alone(folder, members)) if members else None
    samples.write(job.outputs[0], found)
