"""Within factors, response times, further exclusions and generalisation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from relatum.behaviour.follow_ups import follow_up_table, shown_follow_ups
from relatum.behaviour.sensitivity import shown_sensitivity
from relatum.core.errors import InputError
from relatum.data.files import kept_people
from relatum.report.apa import statistic_sentence
from stats.afex_tables import STUDY, assert_anova_equals_r, assert_follow_ups_equal_r
from support import few_people


def test_from_trials_to_afex_and_emmeans_on_unbalanced_groups(analysed):
    found = analysed(STUDY / "trials.csv", between=["group"], within=["block", "difficulty"])
    anova = found["anova"]
    follow_ups = found["follow_ups"]
    for measure in ("accuracy", "rt"):
        own = f"measure == '{measure}'"
        assert_anova_equals_r(anova.query(own), STUDY / f"anova_{measure}.csv")
        assert_follow_ups_equal_r(follow_ups.query(own), STUDY / f"follow_ups_{measure}.csv")
    wald, exact = (follow_ups.query(f"kind == 'simple_effect{it}'") for it in ("_wald", ""))
    both = wald.merge(exact, on=["measure", "factor", "by", "level"])
    assert len(both) == len(wald) > 0
    np.testing.assert_allclose(both["p_exact_x"], both["p_y"])
    first = shown_follow_ups(follow_ups).iloc[0].tolist()
    assert first[1:] == [
        *("group: blocked − control", "", "0.133 [0.008, 0.257]", "t(19) = 2.23", ".076"),
        "d = 1.18 [0.07, 2.26]",
    ]


def test_without_block_among_the_within_factors_the_blocks_are_pooled(analysed):
    trials = pd.read_csv(STUDY / "trials.csv").eval("right = target_x == response_x")
    means = trials.pivot_table("right", "participant", "difficulty")
    found = analysed(STUDY / "trials.csv", within=["difficulty"])
    assert found["anova"]["F"][0] == pytest.approx(stats.ttest_rel(*means.T.to_numpy())[0] ** 2)
    kept = kept_people(found["participants"], found.about)
    assert set(follow_up_table(found["cell_scores"], kept, found.about)["kind"]) == {"pairwise"}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"within": ["group"]}, "changes within nobody"),
        ({"between": ["item"]}, "If it changes within"),
    ],
)
def test_a_factor_on_the_wrong_side_is_named(analysed, plain, config, cause):
    with pytest.raises(InputError, match=cause):
        analysed(plain, **config)


@pytest.mark.parametrize("config", [{"columns": {"block": None}}, {"within": []}])
def test_with_no_factor_the_anova_says_why_and_accuracy_is_held_against_chance(
    analysed, plain, config
):
    found = analysed(plain, **config)
    assert found["anova"]["reason"].str.contains("no factor has two levels").tolist() == [True] * 2
    assert "is undefined: no factor" in found.concluded
    shares = (plain["target"] == plain["response"]).groupby(plain["participant"]).mean()
    row = found["tests"].set_index("test").loc["accuracy_against_chance"]
    assert row["p"] == pytest.approx(stats.ttest_1samp(shares, 0.25).pvalue)
    assert found["sensitivity"]["p"].dropna().tolist() == [row["p"]] * 2


def test_trimming(analysed):
    times = [100, 500, 510, 490, 505, 495, 900, 9000, 700]
    table = pd.DataFrame(
        {"participant": "a", "item": range(9), "target": 1, "response": [1] * 8 + [2], "rt": times}
    )
    table.loc[8, ["target", "response"]] = 2, 1
    for trim, kept in [
        ({}, times[:8]),
        ({"below": 200, "above": 5000}, times[1:7]),
        ({"below": 200, "above": 5000, "sd": 2}, times[1:6]),
    ]:
        scores = analysed(table, rt_trim=trim)["scores"]
        assert scores.loc[0, ["rt", "n_trimmed"]].tolist() == [np.mean(kept), 8 - len(kept)]
    with pytest.raises(InputError, match="unit of the file"):
        analysed(table, rt_trim={"above": 5})["scores"]


def test_someone_with_no_correct_answer_in_a_cell_leaves_the_times_alone(analysed, plain):
    plain.loc[:7, "response"] = np.where(plain["target"][:8] == "barn", "cave", "barn")
    found = analysed(plain)
    assert dict(found["anova"][["measure", "n"]].to_numpy()) == {"accuracy": 10, "rt": 9}
    assert "response time could not use 1 of those who were kept: p01" in found.concluded
    assert found["not_in_anova"]["reason"].tolist() == ["no timed correct answer in block 1"]


def test_exclusions_by_list_accuracy_and_time(analysed, plain):
    plain.loc[plain["participant"] == "p02", "rt"] /= 10
    plain.loc[plain["participant"] == "p04", "rt"] *= 10
    plain.loc[plain["participant"] == "p03", "response"] = "barn"
    rules = {"participants": ["p01"], "accuracy_below": 0.3, "rt_below": 300, "rt_above": 5000}
    found = analysed(plain, exclusions=rules | {"entropy_fraction": 0})
    assert found.statuses() == {"p01": "listed", "p02": "rt", "p03": "accuracy", "p04": "rt"}
    assert found["exclusions"].loc[0, ["n_listed", "n_accuracy", "n_rt", "n_kept"]].tolist() == [
        1,
        1,
        2,
        6,
    ]
    with pytest.raises(InputError, match="unit of the file"):
        analysed(plain, exclusions={"rt_above": 5})["participants"]
    with pytest.raises(InputError, match="needs response times"):
        analysed(plain.drop(columns="rt"), exclusions=rules)["participants"]


@pytest.mark.parametrize(
    ("done", "expected"), [(17, {"p01": "incomplete"}), (19, {"p01": "incomplete"}), (20, {})]
)
def test_leaving_in_the_last_block(analysed, plain, done, expected):
    assert analysed(plain.drop(range(done, 24))).statuses() == expected


def test_dropouts_who_agree_set_no_usual_length(analysed, plain):
    left = plain["participant"].isin(["p01", "p03"]) & (plain["trial"] > 17)
    expected = {"p01": "incomplete", "p03": "incomplete"}
    assert analysed(plain[~left][:130], between=["group"]).statuses() == expected
    four = plain[:96].drop([*range(17, 24), *range(69, 72)])
    assert analysed(four).statuses() == {"p01": "incomplete"}


def test_a_group_with_shorter_blocks_is_complete(analysed, plain):
    short = plain["participant"].isin(["p01", "p02", "p03"])
    table = plain.assign(length=np.where(short, "short", "long"))[~short | (plain.index % 8 < 3)]
    assert analysed(table, between=["length"]).statuses() == {}


def test_the_main_tests_are_given_with_and_without_exclusions(analysed):
    """Two weak learners among the better group hide its lead."""
    right = [18, 17, 19, 18, 17, 3, 4, 13, 14, 12, 13, 15, 14, 13]
    rows = [
        (f"p{i:02}", "ab"[i // 7], t % 2, t % 2, (t + (t >= n)) % 2, t)
        for i, n in enumerate(right)
        for t in range(20)
    ]
    table = pd.DataFrame(
        rows, columns=["participant", "group", "item", "target", "response", "trial"]
    )
    found = analysed(
        table, between=["group"], exclusions={"accuracy_below": 0.3, "entropy_fraction": 0}
    )
    p = found["sensitivity"].set_index("sample")["p"]
    assert p["kept"] == pytest.approx(stats.ttest_ind(right[:5], right[7:]).pvalue)
    assert p["everyone"] == pytest.approx(stats.ttest_ind(right[:7], right[7:]).pvalue)
    assert "Exclusions change the test of group on accuracy: p < .001 (n = 12)" in found.concluded
    assert shown_sensitivity(found["sensitivity"])["Disagree"].tolist() == ["yes"]


def test_the_entropy_rule_is_also_undone_alone(analysed, plain):
    found = analysed(plain, exclusions={"participants": ["p01"], "entropy_fraction": 0.25})
    sizes = found["sensitivity"].query("measure == 'accuracy'").set_index("sample")["n"]
    assert sizes["kept"] < sizes["no_entropy_rule"] == 9 < sizes["everyone"]


def with_generalisation(plain, right, **columns):
    """`right` is by person and trial. The first is often wrong."""
    rows = [
        {
            "participant": f"p{i + 1:02}",
            "trial": 100 + t,
            "item": f"new{t}",
            "target": "barn",
            "response": "barn" if hit else "cave",
        }
        for i, hits in enumerate(right)
        for t, hit in enumerate(hits)
    ]
    return pd.concat([plain, pd.DataFrame(rows).assign(kind="generalise", **columns)])


@pytest.mark.parametrize(
    ("columns", "config", "chance"),
    [({"foil_x": "cave"}, {}, 0.5), ({}, {"generalisation_chance": 0.4}, 0.4)],
)
def test_several_generalisation_trials_are_tested_as_shares(
    analysed, plain, columns, config, chance
):
    right = np.random.default_rng(0).random((10, 4)) < [0, 1, 0.8, 0.8]
    found = analysed(with_generalisation(plain, right, **columns), **config)
    counts = found["generalisation"].loc[0, ["n", "correct", "n_people", "chance"]]
    assert counts.tolist() == pytest.approx([40, right.sum(), 10, chance])
    row = next(found["tests"].itertuples())
    assert (row.statistic, row.p) == pytest.approx(stats.ttest_1samp(right.mean(1), chance)[:2])
    assert "<i>t</i>(9)" in statistic_sentence("", row)


def test_people_with_one_and_the_same_share_get_the_sign_test(analysed, plain):
    found = analysed(with_generalisation(plain, [[0, 1, 1, 1]] * 10), generalisation_chance=0.25)
    row = next(found["tests"].itertuples())
    assert row.p == pytest.approx(2 / 2**10)
    assert "10 of 10 people above it" in statistic_sentence("", row)


def test_one_generalisation_trial_each_is_counted_against_its_own_chance(analysed, plain):
    table = with_generalisation(plain, [[i < 6] for i in range(10)])
    row = analysed(table, generalisation_chance=0.25)["tests"].iloc[0]
    assert row["statistic"] == pytest.approx(3.5**2 / 2.5 + 3.5**2 / 7.5)


def test_a_count_that_only_the_chi_square_calls_significant_is_not(analysed, plain):
    eight = plain[plain["participant"] <= "p08"]
    found = analysed(with_generalisation(eight, [[i < 7] for i in range(8)], foil_x="cave"))
    row = next(found["tests"].itertuples())
    assert row.p < 0.05 < row.p_exact == pytest.approx(18 / 256)
    assert "exact <i>p</i> = .070" in statistic_sentence("", row)
    assert "not significantly different from the 50.0% of guessing" in found.text()


def test_blocks_in_unequal_steps_have_no_trend(analysed, plain):
    found = analysed(plain.replace({"block": {3: 9}}))
    kept = kept_people(found["participants"], found.about)
    assert set(follow_up_table(found["cell_scores"], kept, found.about)["kind"]) == {"pairwise"}


def test_an_effect_of_two_levels_has_one_p_and_an_idle_exclusion_no_test(analysed, tmp_path):
    """With unequal cells, type II sums of squares and marginal means give different p values."""
    few_people(11).drop(columns="age").to_csv(tmp_path / "trials.csv", index=False)
    found = analysed(tmp_path / "trials.csv", replication=True)
    shown = shown_follow_ups(found["follow_ups"]).query("At == ''")
    has_two = shown["Effect"].str.startswith(("alignment", "rotation"))
    assert set(shown["Test"][has_two]) == {"see the ANOVA"} and has_two.sum() == 4
    assert list(shown["p"] == "") == list(has_two)
    assert "before any exclusion" in found.text() and "after the age" not in found.text()
    assert not found["tests"]["test"].str.contains("_age").any()
