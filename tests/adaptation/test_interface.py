"""The user's encoder, through what a notebook calls."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from own import FIXED_ENCODER
from relatum.adaptation.interface import load_network
from relatum.adaptation.training.records import SHARD, TrainedShard
from relatum.core.errors import InputError
from relatum.pipeline.run import Run
from support import TINY_EXPERIMENT

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
NOISY = """
import random, numpy, torch
from torch import nn
def build(width=3):
    first = nn.LazyLinear(width)
    last = nn.Linear(width, 1)
    last.weight.data *= random.random() + numpy.random.rand()
    front = nn.AvgPool2d(56), nn.Flatten()
    return nn.Sequential(*front, first, nn.BatchNorm1d(width), nn.Dropout(0.2), last)
"""


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config(source=None, own=None, device="cpu", **settings):
    study = {"experiments": {"a": TINY_EXPERIMENT | settings}, "device": device}
    if source:
        Path("mine.py").write_text(source)
        study["custom_encoders"] = {"mine": {"file": "mine.py"} | (own or {})}
        study["experiments"]["a"]["encoder"] = "mine"
    return {"seed": 2, "adaptation": study, "alignment": {"not read": 1}}


def same(first, second):
    return all(np.array_equal(value, second[name]) for name, value in first.items())


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_her_encoder_is_seeded_and_measuring_does_not_disturb_it(device):
    mine = config(NOISY, {"options": {"width": 5}}, device, optimiser="adam")
    before = (random.getstate(), torch.get_rng_state())
    whole = load_network(mine, "a", alpha=0.8)
    assert before[0] == random.getstate() and before[1].equal(torch.get_rng_state())
    random.seed(1), np.random.seed(1), torch.manual_seed(1)
    parts = load_network(mine, "a", phase=0, alpha=0.8)
    assert len(parts.train(course=True)) == 6
    assert same(whole.weights(), parts.weights())
    assert whole.weights()["2.weight"].shape == (5, 48)
    assert load_network(mine, "a", network=1, alpha=0.8).theta != whole.theta


def test_carrying_on_with_the_same_phase_is_the_run_itself():
    whole, half = (load_network(config(), "a", phase=phase, alpha=0.2) for phase in (2, 1))
    assert half.phase == 1 and half.theta != whole.theta
    assert half.train(["-alpha"])["theta"].tolist() == [whole.theta]
    more = half.train([{"to": 0.9, "pairs": 6}, {"rule": 0.5, "feature": "color"}])
    assert more[["phase", "rule", "pairs_seen"]].to_numpy().tolist() == [[3, 0.9, 14], [4, 0.5, 18]]
    assert len(half.history) == 4


@pytest.mark.parametrize(
    ("source", "own", "settings", "layer"),
    [
        (None, None, {"input_gain": 2}, "conv3"),
        (None, None, {"encoder": "mlp", "input_gain": 2}, "relu2"),
        (FIXED_ENCODER, {"frozen": True}, {"input_gain": 2}, "frozen.2"),
    ],
    ids=["cnn", "mlp", "frozen"],
)
def test_activations_give_the_z_that_training_used(source, own, settings, layer):
    net = load_network(config(source, own, **settings), "a", alpha=0.8)
    pairs = net.pairs(-0.8, 4)
    left, right = (net.activations(pairs[:, side]) for side in range(2))
    assert len(left[layer]) == 4 and list(net.activations(pairs[0], layer)) == [layer]
    source, rng = net._loaded.source, np.random.default_rng(0)
    rows = source.draw("size", -0.8, 2, 1, rng)
    (expected,) = net._engine.delta_z(net._engine.prepare([source.images("size", rows)]))
    z = net.activations(source.images("size", rows).channels().reshape(4, 3, 224, 224))["z"]
    assert z[1::2] - z[::2] == pytest.approx(expected, abs=1e-6)
    assert (left["z"] != right["z"]).all()


def test_a_frozen_encoder_is_the_same_for_every_network_and_stays_so():
    mine = config(FIXED_ENCODER, {"frozen": True})
    nets = [load_network(mine, "a", network=n, phase=n, alpha=0.8) for n in (0, 2)]
    first, second = (net.activations(nets[0].pairs(0.5, 1)[0]) for net in nets)
    assert np.array_equal(first["frozen"], second["frozen"])
    assert set(nets[1].weights()) == {"readout.weight", "readout.bias", "theta"}


@pytest.mark.parametrize(
    ("source", "own", "cause"),
    [
        ("x = 1", {}, "must define `build\\(\\)`"),
        ("def build():\n    return 3", {}, "gave a int from `build`"),
        ("import absent_package", {}, "at line 1: ModuleNotFoundError"),
        (FIXED_ENCODER, {}, "gave \\(8, 6\\) for 8 images|gave \\(4, 6\\) for 4 images"),
        (FIXED_ENCODER, {"options": {"width": 2}}, "unexpected keyword argument 'width'"),
        (
            FIXED_ENCODER.replace(", nn.Flatten()", ""),
            {"frozen": True},
            "must give \\(images, units",
        ),
        (FIXED_ENCODER.replace("3, 6", "1, 6"), {}, "`mine` failed in mine.py.*RuntimeError"),
        (
            FIXED_ENCODER.replace("3, 6", "3, 1").rstrip() + ".requires_grad_(False)",
            {},
            "none of its weights can change",
        ),
    ],
)
def test_a_wrong_encoder_is_explained(source, own, cause):
    with pytest.raises(InputError, match=cause):
        load_network(config(source, own), "a", alpha=0.2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Say which `alpha` you mean, from 0.2, 0.8"),
        ({"alpha": 0.5}, "Say which `alpha`"),
        ({"alpha": 0.2, "beta": 1}, "has no beta"),
        ({"alpha": 0.2, "phase": 3}, "phases run from 0 to 2"),
    ],
)
def test_a_network_that_the_run_lacks(arguments, cause):
    with pytest.raises(InputError, match=cause):
        load_network(config(), "a", **arguments)


def test_her_encoder_gets_the_gpu_and_her_environment_and_the_papers_does_not():
    Path("mine.yaml").touch()
    mine = config(NOISY, {"conda": "mine.yaml"}, "cuda")
    del mine["alignment"]
    grid = {"alpha": [0.5], "encoder": ["cnn", "mine", "mlp", "resnet18"]}
    mine["adaptation"]["experiments"]["a"]["grid"] = grid
    training = Run(mine).studies["adaptation"].training
    shards = [("a", path.stem) for path in training.search.shard_files("a", None)]
    assert [(Path(training.env(*it)).stem, training.gpus(*it)) for it in shards] == [
        ("compiled", 0),
        ("mine", 1),
        ("cuda", 1),
        ("backbone_cuda", 1),
    ]


def test_a_notebook_sees_an_edit_to_what_her_file_imports():
    mine = config("import sizes\n" + NOISY.replace("width=3", "width=sizes.WIDTH"))
    for width in (3, 12):
        Path("sizes.py").write_text(f"WIDTH = {width}")
        assert len(load_network(mine, "a", phase=0.0, alpha=0.2).weights()["2.bias"]) == width


def test_options_that_would_not_arrive_as_given_are_refused():
    for options in ({"width": float("inf")}, {"width": {1: 2}}):
        with pytest.raises(InputError, match="`options` may hold only"):
            load_network(config(NOISY, {"options": options}), "a", alpha=0.2)


def test_a_network_that_is_not_the_runs_is_refused():
    """As if the run had been on other hardware."""
    net = load_network(config(), "a", alpha=0.2)
    store, cell = net._loaded.store, net._loaded.cell
    (shard,) = store.cover(cell, 1)
    records = [replace(each, theta=each.theta + 0.1) for each in net._records]
    SHARD.write(shard.path, TrainedShard(store.plan.settings(cell, shard.networks), records))
    with pytest.raises(InputError, match="`keep_weights: true`"):
        load_network(config(), "a", alpha=0.2)
