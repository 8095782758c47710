"""What follows an ANOVA: pairwise comparisons, simple effects and trends.

A family is the rows that share `kind`, `factor` and `by`, over all levels of `by`. Holm's
adjustment is made within each, over the tests that could be computed.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise, permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.stats.anova import Cells, Groups
from relatum.stats.classical import holm
from relatum.stats.marginal_means import Columns, combine, f_tests, margin, t_tests

LABELS = ("kind", "factor", "contrast", "by", "level")
COLUMNS = (
    *LABELS,
    *("estimate", "se", "ci_low", "ci_high", "test", "statistic", "df1", "df2", "p", "p_adjusted"),
    *("effect_size_name", "effect_size", "effect_size_low", "effect_size_high", "reason"),
    "p_exact",
)
TEXT = (*LABELS, "test", "effect_size_name", "reason")
MOST_LEVELS = 12  # for all pairs; past it only the ordered factor is compared, by neighbours
MOST_TESTS = 300  # in a family; a larger one is a single row with a reason


class Factor(NamedTuple):
    """A between or within factor, with its levels."""

    name: str
    levels: list[str]
    axis: int  # of the cell means
    is_within: bool
    is_ordered: bool


class Family(NamedTuple):
    """Tests that are adjusted together."""

    kind: str
    factor: Factor
    by: Factor | None = None


class Contrasts(NamedTuple):
    """Named weights on a factor's levels."""

    names: list[str]
    weights: np.ndarray  # by contrast and level


def follow_ups(
    scores: np.ndarray,
    between: pd.DataFrame,
    within: Mapping[str, Sequence[object]],
    trend: str | None = None,
) -> pd.DataFrame:
    """The table of every family of tests.

    `scores` is by person and level of each within factor, and `between` by person and factor.
    `within` has each factor's labels in order, and `trend` names the one whose levels are equal
    steps. A within factor with one level is left out. Text that does not apply is "".
    """
    if scores.shape != (len(between), *map(len, within.values())):
        raise ValueError(f"scores of shape {scores.shape} are not by person and {list(within)}")
    if trend is not None and trend not in within:
        raise ValueError(f"the trend's factor `{trend}` is not among {list(within)}")
    groups = Groups(between)
    factors = [
        Factor(name, levels, axis, is_within=False, is_ordered=False)
        for axis, (name, levels) in enumerate(groups.levels.items())
    ] + [
        Factor(name, list(map(str, labels)), axis, is_within=True, is_ordered=name == trend)
        for axis, (name, labels) in enumerate(within.items(), len(groups.levels))
        if len(labels) > 1
    ]
    cells = groups.fit(scores)
    parts: dict[str, list[np.ndarray]] = {column: [] for column in COLUMNS}
    for family in _families(factors):
        kind, factor, by = family
        found: Columns = {"kind": kind, "factor": factor.name, "by": by.name if by else ""}
        found |= {"reason": cells} if isinstance(cells, str) else _test(family, cells)
        p = np.atleast_1d(found.get("p", np.nan))
        found["p_adjusted"] = holm(p)
        for column, values in parts.items():
            empty = "" if column in TEXT else np.nan
            values.append(np.broadcast_to(found.get(column, empty), p.shape))
    table = pd.DataFrame(
        {name: np.concatenate(each) if each else [] for name, each in parts.items()}
    )
    return table.astype({column: str if column in TEXT else float for column in COLUMNS})


def _families(factors: Sequence[Factor]) -> Iterator[Family]:
    for factor in factors:
        yield Family("pairwise", factor)
    for factor, by in permutations(factors, 2):
        yield Family("simple_effect", factor, by)
        if factor.is_within and len(factor.levels) > 2:
            yield Family("simple_effect_wald", factor, by)
        yield Family("simple_pairwise", factor, by)
    for factor in factors:
        if factor.is_ordered:
            yield Family("trend", factor)
            others = [other for other in factors if other is not factor]
            for by, kind in product(others, ("simple_trend", "trend_difference")):
                yield Family(kind, factor, by)


def _test(family: Family, cells: Cells) -> Columns:
    kind, factor, by = family
    is_joint = kind.startswith("simple_effect")
    contrasts = None if is_joint else _trends(factor) if "trend" in kind else _pairs(factor)
    differences = _pairs(by) if by and kind == "trend_difference" else None
    if isinstance(contrasts, str):
        return {"reason": contrasts}
    if isinstance(differences, str):
        return {"reason": differences}
    names = contrasts.names if contrasts else [""]
    levels = differences.names if differences else by.levels if by else [""]
    if len(names) * len(levels) > MOST_TESTS:
        return {"reason": f"there would be more than {MOST_TESTS} tests"}

    found: Columns = {
        "contrast": np.tile(names, len(levels)),
        "level": np.repeat(levels, len(names)),
    }
    means = margin(cells, factor.axis, by.axis if by else None)
    if contrasts is None:
        tests = f_tests(means, exact=kind == "simple_effect")
        return found | tests | {"effect_size_name": "partial_eta_sq"}
    means = combine(means, 1, contrasts.weights)
    if differences:
        means = combine(means, 0, differences.weights)
    compared = by if by and differences else factor
    return found | t_tests(means) | {"effect_size_name": "d_z" if compared.is_within else "d"}


def _pairs(factor: Factor) -> Contrasts | str:
    """Each level minus each later one, or the reason why they are not compared."""
    count = len(factor.levels)
    if count <= MOST_LEVELS:
        pairs = list(combinations(range(count), 2))
    elif factor.is_ordered:
        pairs = list(pairwise(range(count)))
    else:
        return f"`{factor.name}` has more than {MOST_LEVELS} levels, too many to compare in pairs"
    if len(pairs) > MOST_TESTS:
        return f"there would be more than {MOST_TESTS} tests"
    first, second = np.eye(count)[np.transpose(pairs)]
    return Contrasts([f"{factor.levels[a]} - {factor.levels[b]}" for a, b in pairs], first - second)


def _trends(factor: Factor) -> Contrasts:
    """Orthogonal polynomials, scaled to give the slope per step and the coefficient of step²."""
    steps = np.arange(len(factor.levels)) - (len(factor.levels) - 1) / 2
    shapes = {"linear": steps}
    if len(steps) > 2:
        shapes["quadratic"] = steps**2 - (steps**2).mean()
    return Contrasts(list(shapes), np.array([each / (each @ each) for each in shapes.values()]))
