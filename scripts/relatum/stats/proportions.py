"""95% intervals for proportions."""

import numpy as np
from numpy.typing import ArrayLike
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """NaN where there are no trials."""
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = proportion_confint(k, n, method="wilson")
    return np.clip(low, 0, 1), np.clip(high, 0, 1)


def difference(first: int, of_first: int, second: int, of_second: int) -> tuple[float, float]:
    """Newcombe's interval, for the first proportion minus the second."""
    return confint_proportions_2indep(first, of_first, second, of_second, method="newcomb")
