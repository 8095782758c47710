"""Step models as a user writes them, and gets them wrong."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from relatum import Parameter
from relatum.core.errors import InputError
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.simulation.people import simulate
from stepping import guesser, library

DELTA = """import numpy as np
from relatum import Parameter, softmax

PARAMETERS = {"rate": Parameter(0, 1), "beta": Parameter(0, 20)}
COLUMNS = []  # further columns that it reads, as trial.NAME

def start(p, n_items, n_options):
    return np.full((n_items, n_options), 0.5)

def choose(values, p, trial):
    return softmax(p.beta * values[trial.item])

def learn(values, p, trial, outcome):
    values[trial.item, outcome.choice] += p.rate * (outcome.reward - values[trial.item, outcome.choice])
"""  # noqa: E501
CHOICE = "softmax(p.beta * values[trial.item])"
VALUES = {"rate": 0.3, "beta": 4.0}


@pytest.fixture
def mine(tmp_path):
    """The delta rule, with each old text replaced by the new one that follows it."""

    def mine(*edits, more="", compiled=False):
        source = f"{DELTA}{more}\nCOMPILE = {compiled}\n"
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "mine.py").write_text(source)
        return Model(ModelSpec("mine", None, str(tmp_path / "mine.py")))

    return mine


def run(model, person=None, **values):
    return Likelihood(model, person or guesser()).run(VALUES | values, None)


def bandit(trials):
    return guesser(trials, 1, 2, outcomes=[[0.2, 0.8]] * trials, stakes=[0, 1])


def test_ten_lines_give_the_librarys_delta_rule_compiled_or_not(mine):
    person = guesser(resets=[20], option_order=[2, 0, 1])
    expected, learners = run(library("delta"), person), []
    for compiled in (False, True):
        model = mine(compiled=compiled)
        np.testing.assert_allclose(run(model, person).probabilities, expected.probabilities)
        learners.append(simulate(model, bandit(60), {}, 0))
    assert learners[0] == learners[1]
    best = fit(library("delta"), learners[0], 0, 1, 2)
    assert fit(model, learners[0], 0, 1, 2).nll == pytest.approx(best.nll, abs=1e-4)


def test_a_simulated_person_learns_from_her_own_rewards_and_is_recovered():
    person = simulate(library("delta"), bandit(4000), {"rate": (0.3, 0.3), "beta": (4, 4)}, 0)
    choices, rewards = np.array(person.choices), np.array(person.rewards)
    assert [rewards[choices == it].mean() for it in (0, 1)] == pytest.approx([0.2, 0.8], abs=0.05)
    assert fit(library("delta"), person, 0, 1, 2).parameters == pytest.approx(VALUES, rel=0.2)


def test_a_reset_starts_a_learner_with_items_of_its_own(mine):
    person = replace(guesser(8, 5), resets=[3])
    person = replace(person, items=[0, 1, 0, 2, 3, 4, 2, 3])
    shown = 'return {"item": trial.item, "number": trial.number, "size": len(values)}'
    model = mine(more=f"def latents(values, p, trial, outcome): {shown}")
    assert {name: it.tolist() for name, it in model.steps.latents(person, VALUES).items()} == {
        "item": [0, 1, 0, 0, 1, 2, 0, 1],
        "number": [0, 1, 2, 0, 1, 2, 3, 4],
        "size": [2] * 3 + [3] * 5,
    }
    assert np.ptp(run(model, person).probabilities, axis=1).nonzero()[0].tolist() == [2, 6, 7]


def test_latents_are_taken_before_learning():
    person = guesser(3, 1, 2, choices=[0, -1, 0], rewards=[1, None, 0])
    found = library("delta").steps.latents(person, VALUES)
    np.testing.assert_allclose(found["value_0"], [0.5, np.nan, 0.65])
    np.testing.assert_allclose(found["prediction_error"], [0.5, np.nan, -0.65])


def test_options_are_numbered_in_the_configs_order_and_only_those_offered_count(mine):
    model = mine(CHOICE, "np.array([0.5, 0.3, 0.2])")
    person = guesser(3, option_order=[2, 0, 1], choices=[0, 0, 0], offered=[[0, 1, 2], [0, 1], [0]])
    found = run(model, person)
    np.testing.assert_allclose(found.probabilities, [[0.3, 0.2, 0.5], [0.6, 0.4, 0], [1, 0, 0]])
    assert found.nll == pytest.approx(-np.log(0.3 * 0.6))


def test_study_trials_go_to_observe_and_are_refused_without_it(mine):
    person = guesser(2, 1, 2, is_choice=[False, True], choices=[-1, 1], feedback=[1, 1])
    with pytest.raises(InputError, match="`mine` has no `observe`, and these data have study"):
        run(mine(), person)
    model = mine(more="def observe(values, p, trial, outcome): values[0, outcome.answer] = 1")
    assert run(model, person).nll == pytest.approx(np.log1p(np.exp(-2)))


@pytest.mark.parametrize("compiled", [False, True])
def test_a_whole_number_and_a_column_can_be_indices(mine, compiled):
    model = mine(
        *(
            '{"rate": Parameter(0, 1), "beta": Parameter(0, 20)}',
            '{"key": Parameter(0, 2, step=1)}',
        ),
        *("COLUMNS = []", 'COLUMNS = ["cue side", "mood"]'),
        *(CHOICE, 'softmax(np.eye(3)[p.key if trial.mood == "calm" else trial.cue_side])'),
        *("p.rate", "0"),
        compiled=compiled,
    )
    columns = {"cue side": [0, 0, 0, 1], "mood": ["calm", "calm", "calm", "tense"]}
    found = fit(model, guesser(4, choices=[2, 2, 0, 1], columns=columns), 0, 1, 2)
    assert (found.parameters, found.status) == ({"key": 2}, "ok")
    assert found.nll == pytest.approx(4 * np.log(np.e + 2) - 3)


def test_a_prior_is_cut_to_the_range():
    quantiles = (np.arange(1000) + 0.5) / 1000
    found = ranges.value_of_quantile(Parameter(0, 3, prior=stats.norm(1, scale=2)), quantiles)
    np.testing.assert_allclose(found, stats.truncnorm(-0.5, 1, 1, 2).ppf(quantiles), atol=1e-5)
    found = ranges.value_of_quantile(Parameter(1, 3, step=1, prior=stats.poisson(2)), quantiles)
    assert np.bincount(found.astype(int)).tolist() == [0, 375, 375, 250]
    with pytest.raises(InputError, match="no finite weight from -2 to -1"):
        ranges.value_of_quantile(Parameter(-2, -1, prior=stats.gamma(2)), quantiles)
    with pytest.raises(ValueError, match="a frozen SciPy distribution"):
        Parameter(0, 1, prior=stats.norm)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (CHOICE, "values[trial.item]", "on trial 1, .* sums to 1.5, not 1"),
        (CHOICE, "np.array([2.0, -1, 0])", "a negative probability, -1"),
        (CHOICE, "np.ones(2) / 2", r"the shape \(2,\), and there are 3 options"),
        (CHOICE, "values[0] * np.nan", "has NaN"),
        (CHOICE, "np.random.dirichlet([1, 1, 1])", "chooses differently each time"),
        ("values[trial.item])", "values[trial.item + 1])", "at line 11: IndexError"),
        ("values[trial.item])", "values[trial.item - 4])", "at line 11: IndexError"),
        ("outcome.choice]", "outcome.answer]", "at line 14: IndexError"),
        ("p.beta", "p.bet", "line 11: AttributeError: there is no `.bet` here, only rate, beta"),
        ("p.beta", "trial.reward", "at line 11: AttributeError"),
        ("COLUMNS = []", 'COLUMNS = ["Reward"]', "which `choose` may not see"),
        ("def learn(values, p,", "def learn(values,", r"must define `learn\(state, p, trial, out"),
    ],
)
def test_a_slip_is_named_before_anything_is_compiled(mine, old, new, cause):
    with pytest.raises(InputError, match=f"The model `mine` .*{cause}"):
        run(mine(old, new, compiled=True))


def test_an_absent_answer_is_no_index_when_only_a_later_person_has_one(mine):
    model = mine("outcome.choice]", "outcome.answer]", compiled=True)
    model.steps.trials(guesser(feedback=None))
    with pytest.raises(InputError, match="at line 14: IndexError"):
        run(model)


def test_a_fault_at_only_some_values_is_an_error_in_compiled_code(mine):
    shifted = "trial.item + (3 if p.beta > 19 else -4 if p.beta > 18 else 0)"
    choice = f"softmax(values[{shifted}]) * (1.001 if p.rate > 0.9 else 1)"
    model = mine(CHOICE, choice, compiled=True)
    assert np.isfinite(run(model).nll)
    for beta in (18.5, 19.5):
        with pytest.raises(InputError, match=r"mine\.py at line 11: IndexError"):
            run(model, beta=beta)
    with pytest.raises(InputError, match=r"sums to 1\.001, not 1"):
        run(model, rate=0.95)


@pytest.mark.parametrize(
    ("choice", "more", "cause"),
    [
        ("softer(values[0])", "from scipy.special import softmax as softer", "11.*`softer`"),
        ("special.softmax(values[0])", "from scipy import special", "11.*softmax"),
        ("np.apply_along_axis(softmax, 0, values[0])", "", "11.*apply_along_axis"),
        ("mixed(values[0])", "def mixed(x):\n  x = x.tolist()\n  return softmax(x)", "16.*tolist"),
        ("softmax(values[0] * SCALE['a'])", "SCALE = {'a': 2}", "11.*`SCALE`"),
    ],
)
def test_what_does_not_compile_gets_its_line_and_a_cause(mine, choice, more, cause):
    with pytest.raises(InputError, match=f"`mine` cannot be compiled at line {cause}") as refusal:
        run(mine(CHOICE, choice, more=more, compiled=True))
    assert len(str(refusal.value)) < 250
    assert "`COMPILE = False`" in str(refusal.value)
    assert np.isfinite(run(mine(CHOICE, choice, more=more)).nll)


def test_an_edit_to_a_constant_is_not_hidden_by_compiled_code(mine):
    found = [
        run(mine("p.beta *", "BETA *", more=f"BETA = {beta}", compiled=True)).nll for beta in (1, 2)
    ]
    assert found == pytest.approx([run(library("delta"), beta=beta).nll for beta in (1, 2)])
