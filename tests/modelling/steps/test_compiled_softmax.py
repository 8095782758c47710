"""The compiled softmax has an exponential of its own."""

import numba
import numpy as np
from scipy import special

from relatum import softmax
from relatum.modelling.steps import compiling  # noqa: F401


def test_it_is_scipys_to_the_last_bits():
    compiled, rng = numba.njit(lambda values: softmax(values)), np.random.default_rng(0)
    gaps = [*rng.uniform(0, 3, 3000), *np.geomspace(1e-20, 707.9, 3000), 709, 1e300, np.inf]
    values = np.column_stack([np.zeros(len(gaps)), np.negative(gaps)])
    found = [compiled(each) for each in values]
    np.testing.assert_allclose(found, special.softmax(values, 1), rtol=1e-15, atol=1e-307)
    assert np.isnan(compiled(np.array([0, np.nan, 1]))).all()
