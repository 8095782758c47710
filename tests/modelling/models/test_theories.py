"""Models that read a person's choices and times, and the built-in rivals."""

from dataclasses import replace

import numpy as np
import pytest

from relatum.alignment.config import Alignment
from relatum.alignment.interface import Task
from relatum.alignment.networks.learners import with_rehearsals
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.core.errors import InputError
from relatum.core.seeds import stream
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.models import ranges
from relatum.modelling.models.registry import registry
from relatum.modelling.simulation.people import simulate

# It repeats the choice of `lag` trials ago with the probability x.
STICKY = (
    "flat + parameters['x'] * (last := np.roll(task.choices, {lag})[:, None] == range(6)).any(1)"
    "[:, None] * (np.arange(len(flat)) >= {lag})[:, None] * (last - flat)"
)


def test_a_perseverating_person_is_simulated_as_trial_by_trial_and_recovered(person, own):
    model, template = own(STICKY.format(lag=1)), person(20)
    template = replace(template, is_choice=[True] * len(template.items))
    found = simulate(model, template, {"x": (0.6, 0.6)}, 0)
    rng, expected = stream(0, "simulated choices", "simulated", "mine"), []
    ranges.draw(model.parameters["x"], rng)
    for uniform in rng.random(len(template.items)):
        odds = 0.4 / 6 + 0.6 * np.eye(6)[expected[-1]] if expected else np.full(6, 1 / 6)
        expected.append(int(np.searchsorted(odds.cumsum(), uniform)))
    assert found.choices == expected
    repeats = np.mean(np.diff(expected) == 0)
    best = fit(model, found, 0, 60, 2).parameters["x"]
    assert best == pytest.approx((repeats - 1 / 6) / (5 / 6), abs=0.02)


@pytest.mark.parametrize("lag", [0, -1])
def test_a_model_that_peeks_is_refused_by_name(person, own, lag):
    model = own(STICKY.format(lag=lag), '{"x": Parameter(0.5, 0.9)}')
    for use in (lambda: fit(model, person(), 0, 2, 2), lambda: simulate(model, person(), {}, 0)):
        with pytest.raises(
            InputError, match=r"The model `mine` peeks: its prediction for trial 1\d"
        ):
            use()


def test_a_model_that_takes_a_summary_of_all_choices_peeks_too(person, own):
    model = own("flat * 0 + (n := np.bincount(task.choices + 1, minlength=7)[1:] + 1) / n.sum()")
    with pytest.raises(InputError, match="peeks: its prediction for trial 1 "):
        fit(model, person(), 0, 1, 2)


def test_a_model_gets_times_only_if_its_code_names_them(person, own):
    assert fit(own("flat + 0 * np.nan_to_num(task.rt)[:, None]"), person(), 0, 1, 2).status == "ok"
    with pytest.raises(InputError, match=r"reads `task.rt` only in code elsewhere"):
        fit(own("flat + 0 * np.nan_to_num(getattr(task, 'rt'))[:, None]"), person(), 0, 1, 2)


def test_the_optimiser_beats_a_fine_grid(built_in, person):
    someone, model = simulate(built_in("elimination"), person(10), {}, 1), built_in("elimination")
    likelihood, grid = Likelihood(model, someone), np.linspace(0, 1, 16)
    best = min(likelihood.run({"rate": a, "alpha": b}, None).nll for a in grid for b in grid)
    assert fit(model, someone, 0, 1, 2).nll <= best + 1e-6


def test_the_optimiser_keeps_to_a_grid_and_refuses_noise(person, own):
    right = "np.eye(6)[task.answers[task.items]]"
    model = own(
        f"flat + parameters['x'] * ({right} - flat)",
        '{"x": Parameter(0, 0.99, 0.125)}\nDETERMINISTIC = True',
    )
    likelihood = Likelihood(model, someone := person(rate=0.3, alpha=0.7))
    expected = min(np.arange(8) / 8, key=lambda x: likelihood.run({"x": x}, None).nll)
    assert fit(model, someone, 0, 1, 2).parameters == {"x": expected}
    with pytest.raises(InputError, match="says that it is DETERMINISTIC"):
        fit(own("rng.dirichlet([1] * 6, len(flat))", "{}\nDETERMINISTIC = True"), someone, 0, 1, 2)


LINE = np.array([[0.0], [0.5], [1.0]])
SHORT = Task(LINE, LINE, np.arange(3), np.array([0, 1, 2]), np.ones(3, bool))


def test_elimination_has_its_closed_form(built_in):
    found = built_in("elimination").predict(SHORT, {"rate": 0.5, "alpha": 0.6}, None)
    attentive = np.array([[1, 1, 1], [0.5, 1, 1], [0.5, 0.5, 1]])
    np.testing.assert_allclose(found, 0.6 * attentive / attentive.sum(1, keepdims=True) + 0.4 / 3)


def test_exemplar_has_its_closed_form(built_in):
    """Strength halves with each trial, and with each half unit between items or options."""
    halving = np.log(2)
    values = {
        "decay": halving,
        "sensitivity": 2 * halving,
        "spread": 0.5 / halving,
        "background": 3,
    }
    model = built_in("exemplar")
    from_first, from_second = np.array([4, 2, 1]) / 7, np.array([1, 2, 1]) / 4
    votes = 1 + np.array([0 * from_first, from_first / 2, from_first / 8 + from_second / 2])
    np.testing.assert_allclose(
        model.predict(SHORT, values, None), votes / votes.sum(1, keepdims=True)
    )
    votes = 1.5 + np.array([0.8, 0.2]) / 16 + np.array([0.5, 0.5]) / 4 + np.array([0.2, 0.8])
    np.testing.assert_allclose(
        model.generalise(SHORT, values, None, LINE[2], LINE[::2]), votes / votes.sum()
    )


def test_replay_rehearses_only_what_was_shown_before(person):
    task = person().task
    task = replace(task, feedback=np.where(np.arange(90) % 3, task.feedback, -1))
    longer = with_rehearsals(task, {"rehearsals": 4}, np.random.default_rng(0))
    pairs = np.stack([longer.items, longer.feedback], 1).reshape(90, 5, 2).tolist()
    assert [each[0] for each in pairs] == np.c_[task.items, task.feedback].tolist()
    for trial, (_, *rehearsed) in enumerate(pairs):
        shown = [each[0] for each in pairs[:trial] if each[0][1] >= 0]
        assert all(pair in shown if shown else pair[1] == -1 for pair in rehearsed)


def test_replay_is_regression_without_rehearsals_and_forgets_less_with_them(built_in, person):
    task, values = person().task, {"learning_rate": 0.03, "temperature": 0.3, "alpha": 1}
    plain = built_in("regression").predict(task, values, np.random.default_rng(0))
    none, many = (
        built_in("replay").predict(task, values | {"rehearsals": count}, np.random.default_rng(0))
        for count in (0, 5)
    )
    np.testing.assert_array_equal(none, plain)
    right = np.arange(90), task.feedback
    assert many[right].mean() > plain[right].mean()


def test_her_own_model_keeps_a_name_that_a_later_built_in_one_took():
    study = Alignment(custom_models={"exemplar": "mine.py", "Replay": "mine.py"})
    entries = registry(study.custom_models, WITH_NETWORKS)
    assert (entries["exemplar"].spec().file, "replay" in entries) == ("mine.py", False)
    assert entries["elimination"].custom is None
