"""Rewards, trials with no right answer, resets, curves and covariates. Everyone is simulated."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from relatum.behaviour.choice_shares import choice_shares
from relatum.behaviour.curves import curves
from relatum.behaviour.figures import cell_means, learning_curves
from relatum.core.errors import InputError
from relatum.data.sharing import SharedTables
from relatum.modelling.settings import Dataset
from support import ROOT

MISREAD = ROOT / "tests/fixtures/misread"


def top_level(**settings):
    return Dataset(**{"trials": "unused"} | settings)


@pytest.fixture
def bandit():
    """Groups of five and three, with three blocks of ten trials."""
    rng, rows = np.random.default_rng(0), np.arange(8 * 30)
    person, trial = np.divmod(rows, 30)
    columns = {"participant": person, "group": np.where(person < 5, "a", "b"), "trial": trial}
    columns |= {"block": trial // 10 + 1, "response": rng.choice(["left", "right"], len(rows))}
    columns |= {
        "reward": rng.normal(trial // 10 - 1).round(2),
        "rt": rng.integers(300, 900, len(rows)),
    }
    return pd.DataFrame(columns | {"anxiety": person + 0.625})


def test_a_bandit_has_rewards_and_the_times_of_all_answers_and_no_accuracy(analysed, bandit):
    found = analysed(bandit, kind=top_level)
    expected = bandit.groupby(["participant", "block"])[["reward", "rt"]].mean()
    np.testing.assert_allclose(found["scores"][["reward", "rt"]], expected)
    for name in ("scores", "participants", "exclusions"):
        assert not found[name].filter(regex="(?<!^n_)accuracy|correct|entropy").columns.tolist()
    by_block = expected["reward"].unstack()
    trend = found["follow_ups"].query("measure == 'reward' and contrast == 'linear'")
    assert trend["p"].item() == pytest.approx(stats.ttest_rel(by_block[3], by_block[1]).pvalue)
    assert found["block_means"]["ci_high"][0] < 0  # a reward may be a loss
    assert learning_curves(found, found.about)[0].axes[0].get_ylim()[0] < -1
    assert f"earned a reward was {(bandit['reward'] > 0).mean():.1%}" in found.text()
    assert "times are of all answers" in found.text()
    with pytest.raises(InputError, match="needs right answers"):
        analysed(bandit, kind=top_level, exclusions={"accuracy_below": 0.5})["scores"]


def test_the_anova_names_its_type_and_only_the_third_weighs_groups_equally(analysed, bandit):
    bandit = bandit.query("block < 3")
    third, second = (
        analysed(bandit, between=["group"], columns={"reward": "reward"}, **it)["anova"]
        for it in ({"kind": top_level}, {})
    )
    assert (set(third["type"]), set(second["type"])) == ({"III"}, {"II"})
    means = bandit.pivot_table("reward", ["group", "participant"], "block")
    gain = means[2] - means[1]
    t = stats.ttest_ind(gain["a"], -gain["b"]).statistic  # of the sum of the groups' mean gains
    row = "measure == 'reward' and effect == 'block'"
    assert third.query(row)["F"].item() == pytest.approx(t**2)
    assert second.query(row)["F"].item() != pytest.approx(t**2)


def test_a_covariate_is_in_participants_and_in_nobodys_row_of_the_page(analysed, bandit):
    found = analysed(bandit, kind=top_level, covariates=["anxiety"])
    people = found["participants"]
    assert people["anxiety"].tolist() == [i + 0.625 for i in range(8)]
    assert "anxiety" not in SharedTables(people, found.about).shared(people)
    with pytest.raises(InputError, match="anxiety"):
        analysed(bandit, kind=top_level, curves=["anxiety"])["curves"]


def test_a_block_with_no_right_answers_is_in_no_accuracy_and_spoils_no_test(analysed, plain):
    two = analysed(plain.query("block < 3"), kind=top_level)
    table = plain.assign(target=plain["target"].where(plain["block"] < 3))
    found = analysed(table, kind=top_level, unanswered="wrong")
    pd.testing.assert_frame_equal(found["anova"], two["anova"])
    scores = ["mean_accuracy", "final_accuracy", "status"]
    pd.testing.assert_frame_equal(found["participants"][scores], two["participants"][scores])
    assert found["choice_shares"]["count"].sum() == plain.query("block == 3")["response"].count()
    assert "accuracy leaves out block 3, where nobody has it" in found.text()


def test_choice_shares_are_means_over_people_with_students_interval(analysed):
    folder = MISREAD / "watch_then_unscored_test"
    config = json.loads((folder / "expected.json").read_text())["config"]
    found = analysed(folder / "data", kind=top_level, **config)
    test = pd.read_csv(folder / "data/trials.csv").query("phase == 'test'")
    assert found["generalisation"]["n"].item() == test["target"].count()
    test = test[test["target"].isna()]
    own = pd.crosstab([test["item"], test["participant"]], test["response"], normalize="index")
    assert found.statuses() == {}
    table = found["choice_shares"]
    assert len(table) == len(test.groupby(["item", "response"]))
    for row in table.itertuples():
        shares = own.loc[row.item, row.response]
        ends = np.clip(stats.t.interval(0.95, 5, shares.mean(), shares.sem() or 1e-15), 0, 1)
        assert [row.n, row.share, row.ci_low, row.ci_high] == pytest.approx(
            [6, shares.mean(), *ends]
        )
    ticks = choice_shares(found, found.about)[0].axes[0].get_xticklabels()
    assert [it.get_text() for it in ticks] == sorted(set(test["item"]))
    assert "In the test, the commonest choice was" in found.text()


def test_one_answer_each_gets_wilsons_interval_without_the_excluded(analysed, plain):
    probe = plain.drop_duplicates("participant").assign(trial=99, item="new", target=None)
    probe = probe.assign(kind="generalise", block=None, response=["barn"] * 8 + ["cave"] * 2)
    found = analysed(
        pd.concat([plain, probe]), kind=top_level, exclusions={"participants": ["p01"]}
    )
    row = found["choice_shares"].iloc[0]
    wilson = stats.binomtest(7, 9).proportion_ci(method="wilson")
    assert row[["share", "ci_low", "ci_high"]].tolist() == pytest.approx([7 / 9, *wilson])


def test_a_task_with_responses_alone_has_its_shares_and_no_measure(analysed, bandit):
    found = analysed(bandit[["participant", "trial", "response"]], kind=top_level)
    assert found["anova"].empty and found.statuses() == {}
    assert found["choice_shares"]["share"][0] == pytest.approx(bandit["response"].eq("left").mean())
    assert "the commonest choice was" in found.text()
    for draw in (learning_curves, choice_shares):
        assert draw(found, found.about)[0].axes


@pytest.fixture
def sets():
    """Blocks of 1 or 6 new items, in each person's own order and number. The last left early."""
    rng, rows = np.random.default_rng(1), []
    orders = [
        [6, 1, 6, 1],
        [6, 1, 6],
        [6, 6, 1, 1, 6],
        [1, 6, 6, 1],
        [6, 6, 1],
        [6, 1, 6, 1],
        [1, 6],
    ]
    for person, sizes in enumerate(orders):
        for block, size in enumerate(sizes, 1):
            for shown, item in np.ndindex(1 if person == 6 else 5, size):
                is_right = rng.random() < 0.4 + 0.12 * shown
                keys = ("fjk"[(item + block) % 3], "fjk"[(item + block + (not is_right)) % 3])
                rows.append((person, block, size, shown + 1, item, *keys))
    names = "participant block set_size presentation item target response"
    return pd.DataFrame(rows, columns=names.split())


def test_blocks_that_start_afresh_may_differ_and_curves_run_along_any_column(analysed, sets):
    config = {"reset": "block", "within": ["set_size"], "curves": ["presentation"]}
    found = analysed(sets, kind=top_level, **config)
    assert found.statuses() == {"6": "incomplete"}
    kept = sets.query("participant < 6").eval("right = target == response")
    own = kept.pivot_table("right", "participant", ["set_size", "presentation"])
    table = found["curves"]
    assert table[["set_size", "presentation"]].astype(int).to_numpy().tolist() == list(
        map(list, own)
    )
    np.testing.assert_allclose(table[["mean", "sd"]].T, [own.mean(), own.std()])
    lines = curves(found, found.about)[0].axes[0].lines
    np.testing.assert_allclose(lines[1].get_ydata(), own[6].mean())
    assert cell_means(found, found.about)[0].axes[0].get_xlabel().startswith("Set")
    assert "presentation 1 to presentation 5" in found.text()
    assert "first block" not in found.text() and "was not tested" not in found.text()
