"""Both encoders against the authors' program, and against each other."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.compiled_engine import CompiledEngine
from relatum.adaptation.encoders.network import initial_weights
from relatum.adaptation.encoders.torch_engine import TorchEngine
from relatum.adaptation.stimuli.images import Images, render
from relatum.adaptation.stimuli.pairs import RANGES, SHAPES, draw_pairs
from support import REFERENCE

pytestmark = pytest.mark.long
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
COMPILED = pytest.param(CompiledEngine, "cpu", marks=pytest.mark.kernels)
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def after_one_batch(kind, networks, images, training, device="cpu"):
    engine = kind(networks, training, device)
    batch = engine.prepare(images)
    before = engine.delta_z(batch)
    engine.train(batch, np.ones(len(networks), bool))
    return before, engine.delta_z(batch), engine.weights()


def assert_same_update(start, found, expected):
    """Within 1% of each tensor's largest update, or two roundings of a float32 weight."""
    for name, value in expected.items():
        tolerance = 1e-2 * np.abs(value - start[name]).max() + 2 * np.spacing(np.abs(value).max())
        np.testing.assert_allclose(found[name], value, rtol=0, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("feature", RANGES)
@pytest.mark.parametrize(
    ("kind", "device"),
    [COMPILED, (TorchEngine, "cpu"), pytest.param(TorchEngine, "cuda", marks=needs_gpu)],
)
def test_matches_the_authors_program(kind, device, feature):
    file = np.load(REFERENCE / f"encoder_{feature}.npz")
    start, end = (
        {key.removeprefix(when): file[key] for key in file if key.startswith(when)}
        for when in ("before_", "after_")
    )
    first, last = start.pop("delta_z"), end.pop("delta_z")
    images = Images(file["images"] > 0, file["images"].max((2, 3)))
    before, after, (weights,) = after_one_batch(kind, [start], [images], Training(), device)
    np.testing.assert_allclose(before[0], first, atol=1e-6)
    np.testing.assert_allclose(after[0], last, atol=1e-2 * np.abs(last - first).max())
    assert_same_update(start, weights, end)


def assert_engines_agree(images, training, rng):
    start = initial_weights(rng)
    ours, plain = (
        after_one_batch(kind, [start], [images], training) for kind in (CompiledEngine, TorchEngine)
    )
    np.testing.assert_allclose(ours[0], plain[0], atol=1e-6)
    np.testing.assert_allclose(ours[1], plain[1], atol=1e-4)
    assert_same_update(start, ours[2][0], plain[2][0])


@pytest.mark.kernels
@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    feature=st.sampled_from(list(RANGES)),
    rule=st.floats(0.1, 1) | st.floats(-1, -0.1),
    pairs=st.integers(1, 3),
    rate_ratio=st.sampled_from([0.5, 1, 2]),
    ring_weight=st.sampled_from([0, 4]),
)
def test_compiled_matches_torch(seed, feature, rule, pairs, rate_ratio, ring_weight):
    rng = np.random.default_rng(seed)
    training = Training(steps=2, rate_ratio=rate_ratio, ring_weight=ring_weight)
    assert_engines_agree(render(draw_pairs(feature, rule, pairs, rng)), training, rng)


@pytest.mark.kernels
def test_nine_large_stars_in_a_large_batch():
    rng = np.random.default_rng(0)
    pairs = draw_pairs("size", 0.1, 12, rng)
    pairs["shape"], pairs["number"] = SHAPES.index("star"), 9
    pairs["size"] = rng.uniform(55, 67.2, (12, 2))
    assert_engines_agree(render(pairs), Training(steps=1), rng)


@pytest.mark.kernels
def test_tables_grow_from_a_blank_batch_to_noise():
    """In noise nearly every patch is distinct, and the edges have content."""
    rng = np.random.default_rng(1)
    start, greys = initial_weights(rng), np.float32([[0.3, 0.9]])
    noise = Images(rng.random((1, 2, 224, 224)) < 0.5, greys)
    ours = CompiledEngine([start], Training())
    assert ours.delta_z(ours.prepare([Images(np.zeros_like(noise.masks), greys)])) == 0
    assert_engines_agree(noise, Training(steps=2), rng)


@pytest.mark.kernels
@settings(max_examples=10)
@given(
    seed=st.integers(0, 2**32),
    feature=st.sampled_from(list(RANGES)),
    training=st.sampled_from(
        [Training(steps=8), Training(steps=8, optimiser="adam", weight_decay=0.1)]
    ),
)
def test_corrected_routes_give_what_fresh_ones_do(seed, feature, training):
    """Adam's large steps change so many winners that the routes are also listed again."""
    rng = np.random.default_rng(seed)
    start, images = initial_weights(rng), [render(draw_pairs(feature, 0.5, 2, rng))]
    stepwise = CompiledEngine([start], replace(training, steps=1))
    for _ in range(training.steps):
        stepwise.train(stepwise.prepare(images), np.ones(1, bool))
    _, _, (found,) = after_one_batch(CompiledEngine, [start], images, training)
    for name, value in stepwise.weights()[0].items():
        error, update = (np.linalg.norm(value - each[name]) for each in (found, start))
        assert error <= 0.01 * update + 4 * np.linalg.norm(np.spacing(value)), name


@pytest.mark.kernels
def test_a_diverged_network_leaves_nothing_in_the_memory_that_all_share():
    rng = np.random.default_rng(3)
    start, images = initial_weights(rng), [render(draw_pairs("color", 0.5, 2, rng))]
    before = after_one_batch(CompiledEngine, [start], images, Training())
    with np.errstate(all="ignore"):
        wild = after_one_batch(CompiledEngine, [start], images, Training(learning_rate=1e3))
    assert np.isnan(wild[2][0]["conv2_weight"]).any()
    np.testing.assert_equal(after_one_batch(CompiledEngine, [start], images, Training()), before)


@pytest.mark.parametrize("device", DEVICES)
def test_networks_in_one_batch_match_networks_alone(device):
    rng = np.random.default_rng(2)
    networks = [initial_weights(rng) for _ in range(3)]
    images = [render(draw_pairs("size", 0.5, 2, rng)) for _ in networks]
    training = Training(steps=2)
    _, together, weights = after_one_batch(TorchEngine, networks, images, training, device)
    for i, start in enumerate(networks):
        _, alone, (expected,) = after_one_batch(TorchEngine, [start], [images[i]], training)
        np.testing.assert_allclose(together[i], alone[0], atol=1e-5)
        assert_same_update(start, weights[i], expected)
