"""Each parameter's mean in the population, and each person's value when that is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from relatum.modelling.evidence.formulas import names_in
from relatum.modelling.evidence.regression import CONDITION, Regression, Values
from relatum.modelling.evidence.samples import Sample
from relatum.modelling.evidence.sampling import Member
from relatum.modelling.models.ranges import value_of_quantile
from relatum.stats import importance
from relatum.stats.hierarchy.fitting import NOISY
from relatum.stats.intervals import posterior_summary

REASONS = {
    "few_draws": "too many people's draws were too few, even at the cap. Raise `evidence.draws`",
    "unsettled": "the chains had not mixed at the cap. Compare fewer models, or fix a parameter",
    "uninformed": "the data say too little of it",
    "confounded": "the design cannot tell it from the formula's other terms",
    "constant": "it does not vary among those who count",
}
FOLLOWED = 2  # people whom a model more likely has than not, if its followers can be described
INFORMED = 0.2  # the least by which the data must narrow the prior's SD
NODES = np.linspace(-4.5, 4.5, 31)  # of a normal distribution
SOME_PEOPLE = 16  # kinds of person, where all would add only time
Row = dict[str, Any]
ENDS = ("ci_low", "ci_high")
POPULATION = (
    *("condition", "model", "parameter", "n", "followers", "among", "mean", *ENDS, "sd"),
    *("prior_low", "prior_high", "information", "status", "reason"),
    *(f"alone_{it}" for it in ("mean", *ENDS, "sd", "status")),
)
POOLED = ("participant", "model", "parameter", "level", "follows", "among", "mean", *ENDS, "status")


@dataclass
class Estimates:
    """One model's population, among its followers or among everyone."""

    member: Member
    sample: Sample
    number: int  # of the model in that sample

    @property
    def regression(self) -> Regression:
        return self.member.regression

    @property
    def positions(self) -> np.ndarray:
        return self.sample.fit.positions[self.number]

    @cached_property
    def weights(self) -> list[np.ndarray | None]:
        return self.member.posterior_weights(self.sample, self.number)

    def followers(self, condition: int | slice = slice(None)) -> np.ndarray:
        """How many there are, by draw."""
        counts = self.sample.fit.counts[:, condition, self.number]
        return counts.reshape(len(counts), -1).sum(1)

    def is_followed(self, condition: int | slice = slice(None)) -> bool:
        has_some = np.median(self.followers(condition)) >= FOLLOWED
        return bool(has_some) and self.sample.fit.status == "ok" and len(self.sample.pools) > 1

    def logits(self, parameter: str, values: Values) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For people and cells with these values: the mean logit by row and draw, the SD about it,
        and by row the mean's coefficients."""
        population = self.regression.population(values)
        loadings = self.regression.loadings(values)[:, self.regression.parameters.index(parameter)]
        rows = np.einsum("nd,ndc->nc", loadings, population.predictors)
        coefficients, log_sds = np.hsplit(self.positions, [rows.shape[1]])
        return rows @ coefficients.T, np.sqrt(loadings**2 @ np.exp(2 * log_sds.T)), rows

    def moments(self, parameter: str, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
        """Of its value and of that squared, in its own units, where its logit is normal."""
        weights, prior = special.softmax(-(NODES**2) / 2), self.member.parameters[parameter]
        found = []
        for mean, sd in zip(means, sds, strict=True):
            values = value_of_quantile(prior, special.expit(mean[:, None] + sd[:, None] * NODES))
            found.append([values @ weights, values**2 @ weights])
        return np.swapaxes(found, 0, 1)

    def status(self, parameter: str, draws: np.ndarray, coefficients: np.ndarray) -> Row:
        """Of a sum of its coefficients, with these weights."""
        if parameter in self.regression.held:
            return {"information": 0, "status": "uninformed", "reason": REASONS["uninformed"]}
        population = self.regression.population()
        prior_sd = population.prior_sd[: len(coefficients)]
        information = 1 - draws.std() / np.linalg.norm(coefficients * prior_sd)
        rows = population.predictors.reshape(-1, len(coefficients))
        if np.linalg.matrix_rank(np.vstack([rows, coefficients])) > np.linalg.matrix_rank(rows):
            return {"status": "confounded", "reason": REASONS["confounded"]}
        variances = (coefficients * self.positions[:, : len(coefficients)].std(0)) ** 2
        noise = np.average(self.sample.fit.noises[self.number], weights=variances)
        if (status := self.sample.fit.status) == "ok" and (information < INFORMED or noise > NOISY):
            status = "uninformed"
        return {"information": information, "status": status, "reason": REASONS.get(status, "")}

    def mean(self, parameter: str, condition: int) -> Row:
        """Over a condition's people, with equal weight for each within cell."""
        regression, variables = self.regression, self.regression.variables
        names = [CONDITION, *names_in(regression.formulas.get(parameter, "1"))]
        names = [it for it in names if variables[it].by_person]
        people = np.array([variables[it].by_person for it in names]).T
        people = people[regression.design.conditions == condition]
        kinds, counts = np.unique(people, axis=0, return_counts=True)
        if len(kinds) > SOME_PEOPLE:  # a covariate makes everyone a kind: take them at even steps
            logits = self.logits(parameter, dict(zip(names, people.T, strict=True)))[0].mean(1)
            steps = (np.arange(4 * SOME_PEOPLE) + 0.5) / (4 * SOME_PEOPLE) * len(people)
            kinds, counts = np.unique(
                people[logits.argsort()[steps.astype(int)]], axis=0, return_counts=True
            )
        cells = regression.grid(regression.within(parameter))
        size = max(map(len, cells.values()), default=1)
        values = dict(zip(names, np.repeat(kinds, size, axis=0).T, strict=True))
        values |= {name: np.tile(each, len(kinds)) for name, each in cells.items()}
        weights = np.repeat(counts, size) / (size * counts.sum())
        means, sds, rows = self.logits(parameter, values)
        first, second = weights @ self.moments(parameter, means, sds)
        found = self.status(parameter, weights @ means, weights @ rows)
        if found["status"] == "ok":
            found |= zip(("mean", *ENDS), posterior_summary(first), strict=True)
            found["sd"] = np.sqrt((second - first**2).clip(0)).mean()
        return found


def either(among_followers: Row | None, alone: Row) -> Row:
    """The estimate among its followers if it has any, and always that as the only model."""
    found = among_followers or alone
    return found | {
        "among": "followers" if among_followers else "everyone",
        **{f"alone_{name}": value for name, value in alone.items()},
    }


def population_table(pairs: list[tuple[Estimates, Estimates]]) -> pd.DataFrame:
    """`pairs` has each model with the others, and alone."""
    rows = []
    for together, alone in pairs:
        member, design = together.member, together.member.design
        for number, condition in enumerate(design.condition.levels):
            keys = {"condition": condition, "model": member.name}
            keys |= {"n": np.bincount(design.conditions)[number]}
            if together.sample.fit.status == "ok":
                keys["followers"] = together.followers(number).mean()
            for name, prior in member.parameters.items():
                own = together.mean(name, number) if together.is_followed(number) else None
                found = either(own, alone.mean(name, number))
                ends = {"prior_low": prior.low, "prior_high": prior.high}
                rows.append(keys | {"parameter": name} | ends | found)
    table = pd.DataFrame(rows, columns=POPULATION)
    return table.sort_values("condition", kind="stable", ignore_index=True)


def _pooled_rows(together: Estimates, alone: Estimates) -> Iterator[Row]:
    member, regression, fit = together.member, together.regression, together.sample.fit
    values: dict[tuple[str, str], np.ndarray] = {}  # the loadings of each that is reported
    for column, name in enumerate(member.parameters):
        cells = regression.grid(regression.within(name))
        for cell, loadings in enumerate(regression.loadings(cells)):
            levels = (regression.variables[it].levels[int(own[cell])] for it, own in cells.items())
            values[name, ", ".join(levels)] = loadings[column]
    is_followed = [together.is_followed(it) for it in range(fit.shares.shape[1])]
    conditions = member.design.conditions
    for person, participant in enumerate(member.design.participants):
        follows = fit.follows[person, together.number] if fit.status == "ok" else np.nan
        source = together if is_followed[conditions[person]] and follows >= 0.5 else alone
        weights = source.weights[person]
        pool = source.sample.pools[source.number][person]
        keys = {"participant": participant, "model": member.name, "follows": follows}
        keys["among"] = "followers" if source is together else "everyone"
        for (name, level), loadings in values.items():
            row = keys | {"parameter": name, "level": level, "status": "unreliable"}
            if weights is not None and pool:
                own = value_of_quantile(
                    member.parameters[name], special.expit(pool.logits @ loadings)
                )
                row |= zip(ENDS, importance.quantiles(own, weights), strict=True)
                row |= {"mean": weights @ own, "status": "ok"}
            yield row


def pooled_table(pairs: list[tuple[Estimates, Estimates]]) -> pd.DataFrame:
    """Each person's values, shrunk towards a model's followers if she is likely to be one, and
    otherwise towards everyone."""
    rows = [row for pair in pairs if pair[0].member.parameters for row in _pooled_rows(*pair)]
    table = pd.DataFrame(rows, columns=POOLED).astype({"participant": "str"})
    return table.sort_values("participant", kind="stable", ignore_index=True)
