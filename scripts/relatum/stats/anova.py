"""The mixed ANOVA with any within and between factors, as R's afex and ez compute it."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, special

ROUNDING = 1e-20  # a sum of squares below this share of the data's own is noise
SINGULAR = 1e-12  # an eigenvalue below this share of the largest is zero
NO_VARIANCE = "the scores have no error variance"
Term = tuple[int, ...]  # the positions of an effect's factors; the intercept has none
Row = dict[str, float | str]

COLUMNS = (
    *("effect", "df1", "df2", "F", "p", "partial_eta_sq", "generalised_eta_sq"),
    *("ss_effect", "ss_error", "mauchly_w", "mauchly_p"),
    *("gg_epsilon", "gg_df1", "gg_df2", "gg_p", "hf_epsilon", "hf_df1", "hf_df2", "hf_p", "reason"),
)


class Cells(NamedTuple):
    """A saturated model, with a mean for each between cell and each within cell."""

    means: np.ndarray  # by level of each between factor, then of each within factor
    sizes: np.ndarray  # people, by level of each between factor
    residuals: np.ndarray  # by person, then level of each within factor
    noise: float  # a sum of squares that rounding alone could give

    @property
    def df(self) -> int:
        """The degrees of freedom of the error."""
        return len(self.residuals) - self.sizes.size


class Groups:
    """Each between factor's levels that occur, sorted, or in a categorical's own order."""

    def __init__(self, between: pd.DataFrame) -> None:
        coded = {str(name): pd.factorize(labels, sort=True) for name, labels in between.items()}
        self.codes = {name: codes for name, (codes, _) in coded.items()}
        self.levels = {name: list(map(str, levels)) for name, (_, levels) in coded.items()}

    def fit(self, scores: np.ndarray) -> Cells | str:
        """The model, or the reason why there is none."""
        people, shape = len(scores), [len(levels) for levels in self.levels.values()]
        if people < 2:
            return "fewer than two participants have a score in every cell"
        cell = np.zeros(people, int)
        for (name, codes), count in zip(self.codes.items(), shape, strict=True):
            if (codes < 0).any():
                return f"`{name}` is missing for some participants"
            if count < 2:
                return f"`{name}` has one level among these participants"
            cell = cell * count + codes
        if prod(shape) > people or not (sizes := np.bincount(cell, minlength=prod(shape))).all():
            return "a cell of the between factors is empty"
        if people == len(sizes):
            return "each cell has only one participant"
        if not (scores.size and np.isfinite(scores).all()):
            return "some scores are missing"
        table = scores.reshape(people, -1).astype(float)
        starts = sizes.cumsum() - sizes
        means = np.add.reduceat(table[np.argsort(cell, kind="stable")], starts) / sizes[:, None]
        return Cells(
            means.reshape((*shape, *scores.shape[1:])),
            sizes.reshape(shape),
            (table - means[cell]).reshape(scores.shape),
            ROUNDING * float((table**2).sum()),
        )


def mixed_anova(
    scores: np.ndarray,
    between: pd.DataFrame,
    within: str | Sequence[str] = "block",
    sum_of_squares: int = 2,
) -> pd.DataFrame:
    """The table of effects.

    `scores` is by person and level of each within factor, and `between` by person and factor.
    The between effects come first. Each within term follows, alone and then crossed with each of
    them. A within factor with one level is left out.
    """
    repeated = [within] if isinstance(within, str) else list(within)
    if scores.ndim != 1 + len(repeated) or len(scores) != len(between):
        raise ValueError(f"scores of shape {scores.shape} are not by person and {repeated}")
    groups = Groups(between)
    factors = list(groups.levels)
    between_terms = _terms(range(len(factors)))
    within_terms = _terms([i for i, levels in enumerate(scores.shape[1:]) if levels > 1])
    names = {
        (w, b): ":".join([*(factors[i] for i in b), *(repeated[i] for i in w)])
        for w, b in product(within_terms, between_terms)
        if w or b
    }
    cells = groups.fit(scores)
    if isinstance(cells, str):
        return pd.DataFrame({"effect": list(names.values()), "reason": cells}, columns=COLUMNS)

    residuals = _strata(cells.residuals, within_terms)
    errors = {w: float((each**2).sum()) for w, each in residuals.items()}
    spreads = {w: _eigenvalues(each) for w, each in residuals.items() if w}
    explained = {
        b: _strata(part, within_terms)
        for b, part in _explained(cells, between_terms, sum_of_squares).items()
    }
    rows = []
    for (w, b), name in names.items():
        ss, error = float((explained[b][w] ** 2).sum()), errors[w]
        df1, df2 = explained[b][w].size, cells.df * residuals[w].shape[1]
        row: Row = {"effect": name, "df1": df1, "df2": df2}
        if error <= cells.noise:
            rows.append(row | {"reason": NO_VARIANCE})
            continue
        f = (ss / df1) / (error / df2)
        row |= {"F": f, "p": special.fdtrc(df1, df2, f), "ss_effect": ss, "ss_error": error}
        row["partial_eta_sq"] = ss / (ss + error)
        row["generalised_eta_sq"] = ss / (ss + sum(errors.values()))
        if w and len(spreads[w]) == 1:
            row["reason"] = "with two levels sphericity always holds"
        elif w:
            row |= _corrections(spreads[w], cells.df, df1, df2, f)
            row |= _mauchly(spreads[w], cells.df, prod(scores.shape[1:]))
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def _terms(factors: Sequence[int]) -> list[Term]:
    return [term for size in range(len(factors) + 1) for term in combinations(factors, size)]


def _strata(values: np.ndarray, terms: Sequence[Term]) -> dict[Term, np.ndarray]:
    """Each row's orthonormal contrasts for each within term. The intercept's is a scaled mean."""
    shape = values.shape[1:]
    for levels in shape:  # each product moves its axis to the end, which restores their order
        values = np.tensordot(values, linalg.helmert(levels, full=True), (1, 1))
    strata = {}
    for term in terms:
        columns = [slice(1, None) if i in term else slice(1) for i in range(len(shape))]
        strata[term] = values[:, *columns].reshape(len(values), -1)
    return strata


def _explained(cells: Cells, terms: Sequence[Term], sum_of_squares: int) -> dict[Term, np.ndarray]:
    """What each between term adds to the fit, in a row for each of its degrees of freedom.

    The cell means, weighted by the cells' sizes, give the same fit as the people in them.
    """
    weights = np.sqrt(cells.sizes.reshape(-1, 1))
    y = weights * cells.means.reshape(len(weights), -1)
    codes = [linalg.helmert(levels).T for levels in cells.sizes.shape]
    design = {}
    for term in terms:
        parts = [code if i in term else np.ones((len(code), 1)) for i, code in enumerate(codes)]
        design[term] = weights * reduce(np.kron, [np.ones((1, 1)), *parts])
    found = {}
    for term in terms:
        others = [
            design[other]
            for other in terms
            if other != term and (sum_of_squares == 3 or not set(term) <= set(other))
        ]
        df = design[term].shape[1]
        added = np.linalg.qr(np.hstack([*others, design[term]])).Q[:, -df:]
        found[term] = (added.T @ y).reshape((df, *cells.residuals.shape[1:]))
    return found


def _eigenvalues(residuals: np.ndarray) -> np.ndarray:
    """Of the error matrix, which is pooled within the between cells. The smallest is first."""
    people, d = residuals.shape
    if d <= people:
        return np.linalg.eigvalsh(residuals.T @ residuals)
    return np.concatenate([np.zeros(d - people), np.linalg.eigvalsh(residuals @ residuals.T)])


def _corrections(spread: np.ndarray, v: int, df1: int, df2: int, f: float) -> Row:
    d = len(spread)
    gg = spread.sum() ** 2 / (d * (spread**2).sum())
    epsilons = {"gg": gg}
    if v - d * gg > 1e-9:
        epsilons["hf"] = ((v + 1) * d * gg - 2) / (d * (v - d * gg))  # Lecoutre's form
    found: Row = {}
    for name, epsilon in epsilons.items():
        first, second = df1 * min(epsilon, 1), df2 * min(epsilon, 1)
        found |= {f"{name}_epsilon": epsilon, f"{name}_df1": first, f"{name}_df2": second}
        found[f"{name}_p"] = special.fdtrc(first, second, f)
    return found


def _mauchly(spread: np.ndarray, v: int, within_cells: int) -> Row:
    if spread[0] < SINGULAR * spread[-1]:
        return {"reason": "the error matrix is singular, so there is no sphericity test"}
    d = len(spread)
    log_w = np.log(spread / spread.mean()).sum()
    r = 1 - (2 * d**2 + d + 2) / (6 * d * v)
    df = d * (d + 1) / 2 - 1
    # R has the number of within cells in the last factor, where textbooks have d.
    weight: float = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d**2 + 3 * within_cells + 2)
    weight /= 288 * (v * d * r) ** 2
    tail, further = special.chdtrc([df, df + 4], max(-v * r * log_w, 0))
    return {"mauchly_w": np.exp(log_w), "mauchly_p": min(tail + weight * (further - tail), 1)}
