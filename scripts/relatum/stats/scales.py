"""The scales on which a curve may be logistic: powers of x, from x itself to its logarithm.

They are Box and Cox's (1964) family. A power of 0 stands for the logarithm.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

POWERS = (0.5, 0.25, 0.75, 0.0, 1.0)  # of several that fit equally well, the first is taken
NEARLY_LOG = 0.1  # the power in place of the logarithm, where x reaches 0


def raised(x: ArrayLike, power: float) -> np.ndarray:
    """It rises with x, also where that is negative."""
    return np.sign(x) * (np.abs(x) ** power if power else np.log(np.abs(x)))


def derivative(x: float, power: float) -> float:
    """Of `raised`."""
    return float((power or 1) * np.abs(x) ** (power - 1))


class Scale(NamedTuple):
    """A power of x, shifted and stretched to run from 0 at `low` to 1 at `high`."""

    power: float
    low: float
    high: float

    @property
    def length(self) -> float:
        return float(raised(self.high, self.power) - raised(self.low, self.power))

    def unit(self, x: ArrayLike) -> np.ndarray:
        return (raised(x, self.power) - raised(self.low, self.power)) / self.length

    def x(self, unit: ArrayLike) -> np.ndarray:
        value = raised(self.low, self.power) + self.length * np.asarray(unit)
        if self.power:
            return raised(value, 1 / self.power)
        return np.sign(self.low) * np.exp((np.sign(self.low) * value).clip(max=700))


def scales(x: np.ndarray) -> list[Scale]:
    """Values on both sides of 0 have no scale but their own."""
    low, high = float(x.min()), float(x.max())
    if low < 0 < high:
        return [Scale(1.0, low, high)]
    least = 0.0 if low and high else NEARLY_LOG
    return [Scale(max(power, least), low, high) for power in POWERS]
