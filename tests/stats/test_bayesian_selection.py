import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from relatum.stats.bayesian_selection import exceedance, select


@given(st.integers(0, 40), st.integers(1, 40))
def test_two_models_match_the_closed_form(first, second):
    """When each person's model is certain, the posterior is a beta distribution."""
    found = select(np.array([[0, -200.0]] * first + [[-200.0, 0]] * second))
    posterior = stats.beta(1 + first, 1 + second)
    equal, unequal = 0.5 ** (first + second), special.beta(1 + first, 1 + second)
    risk = equal / (equal + unequal)
    assert found.expected_frequency[0] == pytest.approx(posterior.mean())
    assert found.exceedance[0] == pytest.approx(posterior.sf(0.5), abs=1e-7)
    assert found.omnibus_risk == pytest.approx(risk)
    protected = (1 - risk) * posterior.sf(0.5) + risk / 2
    assert found.protected_exceedance[0] == pytest.approx(protected, abs=1e-7)


def test_equal_evidence_favours_no_model():
    found = select(np.full((30, 4), -50.0))
    np.testing.assert_allclose([found.expected_frequency, found.protected_exceedance], 0.25)
    assert found.omnibus_risk > 0.5


def test_a_dominant_model_takes_all():
    found = select(np.tile([-90, -30, -np.inf], (40, 1)))
    np.testing.assert_allclose(found.protected_exceedance, [0, 1, 0], atol=1e-9)


def test_exceedance_matches_sampling():
    counts = np.array([9, 7.5, 1, 5])
    largest = np.random.default_rng(0).dirichlet(counts, 400_000).argmax(1)
    np.testing.assert_allclose(exceedance(counts), np.bincount(largest) / 400_000, atol=0.004)
