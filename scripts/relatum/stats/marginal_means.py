"""Tests on marginal means, as R's emmeans makes them from afex's multivariate model.

Cells weigh equally, whatever their sizes. Each test has its own error: that of the scores which
it compares, pooled within the between cells.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from relatum.stats.anova import NO_VARIANCE, SINGULAR, Cells
from relatum.stats.noncentral import f_limits, t_limits

Columns = dict[str, np.ndarray | float | str]

TOO_LARGE = "the effect is too large for an interval to be computed"


class Margin(NamedTuple):
    """Means by level of `by` and of the factor, averaged over the other factors.

    A between factor's axis has length 1 in `residuals`, and a within factor's in `variances`.
    """

    means: np.ndarray
    variances: np.ndarray  # of each mean, as a multiple of one person's: 1/n for a single cell
    residuals: np.ndarray  # by person first
    is_within: tuple[bool, bool]  # `by`, and the factor
    df: int
    noise: float


def margin(cells: Cells, factor: int, by: int | None) -> Margin:
    """The marginal means along two axes of the cell means. Without `by` there is one row."""
    count, axes = cells.sizes.ndim, cells.means.ndim
    kept = [axes if by is None else by, factor]  # a last axis of length 1 stands for no `by`
    others = tuple(axis for axis in range(axes + 1) if axis not in kept)

    def average(values: np.ndarray) -> np.ndarray:
        """Over the other factors, for each entry of the first axis."""
        means = values[..., None].mean(tuple(axis + 1 for axis in others))
        return means if kept[0] < kept[1] else means.swapaxes(1, 2)

    inverse = average(np.expand_dims(1 / cells.sizes, (0, *range(count + 1, axes + 1))))[0]
    return Margin(
        average(cells.means[None])[0],
        inverse * inverse.size / cells.sizes.size,
        average(np.expand_dims(cells.residuals, tuple(range(1, count + 1)))),
        (kept[0] >= count, kept[1] >= count),
        cells.df,
        cells.noise / cells.residuals[0].size,
    )


def combine(means: Margin, axis: int, weights: np.ndarray) -> Margin:
    """Replaces the levels of `by` (axis 0) or of the factor (1) by a contrast for each row."""

    def weigh(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return values @ weights.T if axis else weights @ values

    means = means._replace(means=weigh(means.means, weights))
    if means.is_within[axis]:
        return means._replace(residuals=weigh(means.residuals, weights))
    return means._replace(variances=weigh(means.variances, weights**2))


def t_tests(contrasts: Margin) -> Columns:
    """Each against zero, row by row. The effect size is in pooled SDs of people's own scores."""
    estimate, df = contrasts.means.ravel(), contrasts.df
    error, variances = (
        np.broadcast_to(each, contrasts.means.shape).ravel()
        for each in ((contrasts.residuals**2).sum(0), contrasts.variances)
    )
    sd = np.sqrt(np.where(error > contrasts.noise, error, np.nan) / df)
    se = sd * np.sqrt(variances)
    t, half = estimate / se, special.stdtrit(df, 0.975) * se
    low, high = t_limits(t, df) * np.sqrt(variances)
    return {
        "test": "t",
        "estimate": estimate,
        "se": se,
        "ci_low": estimate - half,
        "ci_high": estimate + half,
        "statistic": t,
        "df2": df,
        "p": 2 * special.stdtr(df, -np.abs(t)),
        "effect_size": estimate / sd,
        "effect_size_low": low,
        "effect_size_high": high,
        "reason": np.select([np.isnan(t), np.isnan(low)], [NO_VARIANCE, TOO_LARGE], ""),
    }


def f_tests(means: Margin, exact: bool) -> Columns:
    """That the factor's means are equal, at each level of `by`.

    emmeans divides the Wald statistic by df1, which is too liberal for a within factor of three
    or more levels. The `exact` test is Hotelling's, and in every other case the two are the same.
    `p_exact` is Hotelling's either way.
    """
    df1, v = means.means.shape[1] - 1, means.df
    exact_df2 = v - df1 + 1 if means.is_within[1] else v
    wald, reasons = _wald(means)
    exact_f = wald * exact_df2 / (v * df1)
    f, df2 = (exact_f, exact_df2) if exact else (wald / df1, v)
    shift = f_limits(exact_f, df1, max(exact_df2, 1))
    low, high = shift / (shift + df1 + exact_df2 + 1)
    return {
        "test": "F" if exact_df2 == v else "Hotelling F" if exact else "Wald F",
        "statistic": f,
        "df1": df1,
        "df2": df2 if df2 > 0 else np.nan,
        "p": special.fdtrc(df1, df2, f),
        "p_exact": special.fdtrc(df1, exact_df2, exact_f),
        "effect_size": wald / (wald + v),
        "effect_size_low": low,
        "effect_size_high": high,
        "reason": np.where(np.isfinite(wald) & np.isnan(low), TOO_LARGE, reasons),
    }


def _wald(means: Margin) -> tuple[np.ndarray, list[str]]:
    rows, levels = means.means.shape
    wald, reasons = np.full(rows, np.nan), [""] * rows
    if means.is_within[1] and levels - 1 > means.df:
        return wald, ["there are too few participants for so many levels"] * rows
    turn = linalg.helmert(levels).T if means.is_within[1] else np.ones((1, 1))
    errors = [np.linalg.eigh(z.T @ z) for z in means.residuals.swapaxes(0, 1) @ turn]
    for row in range(rows):
        spread, axes = errors[row if means.is_within[0] else 0]
        values, weights = means.means[row], 1 / means.variances[0 if means.is_within[0] else row]
        if spread[-1] <= means.noise:
            reasons[row] = NO_VARIANCE
        elif spread[0] < SINGULAR * spread[-1]:
            reasons[row] = "the error matrix is singular"
        elif means.is_within[1]:
            wald[row] = weights[0] * ((values @ turn @ axes) ** 2 / spread).sum()
        else:
            wald[row] = weights @ (values - np.average(values, weights=weights)) ** 2 / spread[0]
    return wald * means.df, reasons
