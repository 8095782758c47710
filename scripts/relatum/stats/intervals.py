"""95% intervals, for means and from posterior draws."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

Z = float(special.ndtri(0.975))
ANYWHERE, POSITIVE, SHARE = (-np.inf, np.inf), (0.0, np.inf), (0.0, 1.0)


def posterior_summary(draws: np.ndarray) -> np.ndarray:
    """The mean and the ends of the central interval, over the first axis."""
    return np.array([draws.mean(0), *np.quantile(draws, (0.025, 0.975), axis=0)])


def mean_intervals(
    table: pd.DataFrame, by: Sequence[str], value: str, within: tuple[float, float] = ANYWHERE
) -> pd.DataFrame:
    """n, mean, SD and Student's interval of each group, in the order that groups appear. The
    interval is cut to the values that the mean can have, which leaves its coverage as it is."""
    groups = table.groupby(list(by), sort=False)[value]
    summary = groups.agg(n="count", mean="mean", sd="std").reset_index()
    half = special.stdtrit(summary["n"] - 1, 0.975) * summary["sd"] / np.sqrt(summary["n"])
    low, high = ((summary["mean"] + sign * half).clip(*within) for sign in (-1, 1))
    return summary.assign(ci_low=low, ci_high=high)
