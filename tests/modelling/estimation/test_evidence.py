"""One person's evidence, posterior and predictions, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from relatum.alignment.config import Design
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.simulation import yet_to_answer
from relatum.core.errors import InputError
from relatum.modelling.estimation.evidence import estimate_evidence
from relatum.modelling.evidence.diagnostics import diagnosed
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.people import new_trials
from relatum.modelling.person import NewTrial, Person
from relatum.modelling.simulation.people import simulate_at
from support import few_people

pytestmark = pytest.mark.long
RATES = np.array([0.7, 0.95, 0.3])
BY_ITEM = '{name: Parameter(0, 1) for name in "abc"}'
# The first of two options is right, and is chosen with the probability p.
CHOOSES = "np.c_[(p := {}) + np.zeros(task.n_trials), 1 - p + np.zeros(task.n_trials)]"
ITEMS = CHOOSES.format("np.array([*parameters.values()])[task.items]")


def chooser(trials):
    items = np.arange(trials) % 3
    choices = (np.random.default_rng(trials).random(trials) > RATES[items]).astype(int).tolist()
    blocks, points = (5 * np.arange(trials) // trials + 1).tolist(), [[0.0], [1.0], [2.0]]
    return Person(
        "p", points, points[::2], [0] * 3, items.tolist(), blocks, [True] * trials, choices
    )


def counts(person, stop=None):
    """Right and wrong, by item, each with the prior's 1."""
    table = np.ones((2, 3))
    np.add.at(table, (person.choices[:stop], person.items[:stop]), 1)
    return table


def assert_within_error(estimate, exact):
    assert diagnosed(estimate, 4096)["status"] == "ok"
    assert abs(estimate.value - exact) <= 4 * estimate.se < 0.2


@pytest.mark.parametrize("trials", [30, 2000])
def test_a_rate_for_each_item(own, trials):
    found = estimate_evidence(own(ITEMS, BY_ITEM), person := chooser(trials), 0, 4096)
    whole, earlier = counts(person), counts(person, trials * 4 // 5)
    assert_within_error(found.estimate, exact := special.betaln(*whole).sum())
    assert_within_error(found.last_block.estimate, exact - special.betaln(*earlier).sum())
    assert found.last_block.guessing == pytest.approx(-trials / 5 * np.log(2))
    for posterior, beta in zip(found.posteriors.values(), map(stats.beta, *whole), strict=True):
        summary = [posterior.mean, posterior.ci_low, posterior.ci_high]
        np.testing.assert_allclose(
            summary, [beta.mean(), *beta.interval(0.95)], atol=0.25 * beta.std()
        )
        assert 1 - posterior.narrowing == pytest.approx(beta.std() * 12**0.5, rel=0.08)
    first = np.bincount(person.items[: trials // 5])
    scores = stats.betabinom(first, *whole)
    expected = scores.mean().sum() / first.sum(), scores.var().sum() / first.sum() ** 2
    np.testing.assert_allclose(found.predicted[0].accuracy, expected, rtol=0.05)
    np.testing.assert_allclose(
        found.predicted[0].distance, [2 - 2 * expected[0], 4 * expected[1]], rtol=0.05
    )


def test_the_stated_error_is_the_scatter_over_seeds(own):
    """With 40 seeds, the SD of the scores is itself uncertain by 0.11, and their mean by 0.16."""
    model, person = own(ITEMS, BY_ITEM), chooser(30)
    found = [estimate_evidence(model, person, seed, 512) for seed in range(40)]
    exact = special.betaln(*counts(person)).sum()
    last = exact - special.betaln(*counts(person, 24)).sum()
    whole = [(it.estimate.value - exact) / it.estimate.se for it in found]
    held = [(it.last_block.estimate.value - last) / it.last_block.estimate.se for it in found]
    for scores in (whole, held):
        assert abs(np.mean(scores)) < 0.5
        assert 0.67 < np.std(scores, ddof=1) < 1.33


@pytest.mark.parametrize(
    ("declared", "values"),
    [
        ("Parameter(0.2, 0.95, step=0.1)", np.arange(2, 10) / 10),
        ("Parameter(0.01, 1, log=True)", 10 ** np.linspace(-2, 0, 40001)[1::2]),
        ("Parameter(0.6, 0.6)", np.array([0.6])),
    ],
)
def test_the_prior_is_the_declared_range(own, declared, values):
    found = estimate_evidence(
        own(CHOOSES.format("parameters['x']"), f"{{'x': {declared}}}"), chooser(30), 0, 2048
    )
    right, wrong = counts(chooser(30)).sum(1) - 3
    likelihood = values**right * (1 - values) ** wrong
    error = 4 * found.estimate.se + 1e-9
    assert found.estimate.value == pytest.approx(np.log(likelihood.mean()), abs=error)
    assert [it.mean for it in found.posteriors.values()] == pytest.approx(
        [np.average(values, weights=likelihood)] * (len(values) > 1), abs=0.01
    )


def test_a_learners_own_randomness_is_averaged_over_and_a_failed_run_counts_as_zero(own):
    model = own(CHOOSES.format("rng.random() if rng.random() < 0.75 else np.nan"), "{}")
    found = estimate_evidence(model, chooser(30), 0, 4096)
    assert_within_error(
        found.estimate, np.log(0.75) + special.betaln(*counts(chooser(30)).sum(1) - 2)
    )
    assert found.failed_runs == pytest.approx(1024, abs=100)


def test_too_few_draws_and_a_model_that_always_fails_say_so(own):
    found = diagnosed(estimate_evidence(own(ITEMS, BY_ITEM), chooser(2000), 0, 64).estimate, 64)
    assert found["status"] == "unreliable"
    assert found["reason"].endswith("Raise `evidence.draws` to 1024")
    assert (
        diagnosed(estimate_evidence(own("flat * np.nan"), chooser(30), 0, 64).estimate, 64)[
            "status"
        ]
        == "failed"
    )


def test_a_model_that_peeks_is_refused_here_too(own):
    with pytest.raises(InputError, match="`mine` peeks"):
        estimate_evidence(own(CHOOSES.format("0.9 - 0.8 * task.choices")), chooser(30), 0, 16)


def test_a_model_that_repeats_choices_is_not_led_along_by_the_persons(own):
    """Given the person's last choice it would seem to be right, though it knows no answer."""
    model = own(CHOOSES.format("np.r_[0.5, 0.9 - 0.8 * (task.choices[:-1] == 1)]"), "{}")
    found = estimate_evidence(model, replace(chooser(200), choices=[0] * 200), 0, 16)
    assert found.estimate.value == pytest.approx(np.log(0.5) + 199 * np.log(0.9))
    assert np.mean([each.accuracy[0] for each in found.predicted]) == pytest.approx(0.5, abs=0.06)


def test_new_trials_are_predicted_from_the_posterior(own):
    model = own(CHOOSES.format("parameters['x']"))
    with model.file.open("a") as file:
        file.write("def generalise(task, parameters, rng, features, options):\n")
        file.write(
            "    return np.where(options[:, 0] == features[0], (x := parameters['x']), 1 - x)\n"
        )
    trials = [NewTrial([1.0], [[3.0], [1.0]], choice) for choice in (1, 1, 0)]
    found = estimate_evidence(
        Model(ModelSpec("mine", None, str(model.file))), chooser(30), 0, 2048, trials
    )
    right, wrong = counts(chooser(30)).sum(1) - 2
    exact = special.betaln(right + 2, wrong + 1) - special.betaln(right, wrong)
    assert_within_error(found.generalisation.estimate, exact)
    assert found.generalisation.guessing == pytest.approx(-3 * np.log(2))


def test_new_trials_are_those_answered_after_all_learning():
    trials = few_people(3).reset_index(drop=True)
    first, second, third = trials.index[trials["kind"] == "generalise"]
    trials.loc[second, ["response_x", "response_y"]] = np.nan
    order = [*range(third - 1), third, third - 1]
    ((who, (found,)),) = new_trials(trials.loc[order]).items()
    row = trials.loc[first]
    assert (who, found.features) == (row["participant"], [row["feature_1"], row["feature_2"]])
    assert found.options[found.choice] == [row["response_x"], row["response_y"]]
    assert len(found.options) == 2


def test_simulation_based_calibration_of_a_network():
    """If the truth comes from the prior, its rank in the posterior is uniform (Talts et al. 2018).
    The prior itself would pass that, so the posterior must also be nearer to the truth."""
    spec = WITH_NETWORKS["regression"].spec({"temperature": (0.1, 0.5), "alpha": (0.3, 1)})
    model, rng = Model(replace(spec, options={"engine": "compiled"})), np.random.default_rng(0)
    truths, ranks, means = rng.random((60, 3)), [], []
    for number, values in enumerate(ranges.values_at(model.parameters, truths)):
        template = yet_to_answer(
            trial_list(Design().resolved(), 0, 4 * number), f"simulated{number}"
        )
        found = estimate_evidence(model, simulate_at(model, template, values, rng, 0), 0, 256)
        drawn = np.array([it.quantiles for it in found.posteriors.values()]).T / 1e6
        ranks.append((drawn < truths[number]).mean(0))
        means.append(drawn.mean(0))
    assert stats.ks_1samp(np.array(ranks), stats.uniform.cdf).pvalue.min() > 0.01 / 3
    assert (np.square(means - truths).mean(0) < 0.9 * truths.var(0)).all()
