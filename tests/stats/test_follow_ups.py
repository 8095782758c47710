"""Follow-ups against R's emmeans, and against pingouin where that can do the design."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from relatum.stats.follow_ups import COLUMNS, follow_ups
from relatum.stats.noncentral import f_limits, t_limits
from stats.afex_tables import AFEX, CASES, STUDY, assert_follow_ups_equal_r, read_scores


def sample(seed=0, people=14, blocks=3, groups=2):
    scores = np.random.default_rng(seed).normal(size=(people, blocks))
    between = pd.DataFrame({"group": np.arange(people) % groups})
    return scores, between, {"block": range(1, blocks + 1)}


@pytest.mark.parametrize("case", CASES)
def test_follow_ups_equal_emmeans(case):
    scores, between, within = read_scores(AFEX / case / "scores.csv")
    found = follow_ups(scores, between, within, "block" if within else None)
    assert_follow_ups_equal_r(found, AFEX / case / "follow_ups.csv")


@pytest.mark.parametrize("measure", ["accuracy", "rt"])
def test_the_simulated_study_equals_emmeans(measure):
    found = follow_ups(*read_scores(STUDY / "scores.csv", measure), "block")
    assert_follow_ups_equal_r(found, STUDY / f"follow_ups_{measure}.csv")


def test_effect_sizes_of_the_simplest_designs_equal_pingouin():
    scores, between, within = sample(people=15, blocks=2)
    paired = follow_ups(scores, between[[]], within).iloc[0]
    assert paired["effect_size_name"] == "d_z"
    assert paired["effect_size"] == pytest.approx(
        pingouin.compute_effsize(*scores.T, paired=True, eftype="cohen_dz")
    )
    apart = follow_ups(scores[:, 0], between, {}).iloc[0]
    assert apart["effect_size_name"] == "d"
    assert apart["effect_size"] == pytest.approx(
        pingouin.compute_effsize(scores[::2, 0], scores[1::2, 0])
    )


@settings(max_examples=4)
@given(st.integers(0, 2**32), st.floats(1e-3, 1e3))
def test_the_order_of_people_their_labels_and_the_unit_change_no_test(seed, unit):
    scores, between, within = sample(seed, groups=3)
    order = np.random.default_rng(seed).permutation(len(scores))
    labels = pd.Categorical.from_codes(between["group"][order], ["z", "a", "m", "unused"])
    found = follow_ups((scores[order] + 5) * unit, pd.DataFrame({"p": labels}), within, "block")
    expected = follow_ups(scores, between, within, "block")
    assert list(found["contrast"][:3]) == ["z - a", "z - m", "a - m"]
    columns = ["statistic", "p", "p_adjusted", "effect_size", "effect_size_low", "effect_size_high"]
    np.testing.assert_allclose(found[columns], expected[columns], rtol=1e-7)


@given(st.floats(-300, 300), st.integers(1, 11), st.integers(1, 5000))
def test_limits_leave_the_right_share_in_each_tail(t, df1, df2):
    shifts = t_limits(np.array([t]), df2)[:, 0]
    assert special.nctdtr(df2, shifts, t) == pytest.approx([0.975, 0.025])
    f = t**2 / df1
    for shift, share in zip(f_limits(np.array([f]), df1, df2)[:, 0], [0.975, 0.025], strict=True):
        if shift == 0:
            assert special.fdtr(df1, df2, f) <= share
        else:
            assert special.ncfdtr(df1, df2, shift, f) == pytest.approx(share)


def test_many_levels_give_neighbours_or_a_reason():
    table = follow_ups(*sample(people=60, blocks=200, groups=20), "block")
    families = dict(list(table.groupby(["kind", "factor"])))
    assert list(families["pairwise", "block"]["contrast"][-2:]) == ["198 - 199", "199 - 200"]
    assert "more than 12 levels" in families["pairwise", "group"]["reason"].item()
    assert "more than 300 tests" in families["simple_pairwise", "block"]["reason"].item()
    assert families["simple_effect", "block"]["reason"].str.contains("too few").all()
    assert families["simple_effect", "group"]["p"].notna().sum() == 200


def test_blocks_at_ceiling_lose_only_their_own_tests():
    scores, between, within = sample()
    scores[:, 1:] = 0.1
    table = follow_ups(scores, between, within)
    assert (table["p"].isna() == (table["reason"] != "")).all()
    groups = table.query("kind == 'simple_effect' and factor == 'group'")
    assert list(groups["reason"].str.contains("no error variance")) == [False, True, True]
    assert groups["p_adjusted"].iloc[0] == groups["p"].iloc[0]
    assert table.query("kind == 'simple_effect_wald'")["reason"].str.contains("singular").all()


def test_a_huge_effect_has_a_test_but_no_interval():
    scores, between, within = sample()
    table = follow_ups(scores * 1e-6 + [0, 1, 3], between, within).query("factor == 'block'")
    assert (table["p"] < 1e-9).all()
    assert table["reason"].str.contains("too large").all()


@pytest.mark.parametrize(
    ("shape", "reason"),
    [({"people": 0}, "fewer than two"), ({"people": 2}, "only one"), ({"groups": 1}, "one level")],
)
def test_each_family_says_why_it_has_no_test(shape, reason):
    table = follow_ups(*sample(**shape), "block")
    assert table["p"].isna().all()
    assert table["reason"].str.contains(reason).all()


def test_with_no_factor_the_table_is_empty():
    scores, between, within = sample(blocks=1)
    table = follow_ups(scores, between[[]], within, "block")
    assert table.empty
    assert tuple(table) == COLUMNS
