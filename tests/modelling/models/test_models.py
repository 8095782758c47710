"""The model interface, and the built-in models."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.alignment.interface import Parameter, Task
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.core.errors import InputError
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.models import ranges


def test_k_is_counted_from_the_declarations(built_in):
    expected = {"classifier": 3, "regression": 3, "aligner": 5, "random": 0, "memory": 2}
    expected |= {"exemplar": 4, "elimination": 2, "replay": 4, "alcove": 4, "bias": 1}
    expected |= {"win_stay": 1, "delta": 2, "delta_two_rates": 3, "delta_sticky": 4}
    expected |= {"rlwm": 7, "wm_habit": 7}
    assert set(WITH_NETWORKS) == set(expected)
    assert {name: built_in(name).k for name in expected} == expected
    assert built_in("aligner", alpha=(1, 1)).k == 4


def test_memory_has_its_closed_form(built_in, person):
    task = person().task
    found = built_in("memory").predict(task, {"rate": 0.3, "alpha": 0.9}, None)
    recall = 0.9 * (1 - 0.7 ** (np.arange(90) // 6))
    np.testing.assert_allclose(
        found[np.arange(90), task.answers[task.items]], recall + (1 - recall) / 6
    )


def test_a_model_may_return_a_torch_tensor(person, own):
    model = own("__import__('torch').tensor(flat, requires_grad=True)")
    assert fit(model, person(), 0, 1, 2).nll == pytest.approx(30 * math.log(6))


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("flat * 2", "sum to 2"),
        ("flat + [-1, 1, 0, 0, 0, 0]", "negative probability"),
        ("flat[1:]", r"shape \(89, 6\)"),
        ("1 / 0", "mine.py at line 6: ZeroDivisionError"),
    ],
)
def test_a_faulty_model_is_named(person, own, result, cause):
    with pytest.raises(InputError, match=f"The model `mine` .*{cause}"):
        fit(own(result), person(), 0, 1, 2)


@pytest.mark.parametrize("declared", ["{'x': (0, 1)}", "{'x': Parameter(2, 1)}", "None"])
def test_a_faulty_declaration_is_named(own, declared):
    with pytest.raises(InputError, match="The model `mine`"):
        own("flat", declared)


@given(st.floats(0.01, 5), st.floats(0.01, 5), st.none() | st.floats(0.05, 1), st.booleans())
def test_searched_values_stay_in_range_and_the_ends_are_edges(low, width, step, log):
    parameter = Parameter(low, low + width, step, log)
    values = [ranges.value_at(parameter, share * ranges.span(parameter)) for share in (0, 0.5, 1)]
    assert low * (1 - 1e-9) <= min(values) <= max(values) <= (low + width) * (1 + 1e-9)
    assert ranges.at_edge(parameter, values[0])
    assert ranges.at_edge(parameter, values[2])
    assert step or not ranges.at_edge(parameter, values[1])


REVERSAL = Task(
    np.eye(1), np.eye(2), np.zeros(1, int), np.zeros(4, int), np.ones(4, bool), np.r_[0, -1, 1, 1]
)


def test_memory_follows_the_feedback(built_in):
    found = built_in("memory").predict(REVERSAL, {"rate": 0.5, "alpha": 1}, None)
    assert found[:, 0].tolist() == [0.5, 0.75, 0.75, 0.375]


def test_a_model_that_would_miss_a_reversal_is_refused(own):
    with pytest.raises(InputError, match=r"`mine` learns from `task.answers`"):
        own("np.eye(2)[task.answers[task.items]]").predict(REVERSAL, {}, None)
    assert own("np.eye(2)[task.feedback]").predict(REVERSAL, {}, None).shape == (4, 2)
