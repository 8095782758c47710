"""Mixed logistic regression: a formula's estimates and tests, or why it has none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd
import scipy  # which loads its slow parts only when they are used
from scipy import special

from relatum.core.errors import InputError, listing
from relatum.stats import laplace
from relatum.stats.contrasts import Column, design, evaluated, is_factor, level_name
from relatum.stats.formula import Formula, Random, Term, Variable, term_name

Z = special.ndtri(0.975)
MOST_SLOPES = 8  # random effects of one term, with its intercept. Twelve take many minutes
WIDEST_SD = 10  # log odds. Past it, groups answer all one way, and the approximation fails
ODDS = ("odds_ratio", "odds_ratio_low", "odds_ratio_high")
COLUMNS = {
    "coefficients": ("term", "level", "estimate", "se", "z", "p", "ci_low", "ci_high", *ODDS),
    "tests": ("effect", "statistic", "df", "p", "at", "contrast", *ODDS),
    "random": ("group", "term", "other", "variance", "sd", "covariance", "correlation"),
}


@dataclass
class Fit:
    """Only a fit that is `ok` or `singular` has numbers."""

    status: str  # or `separated`, `failed` or `skipped`
    reason: str = ""
    log_likelihood: float = np.nan
    aic: float = np.nan
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by table in `COLUMNS`


class Regression:
    """A formula on a table that has its columns, with no value missing. Trials that are alike in
    all of them are counted together, which leaves the estimates as they are."""

    def __init__(self, formula: Formula, table: pd.DataFrame) -> None:
        self.formula = formula
        outcome = table[formula.outcome.column]
        self.success, is_success = _successes(outcome, formula.outcome.column)
        given = {it: evaluated(it, table[it.column]) for it in formula.variables()}
        self.constant = [
            it for it, own in (given | {formula.outcome: outcome}).items() if own.nunique() < 2
        ]
        cell = _numbered(list(given.values()))
        first = np.unique(cell, return_index=True)[1]
        self.values = {it: values.iloc[first] for it, values in given.items()}
        self.trials, self.successes = np.bincount(cell), np.bincount(cell, is_success)
        self.fixed = list(design(formula.fixed, self.values, len(first)))
        self.matrix = _scaled(self.fixed)
        # The library is quickest with the slopes in its first group.
        blocks = (block for it in formula.random for block in self._blocks(it))
        self.random = sorted(blocks, key=lambda it: -len(it[1]))

    def _blocks(self, random: Random) -> list[tuple[Term, list[Column]]]:
        """Its group, with each set of columns whose effects are correlated."""
        columns = list(design(random.terms, self.values, len(self.trials)))
        if len(columns) > MOST_SLOPES:
            raise InputError(
                f"a group has {len(columns)} random effects, and the limit is {MOST_SLOPES}. For "
                "a factor, `(1 | group) + (1 | group:factor)` needs only two"
            )
        sets = [columns] if random.is_correlated else [[it] for it in columns]
        return [(random.group, it) for it in sets]

    def fit(self) -> Fit:
        """The estimates and tests, or why there are none."""
        if self.constant:
            return Fit("failed", f"every trial has the same {listing(self.constant)}")
        if names := self._redundant():
            return Fit("failed", f"{names} cannot be told from other terms, as a cell may be empty")
        if names := self._separating():
            return Fit("separated", f"some outcomes are predicted without error, by {names}")
        blocks = [
            laplace.Block(_numbered([self.values[it] for it in group]), _scaled(columns))
            for group, columns in self.random
        ]
        found = laplace.solve(laplace.Problem(self.successes, self.trials, self.matrix, blocks))
        if isinstance(found, str):
            return Fit("failed", found)
        if names := self._groups(map(_is_wide, blocks, found.spreads)):
            return Fit("separated", f"outcomes are predicted almost without error, by {names}")
        sizes, pairs = _sizes(self.fixed), zip(self.random, found.spreads, strict=True)
        estimates, covariance = found.estimates / sizes, found.covariance / np.outer(sizes, sizes)
        rows = {
            "coefficients": list(map(_coefficient, self.fixed, estimates, np.diag(covariance))),
            "tests": list(self._tests(estimates, covariance)),
            "random": [row for block, spread in pairs for row in _variances(*block, spread)],
        }
        status, reason = "ok", ""
        if names := self._groups(np.linalg.eigvalsh(it)[0] < 1e-7 for it in found.spreads):
            status = "singular"
            reason = f"random effects of {names} have a variance of 0, or are perfectly correlated"
        aic = 2 * (len(self.fixed) + len(rows["random"]) - found.log_likelihood)
        return Fit(status, reason, found.log_likelihood, aic, rows)

    def _groups(self, blocks: Iterable[bool]) -> str:
        return listing(dict.fromkeys(term_name(it) for it, _ in compress(self.random, blocks)))

    def _named(self, columns: np.ndarray) -> str:
        terms = [it.term for it in compress(self.fixed, columns)]
        return listing(dict.fromkeys(map(term_name, list(filter(None, terms)) or terms)))

    def _redundant(self) -> str:
        """The terms with a column that those before it already span."""
        padded = np.vstack([self.matrix, np.zeros((len(self.fixed),) * 2)])
        left = np.abs(np.diag(np.linalg.qr(padded, "r")))
        return self._named(left < 1e-7 * np.sqrt(len(self.matrix)))

    def _separating(self) -> str:
        """The terms of a direction along which the likelihood rises for ever (Konis, 2007)."""
        right, wrong = self.matrix[self.successes > 0], self.matrix[self.successes < self.trials]
        signed = np.unique(np.vstack([right, -wrong]), axis=0)
        best = scipy.optimize.linprog(
            -signed.sum(0), -signed, np.zeros(len(signed)), bounds=(-1, 1)
        )
        return self._named(np.abs(best.x) > 1e-4) if best.success else ""

    def _tests(self, estimates: np.ndarray, covariance: np.ndarray) -> Iterator[dict[str, Any]]:
        """Wald's test of each term with all others in the model, which is type III."""
        for term in filter(None, self.formula.fixed):
            own = [i for i, it in enumerate(self.fixed) if it.term == term]
            b, v = estimates[own], covariance[np.ix_(own, own)]
            statistic = b @ np.linalg.solve(v, b)
            row = {"effect": term_name(term), "statistic": statistic, "df": len(own)}
            row["p"] = special.chdtrc(len(own), max(statistic, 0))
            row["at"] = ", ".join(f"{it} = 0" for it in self._held_at_zero(term)) or np.nan
            if len(term) == len(own) == 1:
                values, steps = self.values[term[0]], 1
                row["contrast"] = "per SD" if term[0].last == "scale" else "per unit"
                if is_factor(values):  # whose two levels are coded 1 and -1
                    first, second = map(level_name, values.cat.categories)
                    row["contrast"], steps = f"for {first} against {second}", 2
                row |= _odds(steps * b.item(), steps * np.sqrt(v.item()))
            yield row

    def _held_at_zero(self, term: Term) -> list[Variable]:
        """The numbers that a term interacts with, and whose 0 is not their mean."""
        others = (it for each in self.formula.fixed if set(term) < set(each) for it in each)
        return [
            it
            for it in dict.fromkeys(others)
            if not (it in term or it.last in ("scale", "centre") or is_factor(self.values[it]))
        ]


def _sizes(columns: list[Column]) -> np.ndarray:
    return np.array([np.sqrt(np.mean(it.values**2)) or 1 for it in columns])


def _scaled(columns: list[Column]) -> np.ndarray:
    """Columns of one size keep the search well scaled, whatever their units."""
    return np.transpose([it.values for it in columns]) / _sizes(columns)


def _is_wide(block: laplace.Block, spread: np.ndarray) -> bool:
    """By the variance of what its effects add to a typical trial's log odds."""
    return np.median((block.matrix @ spread * block.matrix).sum(1)) > WIDEST_SD**2


def _variances(group: Term, columns: list[Column], spread: np.ndarray) -> Iterator[dict[str, Any]]:
    spread = spread / np.outer(*[_sizes(columns)] * 2)
    sds, shared = np.sqrt(np.diag(spread)), {"group": term_name(group)}
    for column, sd in zip(columns, sds, strict=True):
        yield shared | {"term": column.name, "variance": sd**2, "sd": sd}
    for i, j in combinations(range(len(columns)), 2):
        pair = {"term": columns[i].name, "other": columns[j].name, "covariance": spread[i, j]}
        yield shared | pair | {"correlation": spread[i, j] / (sds[i] * sds[j] or np.nan)}


def _successes(outcome: pd.Series, name: str) -> tuple[str, np.ndarray]:
    """The value that counts as 1, and where it is. As in R, it is the later of two."""
    levels = outcome.astype("category").cat.remove_unused_categories().cat.categories
    if len(levels) > 2:
        raise InputError(f"its outcome must have two values, and {name} has {len(levels):,}")
    return level_name(levels[-1]), (outcome == levels[-1]).to_numpy(float)


def _numbered(columns: list[pd.Series]) -> np.ndarray:
    """A number from 0 for each combination of values that occurs."""
    return columns[0].groupby(columns, observed=True).ngroup().to_numpy()


def _odds(estimate: float, se: float) -> dict[str, float]:
    with np.errstate(over="ignore"):
        return dict(zip(ODDS, np.exp(estimate + Z * se * np.array([0, -1, 1])), strict=True))


def _coefficient(column: Column, estimate: float, variance: float) -> dict[str, Any]:
    se = np.sqrt(variance)
    row = {"term": column.name, "level": column.level, "estimate": estimate, "se": se}
    row |= {"z": estimate / se, "p": 2 * special.ndtr(-abs(estimate / se))}
    return row | {"ci_low": estimate - Z * se, "ci_high": estimate + Z * se} | _odds(estimate, se)
