"""The mixed ANOVA against R's ez and afex, and against pingouin where that can do the design."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.stats.anova import mixed_anova
from stats.afex_tables import AFEX, CASES, STUDY, assert_anova_equals_r, read_scores
from support import SYNTHETIC, assert_matches_r, outside


def anova_of(path, count=None):
    data = pd.read_csv(path)
    factors = [name for name in data if name.startswith("between")][:count]
    scores = data.pivot(index="subject", columns="within", values="value")
    between = data.groupby("subject").first().loc[scores.index, factors]
    return mixed_anova(scores.to_numpy(), between, "within")


@pytest.mark.parametrize("name", ["co2", "co2_low", "laptop_urry", "obrien_kaiser_hour"])
def test_public_data_sets_equal_r(name):
    folder = outside(f"real/anova/{name}")
    assert_matches_r(anova_of(folder / "data.csv"), folder / "expected_anova.csv")


@pytest.mark.parametrize("count", [0, 1, 3])
def test_any_number_of_between_factors_equals_r(count):
    folder = SYNTHETIC / "between_factors"
    assert_matches_r(anova_of(folder / "data.csv", count), folder / f"expected_between_{count}.csv")


def sample(seed, people=14, levels=4, groups=2):
    scores = np.random.default_rng(seed).normal(size=(people, levels))
    return scores, pd.DataFrame({"group": np.arange(people) % groups})


@given(st.integers(0, 2**32), st.integers(12, 30), st.integers(3, 6), st.integers(2, 4))
def test_one_between_factor_equals_pingouin(seed, people, levels, groups):
    scores, between = sample(seed, people, levels, groups)
    long = between.join(pd.DataFrame(scores)).reset_index().melt(["index", "group"])
    expected = pingouin.mixed_anova(long, "value", "variable", "index", "group", correction=True)
    found = mixed_anova(scores, between)
    np.testing.assert_allclose(found[["F", "partial_eta_sq"]], expected[["F", "np2"]], rtol=1e-8)
    assert found["gg_epsilon"][1] == pytest.approx(expected["eps"][1], rel=1e-8)


def test_labels_as_text_integers_or_categories_give_one_answer():
    scores, between = sample(0)
    text = between["group"].map({0: "b", 1: "a"})
    for labels in (text, text.astype(pd.CategoricalDtype(["unused", "a", "b"]))):
        found = mixed_anova(scores, labels.to_frame())
        pd.testing.assert_frame_equal(found, mixed_anova(scores, between))


@pytest.mark.parametrize(
    ("shape", "reason"), [({"levels": 2}, "two levels"), ({"people": 5, "levels": 6}, "singular")]
)
def test_it_says_why_there_is_no_sphericity_test(shape, reason):
    block = mixed_anova(*sample(0, **shape)).set_index("effect").loc["block"]
    assert np.isfinite(block["F"])
    assert np.isnan(block["mauchly_p"])
    assert reason in block["reason"]


def test_constant_scores_give_no_f():
    table = mixed_anova(np.full((14, 4), 0.1), sample(0)[1])
    assert table["F"].isna().all()
    assert table["reason"].str.contains("no error variance").all()


def test_an_empty_cell_gives_no_f():
    between = pd.DataFrame({"a": [0, 0, 1] * 4, "b": [0, 1, 0] * 4})
    table = mixed_anova(sample(0, 12)[0], between)
    assert table["F"].isna().all()
    assert table["reason"].str.contains("empty").all()


@pytest.mark.parametrize("kind", [2, 3])
@pytest.mark.parametrize("case", CASES)
def test_any_number_of_within_factors_equals_afex(case, kind):
    scores, between, within = read_scores(AFEX / case / "scores.csv")
    found = mixed_anova(scores, between, list(within), kind)
    assert_anova_equals_r(found, AFEX / case / f"anova_type{kind}.csv")


@pytest.mark.parametrize("measure", ["accuracy", "rt"])
def test_the_simulated_study_equals_afex(measure):
    scores, between, within = read_scores(STUDY / "scores.csv", measure)
    found = mixed_anova(scores, between, list(within))
    assert_anova_equals_r(found, STUDY / f"anova_{measure}.csv")


@given(st.integers(0, 2**32), st.sampled_from([2, 3]))
def test_the_order_of_people_and_levels_changes_nothing(seed, kind):
    random = np.random.default_rng(seed)
    scores, between = random.normal(size=(14, 3, 4)), sample(seed, groups=3)[1]
    people, a, b = map(random.permutation, scores.shape)
    pd.testing.assert_frame_equal(
        mixed_anova(scores[np.ix_(people, a, b)], -between.iloc[people], ["a", "b"], kind),
        mixed_anova(scores, between, ["a", "b"], kind),
        rtol=1e-8,
    )


def test_effects_are_in_order_and_a_within_factor_with_one_level_is_left_out():
    scores, between = sample(0, levels=6)
    found = mixed_anova(scores.reshape(14, 3, 1, 2), between, ["set size", "once", "F"])
    assert list(found["effect"]) == [
        *("group", "set size", "group:set size", "F", "group:F", "set size:F", "group:set size:F")
    ]
    without = mixed_anova(scores.reshape(14, 3, 2), between, ["set size", "F"])
    pd.testing.assert_frame_equal(found, without)


def test_a_missing_score_or_label_gives_no_f():
    scores, between = sample(0)
    for table in (
        mixed_anova(np.where(scores > 1, np.nan, scores), between),
        mixed_anova(scores, between.mask(between.index.to_series() == 0, axis=0)),
    ):
        assert table["F"].isna().all()
        assert table["reason"].str.contains("missing").all()
