"""What a schedule in the config comes to."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.adaptation.cell import Phase, Variation
from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.departures import departures, refuse_unless_allowed
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.stimuli.source import TEST, TRAIN
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.core.errors import InputError
from relatum.core.records import from_json, to_json
from relatum.pipeline.config import load_config


def cells(schedule, **settings):
    experiment = Experiment(schedule=schedule, **settings)
    assert from_json(Experiment, to_json(experiment)) == experiment  # as a job gets it
    found = list(ResolvedExperiment(experiment, 0).cells())
    assert all(from_json(type(cell), to_json(cell)) == cell for _, cell in found)
    return found


def seen(phase, use=TRAIN):
    """The rules of a second phase's pairs, read from the shapes' sizes."""
    ((_, cell),) = cells([0.5, phase])
    rows = stimulus_table(cell, [0])
    sizes = rows[(rows["phase"] == 1) & (rows["use"] == use)]["pair"]["size"]
    assert sizes.min() >= np.float32(11.2) and sizes.max() <= np.float32(67.2)
    return np.round(np.diff(sizes)[:, 0].astype(float) / 56, 5)


def test_a_grid_is_a_full_product_of_rules_and_settings():
    grid = {
        "alpha": [0.2, 0.4],
        "lambda": [0, 4],
        "optimiser": ["SGD", "adam"],
        "input_gain": "2e0",
    }
    schedule = ["alpha", {"rule": 0, "pairs": 7}, "-alpha"]
    found = cells(schedule, features=["size", "color"], grid=grid)
    assert len({cell for _, cell in found}) == len(found) == 16
    for labels, cell in found:
        alpha, training = labels["alpha"], cell.training
        assert cell.phases == (Phase(alpha, 160), Phase(0, 7), Phase(-alpha, 160))
        assert (training.ring_weight, training.input_gain) == (labels["lambda"], 2)
        assert training.optimiser == labels["optimiser"] in ("sgd", "adam")


@pytest.mark.parametrize(
    ("text", "rule"),
    [("-a", -0.4), ("0.5*a", 0.2), ("−2 × a", -0.8), ("a/4", 0.1), ("-a*1.5", -0.6), (".25a", 0.1)],
)
def test_a_multiple_of_a_swept_rule(text, rule):
    assert cells([text], grid={"a": [0.4]})[0][1].phases == (Phase(rule, 160),)


def test_a_ramp_runs_from_the_rule_before_and_is_tested_at_its_end():
    assert seen({"to": -0.5, "pairs": 4}).tolist() == [0.25, 0, -0.25, -0.5]
    assert seen({"from": 0, "to": 1, "pairs": 2}).tolist() == [0.5, 1]
    assert set(seen({"to": -0.5}, TEST)) == {-0.5}


def test_rules_take_turns_or_come_at_random():
    turns = {"interleave": [0.8, -0.2], "every": 2, "pairs": 5}
    assert seen(turns).tolist() == [0.8, 0.8, -0.2, -0.2, 0.8]
    assert set(seen(turns, TEST)) == {0.3}
    for shares in ([0.75], [3, 1]):
        mixed = {"mix": [0.8, -0.4], "shares": shares, "pairs": 4000}
        assert set(seen(mixed)) == {0.8, -0.4}
        assert (seen(mixed) == 0.8).mean() == pytest.approx(0.75, abs=0.025)  # 3.6 SE
        assert set(seen(mixed, TEST)) == {0.5}


def test_noise_is_in_training_alone():
    noisy, swapped = ({"rule": 0.3, "pairs": 4000, key: 0.1} for key in ("noise", "swap"))
    assert (seen(noisy).mean(), seen(noisy).std()) == pytest.approx((0.3, 0.1), abs=0.006)
    assert set(seen(swapped)) == {0.3, -0.3}
    assert (seen(swapped) < 0).mean() == pytest.approx(0.1, abs=0.017)
    assert set(seen(noisy, TEST)) == set(seen(swapped, TEST)) == {0.3}


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0, 2), st.sampled_from(["number", "color"]))
def test_any_pair_stays_in_range(start, end, noise, feature):
    phase = {"from": start, "to": end, "noise": noise, "pairs": 30}
    rows = stimulus_table(cells([phase], features=[feature])[0][1], [0])
    low, high = (1, 9) if feature == "number" else (0.15, 1)
    assert low - 1e-6 <= rows["values"].min() <= rows["values"].max() <= high + 1e-6
    assert np.diff(rows["values"])[:, 0] == pytest.approx(rows["step"], abs=1e-6)


def test_repeats_and_lengths_may_be_swept():
    entry = {"repeat": "times", "phases": [-0.5, {"rule": 0.5, "pairs": 3}], "pairs": "2*gap"}
    for labels, cell in cells([0.5, entry], grid={"times": [1, 3], "gap": [0, 4]}):
        cycle = (Phase(-0.5, 2 * labels["gap"]), Phase(0.5, 3))
        assert cell.phases == (Phase(0.5, 160), *cycle * int(labels["times"]))


def test_a_feature_or_a_rate_for_one_phase():
    ((_, cell),) = cells(
        [0.5, {"rule": 0.5, "feature": "color", "learning_rate": "2*learning_rate"}]
    )
    assert cell.phases[1].variation == Variation(feature="color", learning_rate=0.008)
    rows = stimulus_table(cell, [0])
    for phase, (moving, still) in enumerate([("size", "color"), ("color", "size")]):
        pairs = rows[rows["phase"] == phase]["pair"]
        assert np.diff(pairs[moving]).all() and not np.diff(pairs[still]).any()


def test_conditions_share_their_trunk_and_it_is_the_plain_experiment():
    conditions = {"abrupt": ["-late"], "fade": [{"to": "-late"}, "-late"]}
    found = cells([0.5], conditions=conditions, grid={"late": [0.2, 0.4]})
    assert [labels["condition"] for labels, _ in found] == ["abrupt", "fade"] * 2
    assert {cell.trunk() for _, cell in found} == {cells([0.5], keep_weights=True)[0][1]}
    assert len({str(cell.identity(0)) for _, cell in found}) == 1


@pytest.mark.parametrize(
    "name", ["momentum", "encoder", "condition", "level", "α", "p", "value", "from_rule"]
)
def test_a_rule_may_have_any_name_that_release_1_allowed(name):
    found = cells([name, f"-{name}"], grid={name: [0.2, "0.4"]})
    assert [cell for _, cell in found] == [
        it for _, it in cells(["a", "-a"], grid={"a": [0.2, 0.4]})
    ]


def test_a_sweep_of_batch_size_that_changes_the_updates_is_refused_until_allowed():
    def check(phase, **keys):
        experiment = Experiment(schedule=[phase], grid={"batch_size": [2, 8]}, **keys)
        found = list(departures(ResolvedExperiment(experiment, 0), None))
        refuse_unless_allowed(found, experiment)
        return len(found)

    with pytest.raises(InputError, match=r"1,600 at 2 to 400 at 8.*`allow: \[unequal_updates\]`"):
        check(0.5)
    assert check(0.5, allow="unequal_updates") == 1
    assert check({"rule": 0.5, "pairs": "80*batch_size"}) == 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"schedule": ["3*a"], "grid": {"a": [0.5]}}, "grid.a has 0.5, which makes 3\\*a 1.5"),
        ({"schedule": ["a+1"], "grid": {"a": [0.5]}}, "neither a number, nor a grid name"),
        ({"schedule": ["a/0"], "grid": {"a": [0.5]}}, "neither a number"),
        ({"schedule": ["0,5"]}, "neither a number"),
        ({"schedule": [{"to": 0.5}]}, "first phase needs `from`"),
        ({"schedule": [{"rule": 0.5, "to": 0.1}]}, "not rule and to"),
        ({"schedule": [{"pairs": 5}]}, "needs one of"),
        ({"schedule": [{"rule": 0.5, "every": 2}]}, "`every` needs `interleave`"),
        ({"schedule": [{"mix": [0.5, 0.1], "shares": [1.5]}]}, "must leave a share"),
        ({"schedule": [{"rule": 0.5, "swap": 10}]}, "`swap` must be a number from 0 to 1, not 10"),
        ({"schedule": [{"rule": 0.5, "pairs": "k/3"}], "grid": {"k": [4]}}, "whole number"),
        ({"schedule": [{"rule": 0.5, "pairs": "gap"}]}, "names `gap`"),
        ({"schedule": [{"repeat": 600, "phases": [0.5, -0.5]}]}, "may have 1,000 phases"),
        ({"schedule": [{"rule": 0.5, "feature": "shape"}]}, "and not shape"),
        ({"schedule": [0.5], "grid": {"optimiser": ["sgd", "SGD"]}}, "lists sgd twice"),
        ({"schedule": [0.5], "grid": {"optimiser": ["rmsprop"]}}, "grid.optimiser has rmsprop"),
        ({"schedule": ["p"], "grid": {"p": 1}, "conditions": {"a": [0]}}, "`p` cannot name"),
        ({"schedule": ["value"], "grid": {"value": 1}, "keep_weights": True}, "cannot name"),
        ({"schedule": [0.5], "momentum": 0.5}, "does nothing without"),
        (
            {"schedule": [0.5], "encoder": "vit"},
            "names the encoder vit; there is cnn, mlp, resnet18",
        ),
        (
            {"schedule": [0.5], "grid": {"encoder": ["mlp"]}, "threshold_over": "encoder"},
            "no number",
        ),
        ({"schedule": [0.5], "optimizer": "adam"}, "Did you mean `optimiser`"),
        ({"schedule": [{"rule": 0.5, "nois": 1}]}, "Did you mean `noise`"),
        ({"schedule": [0.5], "shard_size": 5}, "It belongs under `adaptation`.$"),
        ({"schedule": [0.5], "model": "x"}, "no such key here.$"),
        ({"schedule": [0.5], "evaluation": 3}, "no such key here.$"),
    ],
)
def test_the_message_names_the_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        load_config({"adaptation": {"experiments": {"mine": settings}}})
