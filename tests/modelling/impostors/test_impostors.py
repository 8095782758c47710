"""Impostors match the people whom they pass for, and the verdict follows their winners."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from relatum.alignment.config import Design
from relatum.alignment.experiment.settings import Reported
from relatum.alignment.simulated_tables import of_design
from relatum.core.errors import InputError
from relatum.modelling.impostors import findings
from relatum.modelling.impostors.conditions import of_trials
from relatum.modelling.impostors.matching import impostors, tilted
from relatum.pipeline.datasets.published import PAPER_ACCURACY
from support import few_people

DESIGN = Design().resolved()
PEOPLE = pd.DataFrame({"condition": list(PAPER_ACCURACY)})
SIZES = pd.Series(222, index=list(PAPER_ACCURACY))


def papers(count, accuracy=PAPER_ACCURACY):
    return list(of_design(PEOPLE, Reported(DESIGN, 0, count, accuracy)))


def test_tilting_a_normal_shifts_it():
    x = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    np.testing.assert_allclose(
        np.diff(np.log(tilted(x[:, None] - 0.5))) / np.diff(x), 0.5, atol=0.01
    )


@pytest.mark.parametrize(
    ("name", "matched"), [("exemplar", True), ("memory", True), ("random", False)]
)
def test_a_rival_matches_the_papers_people_or_is_known_not_to(built_in, name, matched):
    conditions = papers(200)
    people = impostors(built_in(name), conditions, {}, 0)
    table = findings.accuracy_table({name: people}, conditions, SIZES)
    assert list(table["matched"]) == [matched] * 10
    assert ((table["accuracy"] - table["data_accuracy"]).abs().mean() < 0.025) == matched
    for person in people:
        assert (person.answers == sorted(person.answers)) == (person.truth.condition == "aligned")


@pytest.mark.parametrize("sd", [0.1, 0.25])
def test_impostors_differ_from_each_other_as_the_people_do(built_in, sd):
    condition = replace(papers(300)[0], accuracy=[0.6] * 5, mean_square=0.36 + sd**2)
    people = impostors(built_in("memory"), [condition], {}, 0)
    scores = [(each.right == each.choices).sum() / 30 for each in people]
    assert np.std(scores) == pytest.approx(sd, abs=0.04)


def test_a_rival_that_learns_from_its_own_choices_is_matched_on_those(own):
    """It repeats its last choice with the probability x, and is otherwise right."""
    last = "np.eye(6)[np.r_[0, task.choices[:-1]]]"
    model = own(f"parameters['x'] * {last} + (1 - parameters['x']) * np.eye(6)[task.feedback]")
    conditions = [replace(papers(60)[0], accuracy=[0.8] * 5)]
    people = impostors(model, conditions, {}, 0)
    assert np.mean([(it.right == it.choices).sum() / 30 for it in people]) == pytest.approx(
        0.8, abs=0.03
    )


def test_impostors_take_the_trials_and_accuracy_of_those_who_were_kept(analysed):
    """Selection sees only the trials that were answered."""
    trials = few_people(8).assign(rt=500)
    trials.loc[trials["trial"] % 7 == 0, ["response_x", "response_y"]] = np.nan
    data = analysed(trials, unanswered="wrong")
    kept = data["participants"][2:].assign(condition=lambda table: table["alignment"])
    for each in of_trials(kept, data.people, 0, None):
        own = set(kept.loc[kept["condition"] == each.name, "participant"])
        theirs = [it for it in data.people if it.participant in own]
        answered = [(it.items, [choice >= 0 for choice in it.choices]) for it in theirs]
        assert sorted((it.items, it.is_choice) for it in each.templates) == sorted(answered)
        assert all(500 in it.rt for it in each.templates)
        rows = trials[trials["participant"].isin(own) & (trials["block"] == 1)]
        rows = rows.dropna(subset="response_x")
        right = (rows["response_x"] == rows["target_x"]) & (rows["response_y"] == rows["target_y"])
        assert each.accuracy[0] == pytest.approx(right.mean())


def test_finished_fits_need_an_accuracy_for_each_block():
    with pytest.raises(
        InputError, match=r"`impostors.accuracy.aligned` needs a share for each of the 5"
    ):
        papers(2, {"aligned": [0.5]})


def judged(generator, aligned, misaligned, n=100, matched=True, other="classifier"):
    """In the data, the aligner wins 187 of 222 and 120 of 221, and the classifier the rest."""
    real = [("aligned", 222, 187), ("misaligned", 221, 120)]
    real = [
        ("aic", condition, model, size, wins if model == "aligner" else size - wins)
        for condition, size, wins in real
        for model in ("aligner", "classifier")
    ]
    won = [
        (generator, "aic", condition, "aligner" if i < share * n else other)
        for condition, share in (("aligned", aligned), ("misaligned", misaligned))
        for i in range(n)
    ]
    wins = findings.wins_table(
        pd.DataFrame(won, columns=["generator", *findings.KEYS]),
        pd.DataFrame(real, columns=[*findings.KEYS, "n", "wins"]).assign(n_undecided=0),
    )
    accuracy = PEOPLE.assign(
        generator=generator, n=n, matched=matched, block=1, accuracy=0, data_accuracy=0
    )
    verdicts = findings.verdict_table(findings.findings_table(wins, accuracy), accuracy, wins)
    short = {text: key for key, text in findings.OUTCOMES.items()}
    return [short.get(each, each) for each in verdicts["verdict"][1:]]


def test_the_verdicts_on_each_condition_and_on_their_difference():
    assert judged("memory", 0.85, 0.55) == ["too", "too", "too"]
    assert judged("memory", 0.85, 0.05) == ["too", "not", "too"]
    assert judged("memory", 0.6, 0.6) == ["less", "too", "not"]
    assert judged("memory", 0.75, 0.25, n=4) == ["too", "unclear", "unclear"]
    assert judged("memory", 0.1, 0.1, other=None) == ["undecided"] * 3
    assert judged("aligner", 0.85, 0.55) == []
    assert set(judged("memory", 0, 0, matched=False)) == {
        "no impostor is as accurate as the people"
    }
