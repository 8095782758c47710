"""The mixed ANOVA with one within factor and any between factors, as R's ez computes it."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

Term = tuple[str, ...]  # the factors of an effect; the intercept has none

COLUMNS = (
    *("effect", "df1", "df2", "F", "p", "partial_eta_sq", "generalised_eta_sq"),
    *("ss_effect", "ss_error", "mauchly_w", "mauchly_p"),
    *("gg_epsilon", "gg_df1", "gg_df2", "gg_p", "hf_epsilon", "hf_df1", "hf_df2", "hf_p", "reason"),
)
ROUNDING = 1e-20  # a sum of squares below this share of the data's own is noise


def mixed_anova(
    scores: np.ndarray, between: pd.DataFrame, within: str = "block", sum_of_squares: int = 2
) -> pd.DataFrame:
    """`scores` is by person and level of the within factor, and `between` by person and factor."""
    people, levels = scores.shape
    factors = list(between.columns)
    terms = [term for size in range(len(factors) + 1) for term in combinations(factors, size)]
    effects = [(term, False) for term in terms[1:]] + [(t, True) for t in terms if levels > 1]
    names = [":".join([*term, within] if is_within else term) for term, is_within in effects]
    if reason := _why_undefined(between):
        return pd.DataFrame({"effect": names, "reason": reason}, columns=COLUMNS)

    codes = {name: _sum_to_zero(between[name]) for name in factors}
    design = {t: reduce(_interaction, [codes[n] for n in t], np.ones((people, 1))) for t in terms}
    # The scaled mean carries the between effects, and orthonormal contrasts the within ones.
    rotated = scores @ linalg.helmert(levels, full=True).T
    responses = {False: rotated[:, :1], True: rotated[:, 1:]}
    residuals = {key: _residuals(y, list(design.values())) for key, y in responses.items()}
    errors = {key: float((each**2).sum()) for key, each in residuals.items()}
    v = people - sum(columns.shape[1] for columns in design.values())

    rows = []
    for name, (term, is_within) in zip(names, effects, strict=True):
        y, error = responses[is_within], errors[is_within]
        others = [
            design[other]
            for other in terms
            if other != term and (sum_of_squares == 3 or not set(term) <= set(other))
        ]
        ss = float(((_residuals(y, others) - _residuals(y, [*others, design[term]])) ** 2).sum())
        df1, df2 = design[term].shape[1] * y.shape[1], v * y.shape[1]
        row: dict[str, Any] = {"effect": name, "df1": df1, "df2": df2}
        if error <= ROUNDING * (scores**2).sum():
            rows.append(row | {"reason": "the scores have no error variance"})
            continue
        f = (ss / df1) / (error / df2)
        row |= {"F": f, "p": special.fdtrc(df1, df2, f), "ss_effect": ss, "ss_error": error}
        row["partial_eta_sq"] = ss / (ss + error)
        row["generalised_eta_sq"] = ss / (ss + sum(errors.values()))
        rows.append(row | (_sphericity(residuals[True], v, df1, df2, f) if is_within else {}))
    return pd.DataFrame(rows, columns=COLUMNS)


def _why_undefined(between: pd.DataFrame) -> str:
    if len(between) < 2:
        return "there are fewer than two participants"
    counts = between.nunique()
    if (counts < 2).any():
        return f"`{counts.idxmin()}` has one level among these participants"
    cells = int(np.prod(counts))
    if len(counts) and len(between.drop_duplicates()) < cells:
        return "a cell of the between factors is empty"
    return "each cell has only one participant" if len(between) <= cells else ""


def _sum_to_zero(labels: pd.Series) -> np.ndarray:
    codes, levels = pd.factorize(labels)
    return linalg.helmert(len(levels)).T[codes]


def _interaction(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)


def _residuals(y: np.ndarray, terms: Sequence[np.ndarray]) -> np.ndarray:
    if not terms:
        return y
    basis = np.linalg.qr(np.hstack(terms)).Q
    return y - basis @ (basis.T @ y)


def _sphericity(residuals: np.ndarray, v: int, df1: int, df2: int, f: float) -> dict[str, Any]:
    """Mauchly's test and both corrections, from errors pooled within the between cells."""
    d = residuals.shape[1]
    if d == 1:
        return {"reason": "with two levels sphericity always holds"}
    spread = np.linalg.eigvalsh(residuals.T @ residuals)
    gg = spread.sum() ** 2 / (d * (spread**2).sum())
    epsilons = {"gg": gg}
    if v - d * gg > 1e-9:
        epsilons["hf"] = ((v + 1) * d * gg - 2) / (d * (v - d * gg))  # Lecoutre's form
    found: dict[str, Any] = {}
    for name, epsilon in epsilons.items():
        first, second = df1 * min(epsilon, 1), df2 * min(epsilon, 1)
        found |= {f"{name}_epsilon": epsilon, f"{name}_df1": first, f"{name}_df2": second}
        found[f"{name}_p"] = special.fdtrc(first, second, f)
    if spread[0] < 1e-12 * spread[-1]:
        return found | {"reason": "the error matrix is singular, so there is no sphericity test"}
    log_w = np.log(spread / spread.mean()).sum()
    r = 1 - (2 * d**2 + d + 2) / (6 * d * v)
    df = d * (d + 1) / 2 - 1
    # R has 3(d + 1) in the last factor, where textbooks have 3d.
    weight = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d**2 + 3 * (d + 1) + 2)
    weight /= 288 * (v * d * r) ** 2
    tail, further = special.chdtrc([df, df + 4], max(-v * r * log_w, 0))
    return found | {
        "mauchly_w": np.exp(log_w),
        "mauchly_p": min(tail + weight * (further - tail), 1),
    }
