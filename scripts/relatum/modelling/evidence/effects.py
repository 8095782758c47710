"""The effects of factors and covariates on a model's parameters."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, product

import numpy as np
import pandas as pd

from relatum.modelling.evidence.formulas import Term, names_in
from relatum.modelling.evidence.population import ENDS, REASONS, Estimates, Row, either
from relatum.modelling.evidence.regression import Variable
from relatum.stats.intervals import posterior_summary

ALL_PAIRS = 4  # levels. With more, each is set against the first
ESTIMATE = ("estimate", *ENDS, "probability_sign")
DIFFERENCE = ("difference", "difference_low", "difference_high")
EFFECTS = (
    *("model", "parameter", "term", "contrast", *ESTIMATE, *DIFFERENCE),
    *("among", "n", "status", "reason"),
    *(f"alone_{it}" for it in (*ESTIMATE, *DIFFERENCE, "status")),
)


def _contrasts(variable: Variable) -> Iterator[tuple[str, np.ndarray]]:
    """Each in words, and as weights on the variable's levels."""
    if variable.sd:
        yield f"per SD of {variable.sd:.3g}", np.array([-1, 1])
    unit, levels = np.eye(len(variable.levels)), variable.levels
    for first, second in combinations(range(len(levels)), 2):
        if not first or len(levels) <= ALL_PAIRS:
            yield f"{levels[second]} - {levels[first]}", unit[second] - unit[first]


def _effects(found: Estimates, parameter: str, term: Term) -> dict[str, Row]:
    """By contrast. The formula's other factors count equally, and its covariates are at their
    means."""
    regression, variables = found.regression, found.regression.variables
    others = [it for it in names_in(regression.formulas[parameter]) if it not in term]
    others = [it for it in others if variables[it].levels]
    means, sds, rows = found.logits(parameter, regression.grid([*term, *others]))
    values, effects = found.moments(parameter, means, sds)[0], {}
    for parts in product(*(_contrasts(variables[it]) for it in term)):
        words, weights = zip(*parts, strict=True)
        even = (np.full(it, 1 / it) for it in (len(variables[name].levels) for name in others))
        cells = reduce(np.kron, (*weights, *even))
        row = found.status(parameter, draws := cells @ means, cells @ rows)
        if row["status"] == "ok":
            sign = max(np.mean(draws > 0), np.mean(draws < 0))
            row |= zip(ESTIMATE, (*posterior_summary(draws), sign), strict=True)
            row |= zip(DIFFERENCE, posterior_summary(cells @ values), strict=True)
        contrast = " × ".join(f"({it})" for it in words) if words[1:] else words[0]
        effects[contrast] = row | {"n": found.followers().mean()}
    return effects or {"": {"status": "constant", "reason": REASONS["constant"]}}


def effect_table(pairs: list[tuple[Estimates, Estimates]]) -> pd.DataFrame:
    """`pairs` has each model with the others, and alone."""
    rows = []
    for together, alone in pairs:
        regression = together.regression
        for parameter in regression.formulas if regression.parameters else ():
            for term in regression.terms(parameter):
                keys = {"model": together.member.name, "parameter": parameter}
                keys["term"] = ":".join(regression.variables[it].name for it in term)
                own = _effects(together, parameter, term) if together.is_followed() else {}
                for contrast, row in _effects(alone, parameter, term).items():
                    rows.append(keys | {"contrast": contrast} | either(own.get(contrast), row))
    return pd.DataFrame(rows, columns=EFFECTS)
