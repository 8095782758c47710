"""95% intervals for means and proportions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

Z = float(special.ndtri(0.975))


def mean_intervals(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """n, mean, SD and Student's interval of each group, in the order that groups appear."""
    groups = table.groupby(list(by), sort=False)[value]
    summary = groups.agg(n="count", mean="mean", sd="std").reset_index()
    half = special.stdtrit(summary["n"] - 1, 0.975) * summary["sd"] / np.sqrt(summary["n"])
    return summary.assign(ci_low=summary["mean"] - half, ci_high=summary["mean"] + half)


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    with np.errstate(invalid="ignore", divide="ignore"):
        half = Z * np.sqrt(k * (n - k) / n + Z**2 / 4)
    low, high = (k + Z**2 / 2 - half) / (n + Z**2), (k + Z**2 / 2 + half) / (n + Z**2)
    return low.clip(0, 1), high.clip(0, 1)
