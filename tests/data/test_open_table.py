"""Tasks with no item or no right answer, and with rewards, resets and further columns."""

import json

import numpy as np
import pandas as pd
import pytest

from relatum.core.errors import InputError
from relatum.data.description import describe_trials
from relatum.data.drafting.guessing import draft_config
from relatum.data.overview import overview
from relatum.data.reading import Reading
from relatum.data.trials import read_trials
from support import outside

ARMS, CHANCES = ["left", "right", "up"], [0.8, 0.5, 0.1]


@pytest.fixture
def bandit():
    """Six simulated people choose at random, and miss one trial between them."""
    rng, size = np.random.default_rng(0), 6 * 60
    paid, chosen = (rng.random((size, 3)) < CHANCES) * 10, rng.integers(3, size=size)
    table = pd.DataFrame({"participant": np.arange(size) // 60, "trial": np.arange(size) % 60})
    table = table.assign(response=np.array(ARMS)[chosen], reward=paid[np.arange(size), chosen])
    table[["r1", "r2", "r3"]], table[["p1", "p2", "p3"]] = paid, CHANCES
    table.loc[7, ["response", "reward"]] = np.nan
    return table


@pytest.fixture
def read(tmp_path):
    def read(table, **keys):
        table.to_csv(tmp_path / "data.csv", index=False)
        trials, log = read_trials(tmp_path / "data.csv", reading := Reading(**keys))
        return trials, describe_trials(trials, reading, log)

    return read


def test_a_bandit_has_no_item_and_no_right_answer(read, bandit):
    trials, info = read(bandit)
    assert trials["reward"].equals(bandit["reward"].astype(float))
    assert trials["response_x"].dropna().tolist() == bandit["response"].dropna().tolist()
    assert trials[["target_x", "feedback_x"]].isna().all(axis=None)
    assert (info.measures, info.has_items, info.has_positions) == (["reward"], False, False)


def test_a_row_of_totals_is_nobody(read, bandit):
    totals = bandit[["trial", "reward"]].sum().to_frame().T.assign(participant="Total")
    assert len(read(pd.concat([bandit, totals]))[0]) == len(bandit)


def test_responses_alone_are_a_trial_table(read, bandit):
    trials, info = read(bandit[["participant", "response"]])
    assert (len(trials), info.measures, info.has_unscored) == (len(bandit), [], True)


def test_other_screens_of_a_bandit_are_dropped_or_asked_about(read, bandit):
    trials = bandit.drop(columns="trial").assign(trial_type="bandit")
    opening = trials[::60].assign(trial_type="instructions", response="next", reward=None)
    crosses = trials.assign(trial_type="fixation", response=None, reward=None)
    export = pd.concat([opening, crosses, trials]).sort_index(kind="stable")
    assert read(export)[0]["reward"].equals(bandit["reward"].astype(float))
    ratings = trials[5::10].assign(trial_type="slider", reward=None)
    with pytest.raises(InputError, match="bandit, slider in trial_type"):
        read(pd.concat([export, ratings]))


@pytest.mark.parametrize("code", ["-1", "timeout", "lft"])
def test_a_code_for_a_miss_or_a_slip_is_no_option(read, bandit, code):
    with pytest.raises(InputError, match=f"'{code}', which may be no option"):
        read(bandit.fillna({"response": code}))


def test_each_options_reward_or_its_probability(read, bandit):
    columns = {"option_rewards": ["r1", "r2", "r3"], "reward_probabilities": ["p1", "p2", "p3"]}
    trials, _ = read(bandit, columns=columns)
    assert json.loads(trials["reward_probabilities"][0]) == dict(zip(ARMS, CHANCES, strict=True))
    assert list(json.loads(trials["option_rewards"][9]).values()) == list(bandit.loc[9, "r1":"r3"])
    derived = read(bandit.drop(columns="reward"), columns={"option_rewards": ["r1", "r2", "r3"]})
    assert derived[0]["reward"].equals(trials["reward"])
    for name, headers in columns.items():
        with pytest.raises(InputError, match="in the order of `options`"):
            read(bandit, columns={name: headers[::-1]})
        assert name in read(bandit, columns={name: headers[::-1]}, options=ARMS[::-1])[0]


def test_with_a_reward_the_right_answer_is_shown_only_if_feedback_says_so(read, plain):
    table = plain.assign(reward=plain["target"] == plain["response"], told=plain["block"] == 1)
    trials, info = read(table)
    assert trials["reward"].tolist() == (table["reward"] * 1.0).tolist()
    assert trials["feedback_x"].isna().all()
    assert info.measures == ["accuracy", "reward", "rt"]
    told = read(table, columns={"feedback": "told"})[0]
    assert told["feedback_x"].notna().tolist() == table["told"].tolist()


def test_trials_with_no_right_answer_stay_unless_they_may_be_something_else(read, plain):
    tests = plain[plain["block"] == 3].assign(item="new", target=None, trial=plain["trial"] + 8)
    trials, info = read(table := pd.concat([plain, tests]))
    assert (len(trials), trials["target_x"].count(), info.has_unscored) == (320, 240, True)
    assert len(read(table, confirmed="dropped_answers")[0]) == 240
    with pytest.raises(InputError, match="If theirs is in corrAns"):
        read(pd.concat([plain, tests.assign(corrAns="barn")]))
    ratings = pd.concat([plain, plain.assign(target=None)]).sort_index(kind="stable")
    with pytest.raises(InputError, match="as a rating would"):
        read(ratings.drop(columns="trial"))


def test_a_header_that_names_an_item_or_a_target_is_not_overlooked(read, plain):
    export = plain.rename(columns={"item": "stimulus", "target": "corrAns"})
    with pytest.raises(InputError, match=r"(?s)item: stimulus.*target: corrAns"):
        read(export)
    assert not read(export, columns={"item": None, "target": None})[1].has_targets


def test_resets_curves_covariates_and_a_models_columns(read, plain):
    table = plain.assign(
        **{"Seen so far": plain.groupby(["participant", "item"]).cumcount(), "side": "left"},
        anxiety=(plain["age"] / 4).where(plain["trial"] == 1),
        game=np.where(plain["block"] == 2, "b", "a"),
        secret="never read",
    )
    keys = {"curves": "Seen so far", "covariates": "anxiety", "further": ["side", "rt"]}
    trials, info = read(table, reset="game", **keys)
    assert trials["reset"].tolist() == plain["block"].tolist()
    assert trials["Seen so far"].tolist() == table["Seen so far"].tolist()
    assert trials["anxiety"].tolist() == (plain["age"] / 4).tolist()
    assert (info.further, info.words, "secret" in trials) == (["side", "rt"], ["side"], False)
    for wrong, cause in (({"reset": "side"}, "within nobody"), ({"covariates": "side"}, "number")):
        with pytest.raises(InputError, match=cause):
            read(table, **wrong)


def test_the_real_bandit_was_paid_on_55_percent_of_trials():
    reading = Reading(columns={"response": "choice", "reward": "outcome"}, between=["platform"])
    trials, log = read_trials(path := outside("real/zorowitz/trials.csv"), reading)
    said = overview(trials, describe_trials(trials, reading, log), log)
    assert "People: 386, with 90 choice trials each; rewarded on 55.1%" in said
    draft = draft_config(path)
    assert draft.missing == ["columns.item"]
    assert {"response": "choice", "reward": "outcome"}.items() <= draft.section("columns").items()
