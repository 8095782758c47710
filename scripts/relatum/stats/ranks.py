"""A 95% interval for Spearman's rank correlation."""

import numpy as np

from relatum.stats.intervals import Z


def spearman_interval(rho: float, n: int) -> tuple[float, float]:
    """Fisher's z, with the variance of Bonett and Wright (2000). It has no width at ±1, so a
    perfect order is taken as if two neighbours had been swapped."""
    if np.isnan(rho):
        return np.nan, np.nan
    if n < 4:
        return -1.0, 1.0
    most = 1 - 12 / (n * (n**2 - 1))
    centre = np.clip(rho, -most, most)
    half = Z * np.sqrt((1 + centre**2 / 2) / (n - 3))
    low, high = np.tanh(np.arctanh(centre) + np.array([-half, half]))
    return min(float(low), rho), max(float(high), rho)
