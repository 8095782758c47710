"""Posterior predictive checks beyond blocks. Everyone is simulated."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import relatum
from relatum import Parameter
from relatum.modelling.checks import bands

STAYS = ["stay_after_win", "stay_after_loss"]
CHANCES = {"columns": {"reward_probabilities": ["left", "right"]}, "options": ["left", "right"]}


@pytest.fixture(scope="module")
def bandit():
    """Two items take turns. At each, people stay after a win and shift after a loss, 9 times in
    10. Either arm pays half the time."""
    rng, rows = np.random.default_rng(0), []
    for person, block in product(range(12), (1, 2)):
        wanted = dict(zip("ab", rng.integers(2, size=2), strict=True))
        for seen, item in product(range(1, 21), "ab"):
            choice, reward = wanted[item] ^ (rng.random() < 0.1), rng.integers(2)
            wanted[item] = choice if reward else 1 - choice
            rows.append((person, block, seen, item, ("left", "right")[choice], reward))
    names = ["participant", "block", "seen", "item", "response", "reward"]
    table = pd.DataFrame(rows, columns=names).assign(left=0.5, right=0.5)
    return table.assign(drug=np.where(table["block"] == 1, "on", "off"))


class Stay:
    """The same strategy, written with `predict`."""

    PARAMETERS = {"noise": Parameter(0.2, 0.2)}  # noqa: RUF012

    def predict(task, parameters, rng):
        found = np.full((task.n_trials, 2), 0.5)
        wanted = np.where(task.rewards > 0, task.choices, 1 - task.choices)[:-2]
        found[2:] = (1 - parameters["noise"]) * np.eye(2)[wanted] + parameters["noise"] / 2
        return found


def checked(table, models, **keys):
    result = relatum.compare(relatum.read(table, reset="block", **keys), models, draws=256)
    return result, result._tables["predictive_curves"]


@pytest.mark.parametrize("keys", [CHANCES, {}], ids=["own choices", "led"])
def test_staying_is_counted_by_item_and_tells_the_true_model_from_a_guesser(bandit, keys):
    keys = keys | {"curves": "seen", "within": "drug"}
    result, table = checked(bandit, ["random", "win_stay"], **keys)
    before = bandit.groupby(["participant", "block", "item"])[["response", "reward"]].shift()
    stayed = (bandit["response"] == before["response"]).groupby(
        [before["reward"], bandit["participant"]]
    )
    means = table[table["measure"].isin(STAYS)].set_index(["model", "measure"]).sort_index()
    expected = stayed.mean().groupby("reward").mean()  # after a loss, and after a win
    np.testing.assert_allclose(means.loc["random", "observed"], expected)
    np.testing.assert_allclose(means.loc["win_stay", "mean"], [0.1, 0.9], atol=0.03)
    np.testing.assert_allclose(means.loc["random", "mean"], 0.5, atol=0.02)
    binomial = 0.5 / np.sqrt(means.loc["random", "n_trials"])
    np.testing.assert_allclose(means.loc["random", "sd"], binomial, rtol=0.15)
    assert set(table["led"]) == {"columns" not in keys}
    (verdict, *_) = bands.verdicts(result._tables, result._judged, result._sample.lacks)
    assert verdict.verdict == "matched by win_stay" and "random has stay after" in verdict.detail
    if "columns" in keys:
        curve = table.query("along == 'seen' and within == 'drug on' and model == 'random'")
        observed = bandit.query("drug == 'on'").groupby("seen")["reward"].mean()
        np.testing.assert_allclose(curve["observed"], observed)
        assert list(curve["at"]) == list(map(str, observed.index))
        assert len(result.plot("posterior_predictive").axes) == 5


def test_a_model_with_predict_makes_its_own_choices(bandit):
    table = checked(bandit.query("participant < 2 and seen < 7"), Stay, **CHANCES)[1]
    np.testing.assert_allclose(table.set_index("measure").loc[STAYS, "mean"], [0.9, 0.1], atol=0.04)


def test_a_missed_trial_is_wrong_for_the_learners_too(bandit):
    table = bandit.drop(columns="reward").assign(
        target=bandit["item"].map({"a": "left", "b": "right"})
    )
    table["response"] = table["response"].mask(table["seen"] == 3)
    found = checked(table, "random", curves="seen", unanswered="wrong")[1].set_index("at")
    assert found.loc["3", ["observed", "mean", "sd"]].tolist() == [0, 0, 0]
    np.testing.assert_allclose(found["mean"].drop("3"), 0.5, atol=0.04)
