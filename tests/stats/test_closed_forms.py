"""Small statistics that are written out, since their libraries are slow to import."""

import numpy as np
import pingouin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from relatum.stats import estimates, proportions
from relatum.stats.classical import holm
from relatum.stats.crossing import _binomial

COUNTS = st.integers(1, 60).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(COUNTS, COUNTS)
def test_proportions_equal_statsmodels_and_scipy(first, second):
    (k, n), table = first, [[first[0], second[0]], [first[1] - first[0], second[1]]]
    for found, expected in (
        (proportions.wilson(k, n), proportion_confint(k, n, method="wilson")),
        (estimates.exact_share(k, n)[1:3], stats.binomtest(k, n).proportion_ci()),
        (proportions.difference(k, n, *second), confint_proportions_2indep(k, n, *second)),
        (proportions.paired(*table[0], *table[1])[3], mcnemar(table).pvalue),
        (_binomial(k, n, 0.3), stats.binom.pmf(k, n, 0.3)),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-10)


@given(st.lists(st.floats(0, 1) | st.just(np.nan), min_size=1, max_size=8))
def test_holm_equals_pingouin(p):
    np.testing.assert_allclose(holm(p), pingouin.multicomp(p, method="holm")[1])


def test_the_interval_of_a_correlation_equals_scipys():
    found = stats.pearsonr(*np.random.default_rng(0).normal(size=(2, 20)))
    interval = estimates.correlation(found.statistic, 20)[1:3]
    assert interval == pytest.approx(found.confidence_interval())
