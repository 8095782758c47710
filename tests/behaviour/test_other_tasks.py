"""Tasks that are not the paper's: its rules stay out, and answers may be open or unrecorded."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from relatum.behaviour.analysis import analyse
from relatum.behaviour.exclusions import screen
from relatum.behaviour.figures import learning_curves
from relatum.core.errors import InputError
from relatum.data.description import describe_trials
from relatum.data.import_log import ImportLog
from support import dataset


@pytest.fixture
def table(plain):
    plain["gender"] = np.where(plain["participant"] < "p04", "female", "male")
    plain.loc[plain["participant"] == "p02", "age"] = 93
    plain.loc[plain["participant"] == "p01", "response"] = "barn"
    return plain


def test_the_papers_rules_are_neither_applied_nor_mentioned(analysed, table):
    found = analysed(table, between=["group"])
    assert found.statuses() == {}
    said = (found.text() + found.concluded + " ".join(found["tests"]["test"])).lower()
    assert not [it for it in ("entropy", "aged", "for age", "before") if it in said]


def test_the_config_may_ask_for_them_and_nobodys_age_is_printed(analysed, table):
    rules = {"age_from": 90, "entropy_fraction": 0.12, "test_cell_sizes": True}
    found = analysed(table, between=["group"], exclusions=rules)
    assert found.statuses() == {"p01": "entropy", "p02": "age"}
    assert "p02" not in found.concluded
    tests = found["tests"].set_index("test")
    assert {"entropy_accuracy_r_all", "cells_before_after"} <= set(tests.index)
    fisher = stats.fisher_exact([[1, 7], [2, 0]]).pvalue  # kept and not, by gender
    assert tests.loc["gender_before_after", "p_exact"] == pytest.approx(fisher)


def through(trials, is_open=False, **settings):
    """From the trial table on."""
    config = dataset(**settings).model_copy(update={"options": "open"} if is_open else {})
    about = describe_trials(trials, config.reading(), ImportLog())
    tables = screen(trials, about, config.screening())
    return tables | analyse(tables | {"trials": trials}, about, config.analysing()), about


@pytest.fixture
def trials(analysed, plain):
    return analysed(plain)["trials"]


def only_correct(trials):
    right = trials["target_x"] == trials["response_x"]
    return trials.assign(correct=right, target_x=np.nan, response_x=np.nan, item=np.nan)


def typed(trials):
    """Every wrong answer is no option."""
    return trials.assign(response_x=trials["response_x"].where(only_correct(trials)["correct"]))


@pytest.mark.parametrize("form", [only_correct, typed])
def test_without_options_the_curves_and_anovas_are_the_same_and_have_no_chance(trials, form):
    first = trials["participant"].eq("p01") & trials["block"].eq(1)  # all wrong
    trials.loc[first, "response_x"] = np.where(trials["target_x"][first] == "barn", "cave", "barn")
    (found, about), (usual, _) = through(form(trials), form is typed), through(trials)
    assert about.measures == ["accuracy", "rt"]
    assert set(found["participants"]["status"]) == {"kept"}
    assert_frame_equal(found["anova"], usual["anova"])
    assert_frame_equal(found["block_means"], usual["block_means"].assign(chance=np.nan))
    assert found["participants"]["entropy"].isna().all()
    assert len(learning_curves(found, about)[0].axes[0].lines) == 1
    assert through(form(trials), form is typed, within=[])[0]["tests"].empty
    with pytest.raises(InputError, match="entropy_fraction: 0,"):
        through(form(trials), form is typed, replication=True)


@pytest.mark.parametrize("form", [only_correct, typed])
def test_without_options_generalisation_needs_its_chance(trials, form):
    trials.loc[trials["trial"] == 24, ["kind", "block"]] = "generalise", np.nan
    right = only_correct(trials).query("trial == 24")["correct"].sum()
    found = through(form(trials), form is typed)[0]
    assert "generalisation_chance" in found["tests"]["reason"].item()
    assert found["generalisation"]["chance"].isna().all()
    tests = through(form(trials), form is typed, generalisation_chance=0.3)[0]["tests"]
    assert tests["p_exact"].item() == pytest.approx(stats.binomtest(right, 10, 0.3).pvalue)


def test_named_models_need_responses(trials):
    with pytest.raises(InputError, match=r"\n      models: \[\]"):
        through(only_correct(trials), models=["memory"])


def test_sessions_that_are_a_factor_have_a_curve_each(trials):
    second = trials.assign(session="10", trial=trials["trial"] + 24, response_x=trials["target_x"])
    both = pd.concat([trials.assign(session="2"), second], ignore_index=True)
    found, about = through(both, within=["session"])
    means = found["block_means"].query("measure == 'accuracy'")
    first = through(trials)[0]["block_means"].query("measure == 'accuracy'")["mean"].tolist()
    assert means["mean"].tolist() == pytest.approx([*first, 1, 1, 1])
    assert (found["participants"]["final_accuracy"] == 1).all()
    curves = learning_curves(found, about)[0].axes[0].lines[:2]
    assert sorted(list(it.get_xdata()) for it in curves) == [[1, 2, 3], [4, 5, 6]]
