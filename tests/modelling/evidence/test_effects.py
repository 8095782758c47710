"""Effects on parameters, against NumPyro's stored results and against known truths."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import relatum
from relatum.core.errors import InputError
from relatum.modelling.evidence.formulas import terms
from relatum.modelling.evidence.regression import Variable
from support import ROOT

FOLDER = ROOT / "tests/fixtures/numpyro"
TRIALS = pd.read_csv(FOLDER / "trials.csv")
DESIGN = {
    "columns": {"item": None},
    "between": ["group"],
    "covariates": ["anxiety"],
    "within": ["drug"],
}
FORMULAS = {"rate": "group + anxiety + drug", "beta": "group"}


@cache
def compared():
    return relatum.compare(relatum.read(TRIALS, **DESIGN), "delta", effects={"delta": FORMULAS})


def ours(what):
    found = compared()
    if what == "mean":
        return found.population.set_index(["parameter", "condition"])[["mean", "ci_low", "ci_high"]]
    if what == "pooled":
        of = (found.pooled["participant"] + " " + found.pooled["level"].fillna("")).str.strip()
        return found.pooled.set_index(["parameter", of])[["mean", "ci_low", "ci_high"]]
    ends = "ci" if what == "estimate" else what
    return found.effects.set_index(["parameter", "term"])[[what, f"{ends}_low", f"{ends}_high"]]


@pytest.mark.parametrize("what", ["estimate", "difference", "mean", "pooled"])
def test_one_models_population_and_effects_agree_with_numpyro(what):
    """In posterior SDs. With 400 effective draws, a mean has a Monte Carlo error of 0.05 and an
    interval's end of 0.13. With a person's 64, those are 0.13 and 0.33."""
    theirs = (
        pd.read_csv(FOLDER / "results.csv").query("what == @what").set_index(["parameter", "of"])
    )
    gaps = ours(what).loc[theirs.index].to_numpy() - theirs[["mean", "low", "high"]].to_numpy()
    gaps = abs(gaps) / theirs[["sd"]].to_numpy()
    assert (gaps.mean(0) < ([0.15, 0.35, 0.35] if what == "pooled" else [0.12, 0.25, 0.25])).all()
    assert gaps[:, 0].max() < (0.5 if what == "pooled" else 0.25)


def test_the_table_says_what_each_effect_compares_and_is_drawn():
    effects, sd = compared().effects, TRIALS.groupby("participant")["anxiety"].first().std()
    assert list(effects["contrast"]) == ["b - a", f"per SD of {sd:.3g}", "on - off", "b - a"]
    assert list(effects["probability_sign"] > 0.975) == list(
        effects["ci_low"] * effects["ci_high"] > 0
    )
    assert len(compared().plot("effects").axes) == 2


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a + b", ["a", "b"]),
        ("~ 1 + A*b + a", ["A", "b", "A:b"]),
        ("`set size`:b + b * set size", ["set size", "b", "set size:b"]),
    ],
)
def test_formulas(formula, expected):
    assert [":".join(each) for each in terms(formula)] == expected


@given(st.integers(2, 12))
def test_every_two_levels_have_the_same_prior_on_their_difference(count):
    coded = Variable("x", [*map(str, range(count))]).coded(np.arange(count))
    np.testing.assert_allclose(np.linalg.norm(coded[:, None] - coded, axis=2), 1 - np.eye(count))
    np.testing.assert_allclose(coded.sum(0), 0, atol=1e-12)


class Biased:
    """Chooses option 0 with a fixed probability."""

    PARAMETERS = {"bias": relatum.Parameter(0, 1)}  # noqa: RUF012

    def predict(task, parameters, rng):
        return np.tile([parameters["bias"], 1 - parameters["bias"]], (task.n_trials, 1))


def biased_people():
    """The drug raises the bias from 0.3 to 0.7 in group b alone. Person 0 has no anxiety score."""
    table = pd.MultiIndex.from_product(
        [range(13), [1, 2], range(40)], names=["participant", "block", "n"]
    ).to_frame(index=False)
    table["group"] = np.where(table["participant"] % 2, "a", "b")
    table["drug"] = np.where(table["block"] == 1, "off", "on")
    is_raised = (table["group"] == "b") & (table["drug"] == "on")
    table["response"] = (np.random.default_rng(0).random(len(table)) > 0.3 + 0.4 * is_raised) * 1
    return table.assign(
        reward=1 - table["response"], anxiety=table["participant"].replace(0, np.nan), site="one"
    )


def test_an_interaction_in_a_predict_model_that_starts_afresh_at_each_level():
    data = relatum.read(biased_people(), reset="block", **DESIGN | {"between": ["group", "site"]})
    effects = {"Biased": {"bias": "group * drug + anxiety + site"}}
    found = relatum.compare(data, Biased, effects=effects, draws=256).effects.set_index("term")
    row = found.loc["group:drug"]
    assert (row["contrast"], row["n"]) == ("(b - a) × (on - off)", 12)
    assert 0 < row["difference_low"] < 0.4 < row["difference_high"]
    assert found.loc["site", "status"] == "constant"


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ({"delta": {"speed": "group"}}, "no free parameter `speed`"),
        ({"delta": {"rate": "age"}}, r"covariates: \[age\]"),
        ({"delta": {"rate": "group + (1 | participant)"}}, "is no formula"),
        ({"delta": {"rate": "__import__('os').getcwd()"}}, "is no formula"),
        ({"rlwm": {"rate": "group"}}, "is not among the `models`"),
        ({"Biased": {"bias": "drug"}}, "only where `reset` does"),
    ],
)
def test_effects_that_cannot_be_estimated_are_refused(effects, message):
    data = relatum.read(TRIALS.query("participant < 4"), **DESIGN)
    with pytest.raises(InputError, match=message):
        relatum.compare(data, ["delta", Biased], effects=effects)


def test_a_covariate_that_equals_a_factor_gets_no_effect_and_one_that_a_group_lacks_is_refused():
    some, effects = TRIALS.query("participant < 6"), {"delta": {"rate": "group + anxiety"}}
    some = some.assign(group=some["group"].map({"a": "0,5", "b": "1,5"}))
    data = relatum.read(some.assign(anxiety=some["participant"] % 2), **DESIGN)
    found = relatum.compare(data, "delta", effects=effects, draws=256).effects
    assert list(found["status"]) == ["confounded"] * 2
    assert found["estimate"].isna().all()
    data = relatum.read(
        some.assign(anxiety=some["anxiety"].where(some["group"] == "0,5")), **DESIGN
    )
    with pytest.raises(InputError, match="Nobody in a whole condition has a value of `anxiety`"):
        relatum.compare(data, "delta", effects=effects, draws=256)
