"""Tasks other than the paper's."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysed import true_counts
from programs.cohort import OPTIONS
from relatum.core.errors import InputError


def chance(found):
    return found["scores"]["chance_accuracy"].mean()


def test_options_with_no_position_have_no_distance(analysed, plain):
    numbered = plain.replace(dict(zip(OPTIONS, range(4), strict=True)))
    for table in (plain, numbered, plain.assign(response=plain["response"].str.upper())):
        found = analysed(table)
        assert found.counts() == true_counts()
        assert list(found["anova"]["measure"]) == ["accuracy", "rt"]
        assert np.array_equal(found.people[0].options, np.eye(4))
    assert "distance_error" in analysed(numbered, columns={"target_x": "target"})["scores"]


def test_a_lure_is_asked_about_and_lowers_chance(following_advice, plain):
    wrong = plain["response"].notna() & (plain["response"] != plain["target"])
    found = following_advice(
        plain.assign(response=plain["response"].mask(wrong, "nest")), "'nest' is none of"
    )
    assert found.counts() == true_counts()
    assert chance(found) == pytest.approx(1 / 5)
    assert {person.task.n_options for person in found.people} == {5}


def test_a_lure_among_places_counts_in_the_distance_by_chance(analysed):
    table = pd.DataFrame(
        {"item": [1, 2], "target_x": [0, 2], "target_y": 0, "response_x": 1, "response_y": 0}
    )
    found = analysed(table.assign(participant="a"), options=[[0, 0], [1, 0], [2, 0]])
    assert found["scores"].loc[0, ["distance_error", "chance_distance_error"]].tolist() == [
        0.5,
        0.5,
    ]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("form", [json.dumps, repr, "|".join, "columns"])
def test_shuffled_buttons(analysed, plain, form, first):
    rng = np.random.default_rng(0)
    orders = [rng.permutation(OPTIONS).tolist() for _ in plain.index]
    pressed = [
        None if pd.isna(it) else order.index(it) + first
        for it, order in zip(plain["response"], orders, strict=True)
    ]
    shown = pd.DataFrame(orders if form == "columns" else list(map(form, orders))).add_prefix("b")
    export = plain.assign(response=pressed).join(shown)
    assert analysed(export, columns={"buttons": list(shown)}).counts() == true_counts()


def test_shuffled_buttons_that_are_numbers_are_asked_about(following_advice, plain):
    numbered = plain.dropna().replace(dict(zip(OPTIONS, range(4), strict=True)))
    orders = [np.roll(range(4), turn).tolist() for turn in numbered["trial"]]
    pressed = [order.index(it) for it, order in zip(numbered["response"], orders, strict=True)]
    found = following_advice(
        numbered.assign(response=pressed, order=orders),
        "may be the option",
        columns={"buttons": "order"},
    )
    assert found["scores"]["n_correct"].tolist() == [row[3] for row in true_counts()]


def test_responses_from_0_and_targets_from_1_are_asked_about(following_advice, plain):
    export = plain.assign(
        target=plain["target"].map(OPTIONS.index) + 1,
        response=plain["response"].map(OPTIONS.index, "ignore"),
    )
    assert following_advice(export, "number of a button", 2).counts() == true_counts()


def test_a_trial_with_fewer_buttons_has_their_chance(analysed, plain):
    table = plain.dropna()
    foils = table["response"].where(
        table["response"] != table["target"],
        table["target"].map(dict(zip(OPTIONS, np.roll(OPTIONS, 1), strict=True))),
    )
    found = analysed(
        table.assign(foil=foils), columns={"buttons": ["target", "foil"], "target": "target"}
    )
    assert chance(found) == 0.5
    flat = np.full((len(found.people[0].items), 4), 0.25)
    assert set(found.people[0].among_offered(flat).ravel()) == {0, 0.5}


@pytest.mark.parametrize("click", ["first", "last"])
def test_a_list_of_clicks(analysed, plain, click):
    def clicks(chosen, other):
        return "[]" if pd.isna(chosen) else repr([chosen, other][:: 1 if click == "first" else -1])

    export = plain.assign(
        response=[clicks(it, "barn") for it in plain["response"]],
        rt=[clicks(it, 1) for it in plain["rt"]],
    )
    pd.testing.assert_frame_equal(
        analysed(export, click=click)["scores"], analysed(plain)["scores"]
    )


def test_withholding_a_response_may_be_right(analysed):
    table = pd.DataFrame(
        {
            "item": list("abab") * 5,
            "target": ["space", "None"] * 10,
            "response": ["space", None, None, "space"] + ["space", None] * 8,
        }
    )
    assert analysed(table.assign(participant="p", trial=range(20))).counts() == [["p", 1, 20, 18]]


def test_an_item_of_several_columns_or_of_html(analysed, plain):
    parts = plain.assign(
        shape=plain["item"].str[0] > "n",
        colour=plain["item"].str[1].isin(["o"]),
        rest=plain["item"].str[-1],
    )
    styled = plain.assign(item='<p style="color:' + plain["item"] + '">\n X</p>')
    expected = [person.items for person in analysed(plain).people]
    for found in (analysed(parts, columns={"item": ["shape", "colour", "rest"]}), analysed(styled)):
        assert [person.items for person in found.people] == expected


def test_blocks_by_size_and_by_name(analysed, plain):
    assert analysed(plain.drop(columns="block"), block_size=8).counts() == true_counts()
    named = plain.assign(block=plain["block"].map({1: "start", 2: "middle", 3: "end"}))
    for table in (
        named,
        named.assign(trial=(named["trial"] - 1) % 8),
        named.sample(frac=1, random_state=0),
    ):
        found = analysed(table)
        assert found.counts() == true_counts()
        assert found["block_means"]["block_name"][:3].tolist() == ["start", "middle", "end"]
        assert found.about.blocks_in_order


def test_named_blocks_in_each_persons_own_order(analysed, plain):
    names = np.array(["red", "green", "blue"])
    block = names[(plain["block"] + plain.index // 24) % 3]
    found = analysed(plain.assign(block=block, trial=(plain["trial"] - 1) % 8))
    assert found["trials"]["block_name"].tolist() == block.tolist()
    assert found["trials"]["item"].tolist() == plain["item"].tolist()
    assert not found.about.blocks_in_order


@pytest.mark.parametrize(
    "name", ["condition", "model", "Mean", "age", "kind", "rt", "a: b", "feedback"]
)
def test_any_name_may_be_a_factors(analysed, plain, name):
    export = plain.drop(columns=["age", "rt"]).rename(columns={"group": name})
    found = analysed(export, between=[name])["anova"]
    shares = (plain["target"] == plain["response"]).groupby(plain["participant"]).mean()
    assert found["F"][0] == pytest.approx(stats.f_oneway(shares[::2], shares[1::2]).statistic)
    assert found["effect"][0].casefold() == name.casefold().replace(":", "")


@pytest.fixture
def reversal(plain):
    turned = dict(zip(OPTIONS, OPTIONS[::-1], strict=True))
    last = plain["block"] == 3
    return plain.assign(
        **{it: plain[it].mask(last, plain[it].map(turned)) for it in ("target", "response")}
    )


def test_a_reversal_is_scored_and_learnt_by_trial(analysed, reversal):
    found = analysed(reversal)
    assert found.counts() == true_counts()
    assert "as in a reversal" in found.said
    shown = [OPTIONS[option] for option in found.people[0].task.feedback]
    assert shown == reversal["target"][:24].tolist()


@pytest.mark.parametrize("form", ["options", "yes", "true"])
def test_feedback_may_be_absent_or_false(analysed, plain, form):
    given = plain["block"] < 3
    column = {
        "options": plain["target"].where(given).mask(plain["trial"] == 1, "barn"),
        "yes": np.where(given, "Yes", "no"),
        "true": given,
    }[form]
    found = analysed(plain.assign(told=column), columns={"feedback": "told"})
    assert found.counts() == true_counts()
    for person in found.people:
        expected = np.r_[person.right[:16], [-1] * 8]
        expected[0] = 0 if form == "options" else expected[0]
        assert person.task.feedback.tolist() == expected.tolist()


def test_times_rename_nobody_and_must_be_numbers(analysed, plain):
    timed, untimed = analysed(plain).people, analysed(plain.drop(columns="rt")).people
    assert timed != untimed
    assert [each.in_view([]) for each in timed] == [each.in_view([]) for each in untimed]
    with pytest.raises(InputError, match=r"(?s)'fast' is not a number.*rt: null"):
        analysed(plain.assign(rt="fast"))


def test_options_that_look_missing(analysed, plain):
    assert analysed(plain.replace({"cave": "None"})).counts() == true_counts()
    table = plain.replace({"cave": "na"})
    with pytest.raises(InputError, match=r"have no right answer|have no response"):
        analysed(table)
    assert analysed(table, options=["na", "barn", "pond", "tree"]).counts() == true_counts()


def test_numbered_names_of_blocks_that_a_spreadsheet_sorted(analysed, plain):
    table = plain.assign(
        block=plain["block"].map({1: "b2", 2: "b9", 3: "b10"}), trial=plain.index % 8
    )
    found = analysed(table.sort_values(["participant", "block", "trial"]))
    assert found["trials"]["item"].tolist() == plain["item"].tolist()


def test_a_within_factor_may_have_the_name_of_a_personal_column(analysed, plain):
    found = analysed(plain.assign(gender=plain["item"] < "g"), within=["gender"])
    assert found["anova"]["effect"].tolist() == ["gender"] * 2


def test_generalisation_trials_that_count_from_1_again_come_last(following_advice, plain):
    tests = plain[plain["trial"] < 3].assign(kind="generalise", block=None, item="new")
    found = following_advice(pd.concat([tests, plain]), "how many options")
    assert found["trials"]["kind"][:26].tolist() == ["choice"] * 24 + ["generalise"] * 2
