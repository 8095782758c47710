"""The model interface, and fitting."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from relatum.alignment.plan import BUILT_IN

from relatum.alignment.estimation.fitting import fit
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.interface import Parameter
from relatum.alignment.models import ranges
from relatum.alignment.models.model import Model
from relatum.alignment.simulation.people import simulate
from relatum.core.errors import InputError
from support import dataset


def person(blocks=5, **truth):
    trials = trial_list(dataset(design={"blocks": blocks})["design"], 0, 0)
    ranges = {name: (value, value) for name, value in truth.items()}
    return simulate(Model("memory"), trials.person("simulated"), ranges, 0)


@pytest.fixture
def own(tmp_path):
    def own(result, parameters='{"x": Parameter(0, 1)}'):
        (tmp_path / "mine.py").write_text(
            "import numpy as np\nfrom relatum.alignment.interface import Parameter\n"
            f"PARAMETERS = {parameters}\n"
            "def predict(task, parameters, rng):\n"
            "    flat = np.full((task.n_trials, task.n_options), 1 / task.n_options)\n"
            f"    return {result}\n"
        )
        return Model("mine", str(tmp_path / "mine.py"))

    return own


def test_k_is_counted_from_the_declarations():
    assert [Model(name).k for name in BUILT_IN] == [3, 3, 5, 0, 2]
    assert Model("aligner", ranges={"alpha": (1, 1)}).k == 4


def test_guessing_has_its_closed_form_likelihood():
    record = fit(Model("random"), person(), 0, 150, 2)
    assert record["nll"] == record["fresh_nll"] == pytest.approx(30 * math.log(6))
    assert [block["accuracy"] for block in record["predictions"]] == pytest.approx([1 / 6] * 5)


def test_memory_has_its_closed_form():
    task = person().task
    found = Model("memory").predict(task, {"rate": 0.3, "alpha": 0.9}, None)
    recall = 0.9 * (1 - 0.7 ** (np.arange(90) // 6))
    np.testing.assert_allclose(
        found[np.arange(90), task.answers[task.items]], recall + (1 - recall) / 6
    )


def test_tpe_comes_close_to_the_best_of_a_fine_grid():
    someone, model = person(20, rate=0.1, alpha=0.8), Model("memory")
    answered = np.flatnonzero(someone.is_choice)
    chosen = answered, np.array(someone.choices)[answered]
    best = min(
        -np.log(model.predict(someone.task, {"rate": rate, "alpha": alpha}, None)[chosen]).sum()
        for rate in np.linspace(0.02, 0.3, 25)
        for alpha in np.linspace(0.6, 0.99, 25)
    )
    assert fit(model, someone, 0, 150, 2)["nll"] == pytest.approx(best, abs=0.5)


def test_a_networks_fit_repeats_exactly_and_is_evaluated_afresh():
    first, again, other = (fit(Model("regression"), person(), seed, 5, 5) for seed in (0, 0, 1))
    assert first == again
    assert other["nll"] != first["nll"] != first["fresh_nll"]
    assert first["fresh_nll_se"] > 0


def test_nan_never_wins(own):
    record = fit(own("flat if parameters['x'] > 0.5 else flat * np.nan"), person(), 0, 25, 2)
    assert record["parameters"]["x"] > 0.5
    assert 0 < record["failed_evaluations"] < 25


def test_a_fit_with_no_success_says_so(own):
    record = fit(own("flat * np.nan"), person(), 0, 25, 2)
    assert (record["status"], record["failed_evaluations"]) == ("failed", 25)


def test_a_model_may_return_a_torch_tensor(own):
    model = own("__import__('torch').tensor(flat, requires_grad=True)")
    assert fit(model, person(), 0, 1, 2)["nll"] == pytest.approx(30 * math.log(6))


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("flat * 2", "sum to 2"),
        ("flat + [-1, 1, 0, 0, 0, 0]", "negative probability"),
        ("flat[1:]", r"shape \(89, 6\)"),
        ("1 / 0", "mine.py at line 6: ZeroDivisionError"),
    ],
)
def test_a_faulty_model_is_named(own, result, cause):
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
