"""Mixed logistic regression, by the Laplace approximation of the library `glmm`."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import glmm
import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from relatum.core.errors import InputError, listing
from relatum.stats.contrasts import Column, design, evaluated, is_factor, level_name
from relatum.stats.formula import Formula, Term, Variable, term_name

Z = stats.norm.ppf(0.975)
MOST_SLOPES = 8  # random effects of one group, with its intercept. Twelve take many minutes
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
        variables = dict.fromkeys(it for term in (*formula.fixed, *formula.random) for it in term)
        given = {it: evaluated(it, table[it.column]) for it in variables}
        self.constant = [
            it for it, own in (given | {formula.outcome: outcome}).items() if own.nunique() < 2
        ]
        cell = _numbered(list(given.values()))
        first = np.unique(cell, return_index=True)[1]
        self.values = {it: values.iloc[first] for it, values in given.items()}
        self.trials, self.successes = np.bincount(cell), np.bincount(cell, is_success)
        self.fixed = list(design(formula.fixed, self.values, len(first)))
        slopes = {group: self._slopes(terms) for group, terms in formula.random.items()}
        # The library is quickest with the slopes in its first group.
        self.random = dict(sorted(slopes.items(), key=lambda it: -len(it[1])))
        # Columns of one size keep the search well scaled, whatever their units.
        self.sizes = np.array([np.sqrt(np.mean(it.values**2)) or 1 for it in self.fixed])
        self.matrix = np.transpose([it.values for it in self.fixed]) / self.sizes

    def _slopes(self, terms: list[Term]) -> list[int]:
        """The fixed columns that vary by a group, apart from the intercept."""
        found = [i for i, it in enumerate(self.fixed) if it.term and it.term in terms]
        if len(found) >= MOST_SLOPES:
            raise InputError(
                f"a group has {len(found) + 1} random effects, and the limit is {MOST_SLOPES}. For "
                "a factor, `(1 | group) + (1 | group:factor)` needs only two"
            )
        return found

    def fit(self) -> Fit:
        """The estimates and tests, or why there are none."""
        if self.constant:
            return Fit("failed", f"{listing(self.constant)} is the same on every trial")
        if names := self._redundant():
            return Fit("failed", f"{names} cannot be told from other terms, as a cell may be empty")
        if names := self._separating():
            return Fit("separated", f"some outcomes are predicted without error, by {names}")
        found = self._fitted()
        if not found.converged or not _is_covariance(found.vcov):
            return Fit("failed", "the search did not converge")
        groups = [list(self.random)[int(name[1:])] for name, _ in found.re_groups]
        with np.errstate(invalid="ignore"):  # an SD of 0 has no correlation
            spreads = {group: found.stddev_corr(i) for i, group in enumerate(groups)}
        if wide := [it for it in groups if self._spread(it, *spreads[it]) > WIDEST_SD]:
            names = listing(map(term_name, wide))
            return Fit("separated", f"outcomes are predicted almost without error, by {names}")
        estimates, covariance = found.beta / self.sizes, found.vcov / np.outer(*[self.sizes] * 2)
        rows = {
            "coefficients": list(map(_coefficient, self.fixed, estimates, np.diag(covariance))),
            "tests": list(self._tests(estimates, covariance)),
            "random": [row for it in groups for row in self._variances(it, *spreads[it])],
        }
        orders = special.gammaln([self.trials + 1, self.successes + 1, self._failures + 1]).sum(1)
        log_likelihood = found.loglik - orders @ [1, -1, -1]  # of single trials, as lme4 gives it
        status, reason = "ok", ""
        if found.singular:
            flat = [it for it in groups if _is_flat(*spreads[it])] or groups
            status, reason = (
                "singular",
                f"the random effects of {listing(map(term_name, flat))} have a variance of 0, or "
                "are perfectly correlated",
            )
        return Fit(status, reason, log_likelihood, 2 * (found.df - log_likelihood), rows)

    @property
    def _failures(self) -> np.ndarray:
        return self.trials - self.successes

    def _named(self, columns: np.ndarray) -> str:
        terms = [it.term for it, chosen in zip(self.fixed, columns, strict=True) if chosen]
        return listing(dict.fromkeys(map(term_name, list(filter(None, terms)) or terms)))

    def _redundant(self) -> str:
        """The terms with a column that those before it already span."""
        padded = np.vstack([self.matrix, np.zeros((len(self.fixed),) * 2)])
        left = np.abs(np.diag(np.linalg.qr(padded, "r")))
        return self._named(left < 1e-7 * np.sqrt(len(self.matrix)))

    def _separating(self) -> str:
        """The terms of a direction along which the likelihood rises for ever (Konis, 2007)."""
        signed = np.unique(
            np.vstack([self.matrix[self.successes > 0], -self.matrix[self._failures > 0]]), axis=0
        )
        best = optimize.linprog(-signed.sum(0), -signed, np.zeros(len(signed)), bounds=(-1, 1))
        return self._named(np.abs(best.x) > 1e-4) if best.success else ""

    def _fitted(self) -> Any:
        """The library is given plain columns under our names, and none of the user's text."""
        data = {f"x{i}": column for i, column in enumerate(self.matrix.T)}
        terms = [name if it.term else "1" for name, it in zip(data, self.fixed, strict=True)]
        for number, (group, slopes) in enumerate(self.random.items()):
            data[f"g{number}"] = pd.Categorical(_numbered([self.values[it] for it in group]))
            terms.append(f"({' + '.join(['1', *(f'x{i}' for i in slopes)])} | g{number})")
        right = " + ".join(terms[1:] if "1" in terms else ["0", *terms])
        with warnings.catch_warnings(action="ignore", category=glmm.DiagnosticWarning):
            data |= {"yes": self.successes, "no": self._failures}
            return glmm.fit(data, f"cbind(yes, no) ~ {right}", "binomial")

    def _spread(self, group: Term, sds: np.ndarray, correlations: np.ndarray) -> float:
        """The SD of what a group's random effects add to a typical trial's log odds."""
        scaled = np.c_[np.ones(len(self.matrix)), self.matrix[:, self.random[group]]] * sds
        return np.sqrt(np.median(np.abs((scaled @ np.nan_to_num(correlations) * scaled).sum(1))))

    def _tests(self, estimates: np.ndarray, covariance: np.ndarray) -> Iterator[dict[str, Any]]:
        """Wald's test of each term with all others in the model, which is type III."""
        for term in filter(None, self.formula.fixed):
            own = [i for i, it in enumerate(self.fixed) if it.term == term]
            b, v = estimates[own], covariance[np.ix_(own, own)]
            statistic = b @ np.linalg.solve(v, b)
            row = {"effect": term_name(term), "statistic": statistic, "df": len(own)}
            row["p"] = stats.chi2.sf(statistic, len(own))
            row["at"] = ", ".join(f"{it} = 0" for it in self._held_at_zero(term)) or np.nan
            if len(term) == len(own) == 1:
                values, steps = self.values[term[0]], 1
                row["contrast"] = "per SD" if term[0].is_scaled else "per unit"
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
            if not (it in term or it.is_scaled or is_factor(self.values[it]))
        ]

    def _variances(
        self, group: Term, sds: np.ndarray, correlations: np.ndarray
    ) -> Iterator[dict[str, Any]]:
        slopes, shared = self.random[group], {"group": term_name(group)}
        names = [term_name(()), *(self.fixed[i].name for i in slopes)]
        sds = sds / [1, *self.sizes[slopes]]
        for name, sd in zip(names, sds, strict=True):
            yield shared | {"term": name, "variance": sd**2, "sd": sd}
        for i, j in combinations(range(len(names)), 2):
            both = sds[i] * sds[j]
            pair = {
                "term": names[i],
                "other": names[j],
                "covariance": both and both * correlations[i, j],
            }
            yield shared | pair | {"correlation": correlations[i, j] if both else np.nan}


def _successes(outcome: pd.Series, name: str) -> tuple[str, np.ndarray]:
    """The value that counts as 1, and where it is. As in R, it is the later of two."""
    levels = outcome.astype("category").cat.remove_unused_categories().cat.categories
    if len(levels) > 2:
        raise InputError(f"its outcome must have two values, and {name} has {len(levels):,}")
    return level_name(levels[-1]), (outcome == levels[-1]).to_numpy(float)


def _numbered(columns: list[pd.Series]) -> np.ndarray:
    """A number from 0 for each combination of values that occurs."""
    return columns[0].groupby(columns, observed=True).ngroup().to_numpy()


def _is_covariance(matrix: np.ndarray) -> bool:
    return bool(np.isfinite(matrix).all() and np.linalg.eigvalsh(matrix)[0] > 0)


def _is_flat(sds: np.ndarray, correlations: np.ndarray) -> bool:
    return np.linalg.eigvalsh(np.outer(sds, sds) * np.nan_to_num(correlations))[0] < 1e-7


def _odds(estimate: float, se: float) -> dict[str, float]:
    with np.errstate(over="ignore"):
        return dict(zip(ODDS, np.exp(estimate + Z * se * np.array([0, -1, 1])), strict=True))


def _coefficient(column: Column, estimate: float, variance: float) -> dict[str, Any]:
    se = np.sqrt(variance)
    row = {"term": column.name, "level": column.level, "estimate": estimate, "se": se}
    row |= {"z": estimate / se, "p": 2 * stats.norm.sf(abs(estimate / se))}
    return row | {"ci_low": estimate - Z * se, "ci_high": estimate + Z * se} | _odds(estimate, se)
