"""The lanes' functions against numpy's."""

import numba
import numpy as np
import pytest

from relatum.compute.functions import absolute, exp2, sqrt, sum_of_lanes, unless_negative
from relatum.compute.lanes import Lanes, deal


@numba.njit
def apply(table):
    for row in range(len(table)):
        x = table[row][0]
        table[row][0], table[row][1] = exp2(x), sqrt(absolute(x))
        table[row][2], table[row][3] = sum_of_lanes(x), unless_negative(x, x)


@pytest.mark.kernels
@pytest.mark.parametrize("lanes", [8, 16])
def test_they_have_float32_precision(lanes):
    x = np.linspace(-104, 104, 1000 * lanes, dtype=np.float32).reshape(-1, lanes)
    x[5, :3] = np.nan, -1e30, np.inf
    (table,) = deal(np.stack([x.T] * 4, axis=2)[None])
    apply(Lanes(table))
    np.testing.assert_allclose(table[:, 0], np.exp2(x.astype(float).clip(-104, 104)), rtol=3e-7)
    np.testing.assert_array_equal(table[:, 1], np.sqrt(abs(x)))
    np.testing.assert_allclose(table[:, 2], x.sum(1, keepdims=True) + 0 * table[:, 0], rtol=1e-6)
    np.testing.assert_array_equal(table[:, 3], x.clip(0))
