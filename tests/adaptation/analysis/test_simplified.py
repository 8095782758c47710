"""The solver against the paper's closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from relatum.adaptation.analysis.simplified import (
    Flow,
    TwoWeights,
    pathway,
    phase_diagram,
    threshold,
)

rules = st.floats(0.2, 3)


@given(rules, rules, st.floats(0.25, 4))
def test_without_the_ring_it_ends_at_equation_12_and_conserves_the_sum(first, second, ratio):
    flow = Flow(second, ring_weight=0, rate_ratio=ratio)
    start, speed = flow.start(first), ratio * second**2
    delta_z, theta = flow.solve(start).y
    end = (speed - second / first) / (speed + 1) / np.sqrt(2)
    np.testing.assert_allclose([delta_z[-1], theta[-1], flow.line_attractor(start)], end, atol=1e-7)
    np.testing.assert_allclose(delta_z + speed * theta, start[0] + speed * start[1], atol=1e-7)


@given(rules)
def test_without_the_ring_the_gap_decays_exponentially(alpha):
    flow = Flow(alpha, ring_weight=0)
    solution = flow.solve(flow.start(alpha))
    expected = -np.sqrt(2) * np.exp(-(1 + alpha**2) * solution.t)
    np.testing.assert_allclose(solution.y[0] - solution.y[1], expected, atol=1e-7)


@pytest.mark.parametrize(
    ("alpha", "expected"), [(0.5, "relational"), (2, "representational"), (1, "neither")]
)
def test_the_pathway_turns_at_a_rule_of_one(alpha, expected):
    flow = Flow(alpha, ring_weight=0.1)
    assert pathway(flow.solve(flow.start(alpha))) == expected


@pytest.mark.parametrize(("ring_weight", "unstable"), [(0.1, 1), (2, 3)])
def test_fixed_points_and_their_stability(ring_weight, unstable):
    flow = Flow(0.5, ring_weight)
    points = flow.fixed_points()
    assert points["stability"].value_counts().to_dict() == {"stable": 2, "unstable": unstable}
    stable = points.loc[points["stability"] == "stable", ["delta_z", "theta"]]
    np.testing.assert_allclose(stable.abs(), 2**-0.5)
    for state in points[["delta_z", "theta"]].to_numpy():
        np.testing.assert_allclose(flow.velocity(state), 0, atol=1e-12)
        np.testing.assert_allclose(flow.jacobian(state), approx_fprime(state, flow.velocity), 1e-5)


def test_each_variable_rests_on_its_nullcline():
    flow = Flow(2, 0.5)
    for i, curve in enumerate(flow.nullclines().values()):
        np.testing.assert_allclose(flow.velocity(curve)[i], 0, atol=1e-9)


def test_the_product_rule_errs_only_towards_the_relational_pathway():
    table = phase_diagram(0.1, 1, 8)
    assert ((table["predicted"] == "relational") == (table["alpha_1"] * table["alpha_2"] < 1)).all()
    missed = table[table["pathway"] != table["predicted"]]
    assert set(missed["pathway"]) == {"representational"}
    assert len(missed) < 0.1 * len(table)


@pytest.mark.parametrize(("ratio", "imbalance"), [(0.5, 0.01), (2, 1)])
def test_the_two_weight_threshold_without_a_ring_has_its_closed_form(ratio, imbalance):
    """θ falls by the integral of dΔZ over the speed, and has 1/√2 to fall."""
    alpha = threshold(TwoWeights(1, 0, ratio, imbalance=imbalance))
    fall = np.arcsinh(np.sqrt(2) / (alpha * imbalance)) / (2 * ratio * alpha)
    assert fall == pytest.approx(1 / np.sqrt(2), rel=3e-3)
