"""The order task's lists, its networks, and how answers become pathways and thresholds."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from relatum.adaptation.analysis.pathways import BOTH
from relatum.adaptation.cell import Cell, Phase
from relatum.adaptation.dataset import Classing, Design, OrderPower
from relatum.adaptation.design.trial_lists import COUNTERBALANCED, trial_list
from relatum.adaptation.encoders.network import initial_weights
from relatum.adaptation.people import trials as tables
from relatum.adaptation.people.classes import by_own_signs, class_table, phase_ends
from relatum.adaptation.people.comparison import compare
from relatum.adaptation.people.display import pathway_tables
from relatum.adaptation.people.learner import TRIAL, Learner, Run, take
from relatum.adaptation.people.power import power_tables
from relatum.adaptation.people.settings import Lists, Planning
from relatum.adaptation.stimuli.pairs import RANGES
from relatum.adaptation.stimuli.source import TRAIN
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.schedule import Trainer
from relatum.core.errors import InputError
from relatum.core.seeds import stream
from relatum.pipeline.config import load_config

COMPILED = Learner(0, "compiled", "cpu")
BRIEF = Design(pairs=2, blocks=2, choices=6).resolved()


def classes_of(trials):
    return class_table(phase_ends(trials, Classing()), trials)


def scripted(count, is_relational, design=BRIEF, lapse=0, guessers=0):
    """People who are right on every order choice, and take the pathway that their row gives."""
    trials, runs, rng = tables.simulated_lists(Lists(design, 0, count)), {}, stream(0, "test")
    for who, own in trials.groupby("participant"):
        first = own.iloc[0]
        turn = np.where((own["phase"] == 2) & (first["group"] == "reversal"), -1, 1)
        z = rng.choice([-1, 1]) * (1 if is_relational(first, rng) else turn)  # of a larger size
        step = np.sign(own["size_2"] - own["size_1"]).fillna(0)
        theta = z * turn * step.iloc[0]
        answers = (
            own["question"]
            .map({"watch": 0, "order": 1, "which": 2, "trend": 3})
            .to_numpy()
            .choose([0, z * step * theta, z * step, theta])
        )
        runs[who] = Run(answers.astype(int).tolist(), [], [])
    guesses = np.hstack([tables.draw_guesses(design.trials, lapse, guessers, rng) for _ in runs])
    return tables.answered(trials, runs, guesses).astype({"alpha": float})


def below(threshold):
    return lambda row, rng: rng.logistic(threshold, 0.05) > float(row["alpha"])


@given(st.sampled_from(list(RANGES)), st.sampled_from([0.125, 0.5, 1]), st.integers(0, 500))
def test_a_list_follows_its_rule(feature, alpha, number):
    design = Design(alpha=alpha, feature=feature, pairs=8, blocks=2, one_control_in=2).resolved()
    rows = pd.DataFrame(trial_list(design, 0, number)).assign(participant="p")
    assert len(rows) == design.trials
    assert tables.feature_of(rows) == feature
    rule = alpha * np.ptp(RANGES[feature]) * rows["direction"].map({"up": 1, "down": -1})
    rule *= np.where((rows["phase"] == 2) & (rows["group"] == "reversal"), -1, 1)
    rule *= np.where(rows["target_x"] == "reversed", -1, 1)
    step, is_pair = rows[f"{feature}_2"] - rows[f"{feature}_1"], rows["kind"] != "generalise"
    np.testing.assert_allclose(step[is_pair], rule[is_pair], atol=0.011)
    asked = rows["target_x"].where(rows["question"] == "order")
    assert (pd.crosstab(rows["block"], asked) == 3).all(axis=None)
    tables.check(rows.astype({"alpha": float}).assign(response_x=asked))


def test_120_people_balance_every_two_factors_at_each_alpha():
    people = pd.DataFrame(map(Design().resolved().conditions, range(120)))
    assert (pd.crosstab(people["alpha"], people["group"]) == [6, 24]).all(axis=None)
    for _, own in people.groupby(["alpha", "group"]):
        assert all((own[it].value_counts() == len(own) / 2).all() for it in COUNTERBALANCED)
    for _, own in people.query("group == 'reversal'").groupby("alpha"):
        for first, second in combinations(COUNTERBALANCED, 2):
            assert (pd.crosstab(own[first], own[second]) == 6).all(axis=None)


def test_a_network_on_a_list_learns_as_in_an_experiment():
    cell = Cell(0, "size", (Phase(0.5, 6), Phase(-0.5, 6)), test_pairs=2)
    apparatus, stimuli = Apparatus(cell), stimulus_table(cell, [0])
    engine = apparatus.start([0], [initial_weights(stream(0, "order", "someone"))])
    trainer = Trainer(apparatus, engine, [0], stimuli)
    ends = [end for phase in (0, 1) for end in trainer.run(phase)]
    own = stimuli[(stimuli["use"] == TRAIN) | (stimuli["use"] == 2)]
    trials = np.zeros(len(own), TRIAL)
    trials["phase"], trials["pair"] = own["phase"] + 1, own["pair"]
    trials["question"] = np.where(own["use"] == TRAIN, "watch", "order")
    run = take(trials, COMPILED, "someone")
    assert run.theta == [each.theta for each in ends]
    assert run.delta_z == pytest.approx([each.delta_z for each in ends])


def test_the_probes_give_networks_the_class_of_their_signs():
    design = Design(alpha=[0.2, 0.8], pairs=60, blocks=2, one_control_in=None).resolved()
    trials = tables.simulated_lists(Lists(design, 0, 8))
    runs = {who: take(own, COMPILED, who) for who, own in tables.as_lists(trials).items()}
    classes = classes_of(tables.answered(trials, runs))
    assert set(classes["pathway"]) >= set(BOTH)
    assert list(classes["by_signs"]) == list(by_own_signs(classes, tables.own_signs(runs)))


def test_each_pathway_is_told_under_every_counterbalancing():
    for name in BOTH:
        classes = classes_of(scripted(80, lambda *_, name=name: name == "relational"))
        assert len(classes.groupby(list(COUNTERBALANCED))) == 16
        expected = classes["group"].map({"reversal": name, "control": "no_reversal"})
        assert list(classes["pathway"]) == list(expected)


def test_guessers_have_signs_but_seldom_count():
    design = replace(BRIEF, one_control_in=None)
    classes = classes_of(scripted(200, below(2), design, guessers=1))
    assert classes["by_signs"].isin(BOTH).mean() == pytest.approx(0.5, abs=0.11)  # 3 SE
    assert not classes["learnt"].any()  # the chance of each is 1 in 10,000


def test_lapses_leave_people_out_at_the_binomial_rate_and_misclass_none():
    classes = classes_of(scripted(200, below(2), replace(BRIEF, one_control_in=None), lapse=0.2))
    passing = stats.binom.cdf(3, 12, 0.1) ** 2 * stats.binom.cdf(1, 5, 0.1) ** 4
    assert (classes["pathway"] == "relational").mean() == pytest.approx(passing, abs=0.1)  # 3 SE
    assert "representational" not in set(classes["pathway"])


def test_someone_who_left_has_no_pathway():
    trials = scripted(3, below(2))
    left = trials["participant"].map({"simulated00001": 5, "simulated00002": BRIEF.trials - 4})
    assert list(classes_of(trials[~(trials["trial"] > left)])["pathway"]) == [
        *("not_learnt", "not_learnt", "relational")
    ]


def test_thresholds_that_differ_are_told_apart():
    people, networks = scripted(120, below(0.55)), scripted(120, below(0.3))
    found = compare({"people": people, "networks": networks}, Classing())
    (difference,) = found["threshold_differences"].itertuples()
    assert difference.ci_low < 0.25 < difference.ci_high
    assert difference.p < 0.001
    assert found["thresholds"]["ml_n"].item() == 96
    assert found["pathway_differences"].set_index("alpha")["p_adjusted"][0.5] < 0.01
    assert list(found["controls"]["fraction_false"]) == [0, 0]
    shown = {it.source: it.shown for it in pathway_tables(found.__getitem__, "people")}
    assert list(shown["threshold_differences.csv"]) == ["Difference [95% CI]", "χ²(1)", "p"]


def test_a_wording_that_decides_the_pathway_is_found():
    people = scripted(40, lambda row, _: row["wording"] == "more")
    found = compare({"people": people, "networks": people}, Classing())["counterbalancing"]
    assert list(found["factor"][found["p_adjusted"] < 0.05]) == ["wording"]


def test_power_follows_the_number_of_people_who_count():
    def power(counted):
        clean = ["relational"] * 4 + ["representational"] * 4
        pool = pd.DataFrame({"alpha": np.repeat(BRIEF.alpha, 2), "clean": clean})
        pool["pathway"] = pool["clean"].where(np.resize(counted, 8), "not_learnt")
        keys = OrderPower(threshold=0.35, slope=15, sample_sizes=[400], replicates=12, networks=2)
        return power_tables(pool, Planning(Lists(BRIEF, 0, 8), keys, Classing(), 0.8))

    everyone, half = power([True]), power([True, False])
    # The width of a midpoint's interval, from the logistic curve's Fisher information.
    x = np.array(BRIEF.alpha) - 0.35
    weights, design = 80 * stats.logistic.pdf(15 * x), np.c_[np.ones(4), x]
    expected = 1.96 * np.sqrt(np.linalg.inv(design.T * weights @ design)[0, 0]) / 15
    widths = [each["precision"]["half_width"].item() for each in (everyone, half)]
    assert widths == pytest.approx([expected, expected * np.sqrt(2)], rel=0.3)
    assert widths[0] < widths[1]
    assert everyone["power"]["power"].min() > 0.8


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"design": {"pairs": 100}}, "cannot be shared among 8"),
        ({"design": {"probes": 4}}, "must be odd"),
        ({"design": {"feature": "number", "alpha": [0.2, 0.25]}}, "a step of its own"),
        ({"design": {"alpha": 0.5}, "extras": ["power"]}, "two or more values"),
        ({"models": ["memory"]}, "remove models"),
        ({"simulate": {"participants": 4, "models": ["memory"]}}, "remove simulate.models"),
        ({"simulate": {"participants": 4000}}, "there may be 3,058"),
        ({"between": ["anxiety"]}, "no factor anxiety"),
        ({"collect": {"participants": 4}}, "give one source"),
    ],
)
def test_refused_configs(keys, message):
    dataset = {"simulate": {"participants": 4}} | keys
    with pytest.raises(InputError, match=message):
        load_config({"adaptation": {"datasets": {"people": dataset}}})


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("size_1", 500, "`size_1` must be from 11.2 to 67.2"),
        ("arrangement", 112345678, "each digit"),
        ("response_x", "top", "`response` must be"),
        ("phase", 2, "1, and then 2"),
        ("color_2", 0.151, "differ in size, color"),
        ("question", "order", "must begin with pairs"),
        ("alpha", 0.9, "the same on all"),
    ],
)
def test_refused_tables(column, value, message):
    trials = scripted(2, below(2))
    trials.loc[0, column] = value
    with pytest.raises(InputError, match=message):
        tables.check(trials)
