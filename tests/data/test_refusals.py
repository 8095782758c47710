"""What would give a wrong number is refused, and the line in the refusal gives the right one."""

import numpy as np
import pandas as pd
import pytest

from analysed import true_counts
from relatum.core.errors import InputError


def right(table):
    return table["target"] == table["response"]


def refusal(analysed, *given, **config):
    with pytest.raises(InputError) as refused:
        analysed(*given, **config)
    return str(refused.value)


@pytest.mark.parametrize("header", ["correct", "key_resp.corr", "Probe.ACC", "typed_acc"])
def test_the_files_own_score_shows_a_wrong_column(analysed, following_advice, plain, header):
    scored = plain.assign(**{header: right(plain) * 1}, other=plain["target"][::-1].to_numpy())
    assert "agrees with the file's own" in analysed(scored).said
    found = following_advice(scored, f"{header} disagrees", columns={"response": "other"})
    assert found.counts() == true_counts()


def test_one_stray_score_is_no_reason_to_stop(analysed, plain):
    for strays, config in ((1, {}), (9, {"columns": {"correct": None}})):
        scored = plain.assign(correct=right(plain) ^ (plain.index < strays))
        assert analysed(scored, **config).counts() == true_counts()
    assert "disagrees with our scoring on 9" in refusal(analysed, scored)


@pytest.mark.parametrize("absent", [["response"], ["response", "target", "item"]])
def test_scores_alone_give_accuracy(analysed, plain, absent):
    words = np.where(right(plain), "Correct", "incorrect")
    table = plain.assign(ok=pd.Series(words).mask(plain["response"].isna())).drop(columns=absent)
    found = analysed(table, columns={"correct": "ok"})
    assert found.counts() == true_counts()
    assert found["anova"]["F"].tolist() == pytest.approx(analysed(plain)["anova"]["F"].tolist())
    unknown = table.fillna({"ok": "99"})
    assert "'99' is neither right" in refusal(analysed, unknown, columns={"correct": "ok"})


def test_typed_answers_that_are_no_option_are_wrong(following_advice, plain):
    slips = "zq" + plain.index.astype(str)
    typed = plain["response"].str.upper().where(right(plain) | plain["response"].isna(), slips)
    found = following_advice(plain.assign(response=typed), "none of the targets")
    assert found.counts() == true_counts()
    assert found["trials"]["typed"].dropna().tolist() == typed.dropna().tolist()
    assert "chance" not in found.said


PRACTICE = {
    "a value": ({"phase": "Practice"}, {"phase": "main"}),
    "a flag": ({"is_practice": True}, {"is_practice": False}),
    "a loop": ({"prac_loop.thisN": 0}, {}),
    "a block": ({"block": "Übung"}, {}),
}


@pytest.mark.parametrize("mark", PRACTICE)
def test_practice_is_asked_about(analysed, following_advice, plain, mark):
    opening = plain[plain["trial"] < 3].assign(**PRACTICE[mark][0], rt=plain["rt"] + 1)
    table = pd.concat([opening, plain.assign(**PRACTICE[mark][1])]).drop(columns="trial")
    assert following_advice(table, "20 trials look like practice").counts() == true_counts()
    assert len(analysed(table, confirmed="practice")["trials"]) == len(table)


@pytest.mark.parametrize("rows", ["participant == 'p04'", "block == 2", "item == 'owl'"])
def test_times_in_seconds_and_milliseconds(following_advice, plain, rows):
    mixed = plain.assign(rt=plain["rt"].mask(plain.eval(rows), plain["rt"] / 1000))
    found = following_advice(mixed, "mix seconds and milliseconds")
    assert found["trials"]["rt"].dropna().tolist() == plain["rt"].dropna().tolist()


def test_a_few_very_fast_or_slow_times_are_no_other_unit(analysed, plain):
    for times in (plain["rt"].mask(plain.index % 30 == 0, 3), plain["rt"] / 1000):
        assert len(analysed(plain.assign(rt=times.mask(plain.index == 5, 900)))["trials"]) == 240


def test_answers_in_another_column_are_not_taken_for_misses(following_advice, plain):
    late = (plain["participant"] < "p03") & (plain["block"] == 3)
    moved = {"response": plain["response"].mask(late), "kb2.keys": plain["response"].where(late)}
    assert following_advice(plain.assign(**moved), "answer in kb2.keys").counts() == true_counts()


def test_trials_that_everyone_only_watched_are_not_wrong_answers(analysed, plain):
    watched = plain.assign(response=plain["response"].mask(plain["trial"] == 1))
    assert "If people only watched, map `kind`" in refusal(analysed, watched)


def test_a_value_that_keep_does_not_list_loses_nobody(analysed, plain):
    task = np.where(plain["participant"] == "p02", "learn", "learning")
    table = pd.concat([plain.assign(task=task), plain[::24].assign(task="check", trial=0)])
    assert "leaves no trial of p02" in refusal(analysed, table, keep={"task": "learning"})


REWARDS = {
    "the verdict": lambda won, _: won,
    "uncertain": lambda won, luck: (won ^ (luck < 0.2)) * 1,
    "points": lambda won, _: np.where(won, 10, -10),
}


@pytest.mark.parametrize("options", [{}, {"barn": 0, "cave": 0, "pond": 1, "tree": 1}])
@pytest.mark.parametrize("form", REWARDS)
def test_a_reward_is_not_taken_for_feedback(analysed, plain, form, options):
    table = plain.replace(options)
    table["told"] = REWARDS[form](right(table), np.random.default_rng(0).random(len(table)))
    assert "seems to be a reward" in refusal(analysed, table, columns={"feedback": "told"})


def test_answers_that_are_coded_the_other_way_round(analysed, plain):
    two = plain.replace({"barn": "f", "cave": "f", "pond": "j", "tree": "j"})
    swapped = two.assign(response=two["response"].map({"f": "j", "j": "f"}))
    assert "where chance is 50.0%. Check that" in refusal(analysed, swapped)
    assert "every answer is right" in refusal(
        analysed, plain, columns={"response": "target", "target": "target"}
    )


def test_missing_times_are_asked_about(following_advice, plain):
    found = following_advice(plain.assign(rt=plain["rt"][::2]), "correct answers have no time")
    assert found.counts() == true_counts()


def test_advice_proposes_no_column_for_the_sound_of_its_name(analysed, plain):
    assert "response: NEEDED" in refusal(analysed, plain.drop(columns="response"))
    assert "target: corrAns" in refusal(analysed, plain.rename(columns={"target": "corrAns"}))
    assert "{response: response}" in refusal(analysed, plain, columns={"response": "respnse"})


def test_a_score_is_no_factor(analysed, plain):
    scored = plain.assign(ospan=plain["age"] + 0.5)
    assert "covariates: [ospan]" in refusal(analysed, scored, within=["block", "ospan"])
    assert "a score and no factor" in refusal(analysed, scored, between=["ospan"])


@pytest.mark.parametrize(
    ("column", "config"),
    [
        ({"age": "zq twenty"}, {}),
        ({"gender": ["zq1", "zq2"] * 120}, {}),
        ({"born": "zq 1900"}, {"keep": {"born": "1901"}}),
    ],
)
def test_no_personal_value_is_in_a_refusal(analysed, plain, column, config):
    assert "zq" not in refusal(analysed, plain.assign(**column), **config).split(".csv")[-1]
