"""Runs of different lengths: extra trials, dropouts, groups, and training to a criterion."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from relatum.core.errors import InputError

SIZE = 12
CRITERION = [24, 24, 36, 36, 36, 48, 60, 60, 72, 96]


def runs(lengths):
    """Simulated people with so many trials each. A longer run begins as the shorter one does."""
    parts = []
    for i, length in enumerate(lengths):
        trial, draws = np.arange(length), np.random.default_rng(i).random((length, 2))
        right = draws[:, 0] < 0.7
        columns = {"participant": f"s{i:02}", "group": "ab"[i % 2], "trial": trial}
        columns |= {"block": trial // SIZE + 1, "item": trial % 4, "rt": 500 + 100 * draws[:, 1]}
        columns |= {"cue": np.where(trial % 4 < 2, "left", "right")}
        keys = np.array(["f", "j"])
        columns |= {"target": keys[trial % 2], "response": keys[(trial + ~right) % 2]}
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("extras", [[1], [12], [1, 3, 12, 30]])
@pytest.mark.parametrize(
    "config",
    [
        {},
        {"block_size": SIZE, "columns": {"block": None}, "between": ["group"]},
        {"within": ["block", "cue"]},
    ],
)
def test_extra_trials_change_no_test_and_no_mean(analysed, extras, config):
    usual = analysed(runs([48] * 10), **config)
    found = analysed(runs([48 + it for it in extras] + [48] * (10 - len(extras))), **config)
    assert found.statuses() == {} and found["not_in_anova"].empty
    for name in ("anova", "block_means", "cell_means"):
        assert_frame_equal(found[name], usual[name])
    for name in ("entropy", "final_accuracy"):
        assert found["participants"][name].equals(usual["participants"][name])
    assert found["participants"]["n_trials"][0] == 48 + extras[0]
    assert "The ANOVA leaves out block 5" in found.concluded


@settings(
    max_examples=10,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.integers(0, 5), min_size=7, max_size=7), st.sets(st.integers(1, 41), max_size=2))
def test_of_people_with_stray_trials_and_dropouts_only_the_dropouts_go(analysed, extras, short):
    table = runs([48 + it for it in [0, *extras]] + sorted(short)).drop(columns="block")
    found = analysed(table, block_size=SIZE)
    assert found.statuses() == {f"s{8 + i:02}": "incomplete" for i in range(len(short))}
    assert found["anova"][["df1", "n"]].to_numpy().tolist() == [[3, 8]] * 2


def test_a_short_last_block_that_all_who_finished_have_is_a_block(analysed):
    found = analysed(runs([51] * 5 + [20]).drop(columns="block"), block_size=SIZE)
    assert (found.statuses(), found["anova"]["df1"][0]) == ({"s05": "incomplete"}, 4)


def test_a_level_that_only_one_person_met_excludes_nobody(analysed):
    table = runs([49] + [48] * 5)
    table.loc[48, "cue"] = "bonus"
    found, usual = (analysed(it, within=["cue"]) for it in (table, runs([48] * 6)))
    assert_frame_equal(found["anova"], usual["anova"])


def test_groups_with_runs_of_their_own_are_compared_on_the_blocks_in_common(analysed):
    found = analysed(runs([36, 60] * 5 + [24, 48]), between=["group"])
    assert found.statuses() == {"s10": "incomplete", "s11": "incomplete"}
    assert_frame_equal(found["anova"], analysed(runs([36] * 10), between=["group"])["anova"])
    assert found["block_means"].groupby("condition")["block"].max().tolist() == [3, 5]
    assert "The ANOVA leaves out block 4, 5, which only 5 people reached" in found.text()


def test_groups_with_no_block_in_common_have_no_anova(analysed):
    table = runs([24] * 6)
    table["block"] += 2 * (table["group"] == "b")
    assert "undefined: no level of a within factor" in analysed(table, between=["group"]).text()


def padded(lengths):
    """With a row, and no answer, for each trial after the criterion."""
    table = runs([max(lengths)] * len(lengths))
    table.loc[table["trial"] >= np.repeat(lengths, max(lengths)), ["response", "rt"]] = None
    return table


@pytest.mark.parametrize(("table", "config"), [(runs, {}), (padded, {"unanswered": "wrong"})])
def test_training_to_a_criterion_is_refused_until_everyone_is_kept(following_advice, table, config):
    rules = {"accuracy_below": 0.1}
    found = following_advice(table(CRITERION), "as incomplete", exclusions=rules, **config)
    assert found.dataset.exclusions.accuracy_below == 0.1
    assert found.statuses() == {} and len(found.people) == 10
    curve = found["block_means"].query("measure == 'accuracy'")
    assert curve["n"].tolist() == [10, 10, 8, 5, 4, 2, 1, 1]
    assert found["anova"][["df1", "n"]].to_numpy().tolist() == [[2, 8]] * 2
    unused = found["not_in_anova"].query("measure == 'accuracy'")
    assert dict(unused[["participant", "reason"]].to_numpy()) == dict.fromkeys(
        ("s00", "s01"), "no answer in block 3"
    )
    assert "could not use 2 of those who were kept: s00, s01" in found.concluded
    assert "could not use 2" in found.text() and "s00" not in found.text()


def test_early_learners_are_not_taken_for_dropouts(analysed):
    table = runs([24, 24, 36, 36] + [48] * 6)
    assert len(analysed(table).statuses()) == 4
    is_last = table["block"] == table.groupby("participant")["block"].transform("max")
    table.loc[is_last & (table["block"] < 4), "response"] = table["target"]
    with pytest.raises(InputError, match="doing better than those who went on"):
        analysed(table).statuses()


def test_where_most_dropped_out_the_config_must_say_so(analysed):
    table = runs([12, 12, 24, 24, 36, 36, 48, 48, 48, 49])
    with pytest.raises(InputError, match="6 of 10 people would be excluded"):
        analysed(table).statuses()
    found = analysed(table, exclusions={"completeness": 0.5})
    assert found["anova"][["df1", "n"]].to_numpy().tolist() == [[3, 4]] * 2
