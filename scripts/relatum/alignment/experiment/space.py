"""The scale on which models, and monsters' looks, take coordinates."""

import numpy as np


def unit_scale(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Scale each axis so that the reference spans [0, 1]. A constant axis becomes 0."""
    width = np.ptp(reference, axis=0)
    return (points - reference.min(axis=0)) / np.where(width > 0, width, np.inf)
