"""Each model of the library against its equations, written out another way."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from stepping import guesser, library

PERSON = guesser(items=4)
PERSON.choices[7], PERSON.rewards[7], PERSON.rewards[12] = -1, None, None  # missed, and unpaid
TASK, ONLY = PERSON.task, np.eye(3)
TRIALS = list(zip(TASK.items, TASK.choices, TASK.rewards, TASK.feedback, strict=True))


def random():
    return [ONLY.mean(0)] * len(TRIALS)


def bias(bias):
    return [[bias, (1 - bias) / 2, (1 - bias) / 2]] * len(TRIALS)


def win_stay(noise):
    plans = {}
    for item, choice, reward, _ in TRIALS:
        yield (1 - noise) * plans.get(item, ONLY.mean(0)) + noise / 3
        if reward >= 0:
            plans[item] = ONLY[choice] if reward else (1 - ONLY[choice]) / 2


def delta_sticky(rate, beta, choice_rate, choice_beta, rate_negative=None):
    values, kernel = np.full((4, 3), 0.5), np.zeros((4, 3))
    for item, choice, reward, _ in TRIALS:
        yield softmax(beta * values[item] + choice_beta * kernel[item])
        if choice >= 0:
            kernel[item] += choice_rate * (ONLY[choice] - kernel[item])
        if reward >= 0:
            step = rate if reward or rate_negative is None else rate_negative
            values[item, choice] = (1 - step) * values[item, choice] + step * reward


def delta(rate, beta):
    return delta_sticky(rate, beta, 0, 0)


def delta_two_rates(rate_positive, rate_negative, beta):
    return delta_sticky(rate_positive, beta, 0, 0, rate_negative)


def rlwm(rate, decay, wm_weight, capacity, loss_weight, stickiness, lapse, habit=False):
    q, w = np.full((2, 4, 3), 1 / 3)
    last, weight = 0, wm_weight * min(1, capacity / 4)
    for item, choice, reward, _ in TRIALS:
        by_q, by_w = (softmax(25 * (it[item] + stickiness * last)) for it in (q, w))
        yield lapse / 3 + (1 - lapse) * (weight * by_w + (1 - weight) * by_q)
        if choice >= 0:
            w, last = w + decay * (1 / 3 - w), ONLY[choice]
        if reward >= 0:
            gain = 1 if reward else loss_weight
            w[item, choice] += gain * (reward - w[item, choice])
            q[item, choice] += rate * gain * ((1 if habit else reward) - q[item, choice])


def wm_habit(**values):
    return rlwm(**values, habit=True)


def memory(rate, alpha, eliminates=False):
    ties = np.zeros((4, 3))
    for item, _, _, shown in TRIALS:
        free = (1 - np.delete(ties, item, 0)).prod(0) + 1e-12 if eliminates else np.ones(3)
        yield alpha * (ties[item] + (1 - ties[item].sum()) * free / free.sum()) + (1 - alpha) / 3
        if shown >= 0:
            ties[item] += rate * (ONLY[shown] - ties[item])


def elimination(**values):
    return memory(**values, eliminates=True)


def exemplar(decay, sensitivity, spread, background):
    for now, (item, *_) in enumerate(TRIALS):
        votes = np.full(3, background / 3)
        for then, (other, _, _, shown) in enumerate(TRIALS[:now]):
            apart = np.linalg.norm(TASK.features[item] - TASK.features[other])
            shares = softmax(-np.linalg.norm(TASK.options - TASK.options[shown], axis=1) / spread)
            if shown >= 0:
                votes += np.exp(-decay * (now - then - 1) - sensitivity * apart) * shares
        yield votes / votes.sum()


def alcove(specificity, beta, rate, attention_rate):
    """Descent on the squared error, with gradients from complex steps."""

    def output(both, item):
        hidden = np.exp(-specificity * np.abs(TASK.features - TASK.features[item]) @ both[:2])
        return both[2:].reshape(3, 4) @ hidden

    both = np.r_[0.5, 0.5, np.zeros(12)]  # attention, then weights
    for item, _, _, shown in TRIALS:
        yield softmax(beta * (now := output(both, item)))
        if shown >= 0:
            goal = np.where(ONLY[shown], np.maximum(now, 1), np.minimum(now, -1))
            errors = [(goal - output(both + step, item)) ** 2 / 2 for step in 1e-20j * np.eye(14)]
            both -= np.repeat([attention_rate, rate], [2, 12]) * np.sum(errors, 1).imag / 1e-20
            both[:2] = np.maximum(both[:2], 0)


def check(model):
    rng = np.random.default_rng(0)
    for _ in range(3):
        values = {name: ranges.draw(each, rng) for name, each in model.parameters.items()}
        expected = np.array(list(globals()[model.name](**values)))
        found = Likelihood(model, PERSON).run(values, None)
        np.testing.assert_allclose(found.probabilities, expected, rtol=1e-9, atol=1e-14)
        chosen = expected[np.arange(len(TRIALS)), TASK.choices][TASK.choices >= 0]
        assert found.nll == pytest.approx(-np.log(np.maximum(chosen, 1e-30)).sum(), rel=1e-9)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_model_follows_its_equations_uncompiled(name, monkeypatch):
    model = Model(BUILT_IN[name].spec())
    monkeypatch.setattr(model.module, "COMPILE", False, raising=False)
    check(model)


QUICK = ("delta", "rlwm", "memory", "exemplar")  # which other tests compile anyway


@pytest.mark.parametrize(
    "name", [it if it in QUICK else pytest.param(it, marks=pytest.mark.slow) for it in BUILT_IN]
)
def test_a_model_follows_its_equations_compiled(name):
    check(library(name))


def test_the_unit_of_reward_does_not_matter():
    points = [None if it is None else 100 * it - 20 for it in PERSON.rewards]
    values, other = (
        {"rate": 0.3, "beta": 4},
        replace(PERSON, rewards=points, reward_range=[-20, 80]),
    )
    first, second = (Likelihood(library("delta"), it).run(values, None) for it in (PERSON, other))
    assert first.nll == pytest.approx(second.nll)


def test_a_fit_is_as_good_as_the_best_of_a_fine_grid():
    steps = library("delta").steps
    rates, betas = np.meshgrid(np.linspace(0, 1, 60) ** 2, 20 * np.linspace(0, 1, 60) ** 2)
    grid = {"rate": rates.ravel(), "beta": betas.ravel()}
    for person in (guesser(seed=seed) for seed in range(10)):
        best = -steps.run(steps.trials(person), grid, rates.size).logs[:, 0].max()
        assert fit(library("delta"), person, 0, 1, 2).nll < best + 1e-3
