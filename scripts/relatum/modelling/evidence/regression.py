"""How a model's parameters depend on the design, in the form that the sampler takes.

A person has a logit for each parameter: that of its place in the range. A within factor adds one
more for each of its contrasts, which is her own effect of that factor. Each of these dimensions has
a population, whose mean depends on between factors and covariates.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np

from relatum.core.stored import Stored
from relatum.modelling.evidence.formulas import Formulas, Term, terms
from relatum.stats.hierarchy.density import Population

COEFFICIENT_SD = 1.5  # of the normal prior on a mean logit, and on a difference between two
LOG_SD = -0.7, 0.9  # a normal prior, which gives people's logits an SD of about 0.1 to 3
LOG_SD_OF_RANGE, TIGHT = 0.55, 0.05  # that of a uniform place's logit; a prior SD that holds
Values = dict[str, np.ndarray]  # by variable: a level's number, or a covariate's z score


@dataclass(frozen=True)
class Variable:
    """A factor or a covariate."""

    name: str
    levels: list[str]  # none for a covariate
    by_person: list[float] = field(default_factory=list)
    by_trial: list[list[int]] = field(default_factory=list)  # by person, for a within factor
    sd: float = 0.0  # of a covariate

    def coded(self, values: np.ndarray) -> np.ndarray:
        """Orthogonal contrasts that sum to 0, with every two levels 1 apart."""
        if not self.levels:
            return values[:, None]
        level, steps = np.arange(len(self.levels))[:, None], np.arange(1, len(self.levels))
        helmert = (level == steps) * steps - (level < steps)
        return (helmert / np.sqrt(2 * steps * (steps + 1)))[values.astype(int)]


@dataclass(frozen=True)
class Design:
    """Those who count towards the group, and what is known of them."""

    participants: list[str]
    condition: Variable
    variables: dict[str, Variable]  # by each name in a formula, as it is written there
    incomplete: int  # people who are left out, since they lack one of those

    @property
    def conditions(self) -> np.ndarray:
        return np.array(self.condition.by_person, int)


DESIGN = Stored(Design)
CONDITION = ""  # its name in a term that no formula asked for


@dataclass(frozen=True)
class Regression:
    """One model's free parameters. One with no formula has a mean for each condition."""

    design: Design
    parameters: list[str]
    formulas: Formulas
    held: Collection[str] = ()  # parameters whose population stays spread over their whole range

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return self.design.variables | {CONDITION: self.design.condition}

    def terms(self, parameter: str) -> list[Term]:
        return terms(self.formulas[parameter]) if parameter in self.formulas else [(CONDITION,)]

    def within(self, *parameters: str) -> list[str]:
        """The within factors in their formulas."""
        names = (name for each in parameters for term in self.terms(each) for name in term)
        return [it for it in dict.fromkeys(names) if self.variables[it].by_trial]

    def _columns(self, term: Term, values: Values, count: int) -> np.ndarray:
        def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return np.einsum("ni,nj->nij", first, second).reshape(count, -1)

        coded = (self.variables[it].coded(values.get(it, np.zeros(count))) for it in term)
        return reduce(cross, coded, np.ones((count, 1)))

    @cached_property
    def _dimensions(self) -> list[tuple[str, Term, int, list[Term]]]:
        """Each one's parameter, within term, contrast and between terms. The parameters' own logits
        come first."""
        found = []
        for name in self.parameters:
            within = self.within(name)
            by_within: dict[Term, list[Term]] = {(): [()]}
            for term in self.terms(name):
                inner = tuple(it for it in within if it in term)
                by_within.setdefault(inner, []).append(tuple(it for it in term if it not in inner))
            for inner, between in by_within.items():
                contrasts = self._columns(inner, {}, 1).shape[1]
                found += [(name, inner, number, between) for number in range(contrasts)]
        return sorted(found, key=lambda it: bool(it[1]))

    def population(self, values: Values | None = None) -> Population:
        """For the design's people, or for others who have these values."""
        if values is None:
            values = {key: np.array(it.by_person) for key, it in self.variables.items()}
        count = max(map(len, values.values()))
        if not self.parameters:
            return Population.without_parameters(count)
        blocks = [
            np.hstack([self._columns(term, values, count) for term in between])
            for *_, between in self._dimensions
        ]
        owners = np.repeat(np.arange(len(blocks)), [it.shape[1] for it in blocks])
        predictors = np.hstack(blocks)[:, None] * (owners == np.arange(len(blocks))[:, None])
        is_held = np.array([it[0] in self.held for it in self._dimensions])
        coefficients = np.where(is_held[owners, None], (0, TIGHT), (0, COEFFICIENT_SD))
        as_declared = [(LOG_SD[0] if it[1] else LOG_SD_OF_RANGE, TIGHT) for it in self._dimensions]
        spreads = np.where(is_held[:, None], as_declared, LOG_SD)
        return Population(predictors, *np.vstack([coefficients, spreads]).T)

    def loadings(self, values: Values) -> np.ndarray:
        """By cell, parameter and dimension: what gives the logits in cells with these values."""
        count = max(map(len, values.values()), default=1)
        found = np.zeros((count, len(self.parameters), len(self._dimensions)))
        for dimension, (name, inner, number, _) in enumerate(self._dimensions):
            column = self._columns(inner, values, count)[:, number]
            found[:, self.parameters.index(name), dimension] = column
        return found

    def grid(self, names: list[str]) -> Values:
        """Every combination of their levels. A covariate has two, an SD apart."""
        axes = [np.arange(len(self.variables[it].levels) or 2) for it in names]
        found = zip(names, np.meshgrid(*axes, indexing="ij"), strict=True)
        return {it: own.ravel() - (0 if self.variables[it].levels else 0.5) for it, own in found}
