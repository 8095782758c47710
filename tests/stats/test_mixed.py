"""Mixed logistic regression, held against lme4 and against fits that cannot exist."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import relatum
from support import ROOT, outside


def first(name, people, **keys):
    trials = pd.read_csv(outside(f"real/{name}/trials.csv"))
    some = trials["participant"].isin(trials["participant"].unique()[:people])
    return relatum.read(trials[some], **keys)


def lme4(name):
    kinds = ("coefficients", "tests", "random")
    return (pd.read_csv(ROOT / f"tests/fixtures/lme4/{name}_{it}.csv") for it in kinds)


def test_collinss_data_give_lme4s_tables():
    data = first("collins", 12, reset="block", within=["set_size"])
    found = relatum.mixed_model(
        data, "correct ~ set_size * presentation + (1 + presentation | participant)"
    )
    coefficients, tests, random = lme4("collins")
    assert list(found.coefficients["term"]) == list(coefficients["term"])
    np.testing.assert_allclose(found.coefficients["estimate"], coefficients["estimate"], atol=1e-3)
    np.testing.assert_allclose(found.coefficients["se"], coefficients["se"], rtol=0.02)
    assert found.tests[["effect", "df"]].equals(tests[["effect", "df"]])
    np.testing.assert_allclose(found.tests["statistic"], tests["statistic"], rtol=0.04)
    variances = found.random["variance"].fillna(found.random["covariance"])
    np.testing.assert_allclose(variances, random["vcov"], atol=1e-3)
    assert found.log_likelihood == pytest.approx(tests["log_likelihood"][0], abs=1e-3)
    assert found.tests["at"][0] == "presentation = 0"


def laplace(trials, estimates, by_person, by_item):
    """The log likelihood of Morey's model from its definition, with dense matrices. The last two
    are the random effects' covariances."""
    block, right = trials["block"].to_numpy(float), trials["target_x"] == trials["response_x"]
    groups, people, items = (
        pd.get_dummies(trials[it]).to_numpy(float) for it in ("group", "participant", "item")
    )
    groups = groups[:, :-1] - groups[:, -1:]
    fixed = np.c_[block**0, groups, block, groups * block[:, None]] @ estimates
    variances, axes = np.linalg.eigh(by_person)
    slopes = np.c_[block**0, block] @ axes * variances.clip(0) ** 0.5
    z = np.c_[people * slopes[:, :1], people * slopes[:, 1:], items * by_item**0.5]
    u = np.zeros(z.shape[1])
    for _ in range(8):  # Newton's steps to the mode
        p = special.expit(fixed + z @ u)
        curvature = np.eye(len(u)) + (z.T * p * (1 - p)) @ z
        u += np.linalg.solve(curvature, z.T @ (right - p) - u)
    return np.log(np.where(right, p, 1 - p)).sum() - (u @ u + np.linalg.slogdet(curvature)[1]) / 2


def test_moreys_data_give_a_higher_likelihood_than_the_boundary_where_lme4_stopped():
    """lme4's table has no variance in people's intercepts, which is a false optimum. From another
    start, lme4 ends where we do."""
    data = first("morey", 24, between=["group"], exclusions={"completeness": 0})
    found = relatum.mixed_model(
        data, "correct ~ group * block + (1 + block | participant) + (1 | item)"
    )
    coefficients, tests, random = lme4("morey")
    assert list(found.coefficients["term"]) == list(coefficients["term"])
    assert found.tests[["effect", "df"]].equals(tests[["effect", "df"]])
    ours = found.random["variance"].fillna(found.random["covariance"])
    for table, (intercept, slope, both, item), expected in (
        (coefficients, random["vcov"], tests["log_likelihood"][0]),
        (found.coefficients, ours, found.log_likelihood),
    ):
        given = table["estimate"], [[intercept, both], [both, slope]], item
        assert laplace(data.trials, *given) == pytest.approx(expected, abs=1e-3)
    assert found.log_likelihood > tests["log_likelihood"][0] + 7
    again = pd.read_csv(ROOT / "tests/fixtures/lme4/morey_restarted.csv")
    np.testing.assert_allclose(found.coefficients["estimate"], again["estimate"], atol=1e-3)
    np.testing.assert_allclose(found.coefficients["se"], again["se"], rtol=0.02)


SIMULATED = pd.read_csv(ROOT / "tests/fixtures/lme4/simulated.csv")


@pytest.mark.parametrize("formula", SIMULATED["formula"].unique())
def test_terms_that_the_library_lacks_give_lme4s_tables(formula):
    trials = pd.read_csv(ROOT / "tests/fixtures/lme4/simulated_trials.csv")
    found, theirs = relatum.mixed_model(trials, formula), SIMULATED.query("formula == @formula")
    assert list(found.coefficients["term"]) == list(theirs["term"])
    for column in ("estimate", "se"):
        np.testing.assert_allclose(found.coefficients[column], theirs[column], atol=1e-4)
    assert found.aic == pytest.approx(theirs["aic"].iloc[0], abs=1e-3)
    assert found.random["variance"].sum() == pytest.approx(theirs["variance"].iloc[0], 1e-3)


@pytest.fixture
def trials():
    """20 simulated people, who differ by `u`, in two groups."""
    rng, rows = np.random.default_rng(1), np.arange(800)
    table = pd.DataFrame({"participant": rows // 40, "x": rng.normal(size=800)})
    table["side"], table["group"] = np.where(rows % 2, "l", "r"), np.where(rows < 400, "a", "b")
    table["u"] = rng.normal(size=20)[table["participant"]]
    return table.assign(y=rng.random(800) < special.expit(table["u"] + table["x"]))


@pytest.mark.parametrize(
    ("outcome", "side", "status", "cause"),
    [
        ("x > 0", "x", "separated", "by x"),
        ("y or side == 'l'", "x + side", "separated", "by side"),
        ("y and (side == 'l' or group == 'a')", "side * group", "separated", "side:group"),
        ("u > 0", "x", "separated", "by participant"),
        ("u > 0", "x + (0 + x | participant)", "separated", "by participant"),
        ("x == x", "x", "failed", "the same y"),
        ("y", "x + scale(x)", "failed", "scale(x) cannot be told"),
    ],
)
def test_a_fit_that_cannot_exist_gives_no_number(trials, outcome, side, status, cause):
    trials = trials.eval(f"y = {outcome}").set_index("participant")
    found = relatum.mixed_model(trials, f"y ~ {side} + (1 | participant)")
    assert (found.status, cause in found.reason) == (status, True)
    assert found.coefficients.empty and found.tests.empty and found.random.empty


@pytest.mark.parametrize("random", ["1 |", "side ||", "0 + side |"])
def test_people_who_are_alike_give_a_singular_fit_with_the_tables_own_odds_ratio(trials, random):
    same = trials.assign(y=np.tile([1, 1, 1, 0, 0, 0, 1, 0], 100))  # r 3 of 4, and l 1 of 4
    found = relatum.mixed_model(same, f"y ~ side + ({random} participant)")
    assert found.status == "singular" and "singular" in repr(found)
    (test,) = found.tests.itertuples()
    assert (test.contrast, test.odds_ratio) == ("for l against r", pytest.approx(1 / 9, 1e-4))
    assert test.statistic == pytest.approx(np.log(9) ** 2 / (2 / 100 + 2 / 300), 1e-3)


def test_neither_units_nor_the_order_of_levels_change_a_test(trials):
    formula = "y ~ x * group + (1 + x | participant)"
    other = trials.assign(x=trials["x"] * 1e6, group=trials["group"].replace("a", "z"))
    plain, changed = (relatum.mixed_model(it, formula) for it in (trials, other))
    np.testing.assert_allclose(plain.tests["p"], changed.tests["p"], rtol=1e-3)
    np.testing.assert_allclose(plain.random["sd"][:2] / [1, 1e6], changed.random["sd"][:2], 1e-3)


@pytest.mark.parametrize("bar", ["|", "||"])
def test_a_number_far_from_zero_has_the_test_that_it_has_near_it(trials, bar):
    formula = f"y ~ x + side + (1 + side {bar} participant)"
    fits = (relatum.mixed_model(trials.eval(f"x = x + {it}"), formula) for it in (0, 20_000))
    np.testing.assert_allclose(*(it.tests["statistic"] for it in fits), rtol=0.01)


def test_a_nested_factor_spans_what_its_crossing_does(trials):
    sides = ("side * group", "side / group", "0 + side + side:group")
    fits = [relatum.mixed_model(trials, f"y ~ {it} + (1 | participant)") for it in sides]
    assert [it.aic for it in fits] == pytest.approx([fits[0].aic] * 3)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("x ~ side", "two values"),
        ("y ~ log(x)", "finite"),
        ("y ~ scale(side)", "finite"),
        ("y ~ absent", "no column absent"),
        ("y ~ factor(x)", "too many"),
    ],
)
def test_a_formula_that_does_not_suit_its_columns_is_refused(trials, formula, cause):
    with pytest.raises(relatum.InputError, match=cause):
        relatum.mixed_model(trials, f"{formula} + (1 | participant)")
