"""95% intervals for means."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

Z = float(special.ndtri(0.975))


def mean_intervals(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """n, mean, SD and Student's interval of each group, in the order that groups appear."""
    groups = table.groupby(list(by), sort=False)[value]
    summary = groups.agg(n="count", mean="mean", sd="std").reset_index()
    half = special.stdtrit(summary["n"] - 1, 0.975) * summary["sd"] / np.sqrt(summary["n"])
    return summary.assign(ci_low=summary["mean"] - half, ci_high=summary["mean"] + half)
