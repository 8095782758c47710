"""The lanes' functions against numpy's."""

import numba
import numpy as np
import pytest

from relatum.compute.functions import exp, sqrt
from relatum.compute.lanes import by_lane


@numba.njit
def apply(table):
    for row in range(len(table)):
        table[row][0], table[row][1] = exp(table[row][0]), sqrt(table[row][1])


@pytest.mark.kernels
@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_exp_and_sqrt_have_float32_precision(lanes):
    x = np.linspace(-72, 72, 1000 * lanes, dtype=np.float32).reshape(lanes, -1)
    x[0, 5] = np.nan
    apply(table := by_lane(np.stack([x, abs(x)], axis=2)))
    np.testing.assert_allclose(table.values[..., 0], np.exp(x.astype(float)), rtol=4e-7)
    np.testing.assert_array_equal(table.values[..., 1], np.sqrt(abs(x)))
    apply(far := by_lane(np.tile([[-1e30, 0], [np.inf, 0]], (lanes, 1, 1))))
    np.testing.assert_allclose(np.log(far.values[0, :, 0]), [-72, 72])
