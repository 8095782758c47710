"""Both engines of the learners against the authors' program, and against each other."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.alignment.interface import Task
from relatum.alignment.networks.learners import Network, initial_networks, learn
from support import REFERENCE

NETWORKS = ["classifier", "regression", "aligner"]
pytestmark = pytest.mark.long
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
GENTLE = {
    **{"learning_rate": 0.004, "temperature": 0.5, "alpha": 0.8},
    **{"lambda_cycle": 1.3, "lambda_distribution": 0.01},
}


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize(
    ("engine", "device"),
    [
        pytest.param("compiled", "cpu", marks=pytest.mark.kernels),
        ("torch", "cpu"),
        pytest.param("torch", "cuda", marks=needs_gpu),
    ],
)
def test_matches_the_authors_program(engine, device, kind):
    file = np.load(REFERENCE / f"learner_{kind}.npz")
    task = Task(file["features"], file["targets"], np.arange(6), file["items"], file["is_choice"])
    networks = [
        Network(*(file[f"{name}_{part}"].astype(np.float32) for part in Network._fields))
        for name in "fg"
        if f"{name}_hidden_bias" in file
    ]
    values = {name: file[name] for name in GENTLE if name in file}
    found, _ = learn(kind, task, values, networks, engine, device, "authors_code")
    np.testing.assert_allclose(found, file["probabilities"], atol=1e-4)


def random_task(rng, items, features, axes, options):
    """Some trials come after the first round, when the aligner's other losses begin."""
    answers = rng.permutation(np.resize(np.arange(options), items))
    shown = np.r_[rng.permutation(items), rng.integers(items, size=3)]
    points = rng.random((items, features)), rng.random((options, axes))
    return Task(*points, answers, shown, np.ones(len(shown), bool))


def outputs(f, points):
    hidden = np.maximum(points @ f.hidden_weight.T + f.hidden_bias, 0)
    return hidden @ f.output_weight.T + f.output_bias


def assert_engines_agree(kind, task, variant, rng):
    networks = initial_networks(kind, task, rng)
    ours, plain = (
        learn(kind, task, GENTLE, networks, engine, variant=variant)
        for engine in ("compiled", "torch")
    )
    np.testing.assert_allclose(ours[0], plain[0], atol=1e-4)
    points = rng.normal(0.5, 1, (20, task.features.shape[1]))  # also where dead units come alive
    np.testing.assert_allclose(outputs(ours[1], points), outputs(plain[1], points), atol=1e-3)


@pytest.mark.kernels
@pytest.mark.parametrize("kind", NETWORKS)
def test_compiled_matches_torch_with_three_features_and_one_axis(kind):
    rng = np.random.default_rng(0)
    assert_engines_agree(kind, random_task(rng, 4, 3, 1, 3), "paper", rng)


@pytest.mark.kernels
@settings(max_examples=8)
@given(
    kind=st.sampled_from(NETWORKS[1:]),
    variant=st.sampled_from(["paper", "authors_code"]),
    items=st.integers(1, 5),
    options=st.integers(2, 4),
    seed=st.integers(0, 2**32),
)
def test_compiled_matches_torch_on_any_items_and_options(kind, variant, items, options, seed):
    rng = np.random.default_rng(seed)
    assert_engines_agree(kind, random_task(rng, items, 2, 2, options), variant, rng)


@pytest.mark.kernels
def test_a_zero_distance_has_a_finite_gradient():
    rng = np.random.default_rng(0)
    options = np.array([[0.5, 0.5], [1, 1]])
    task = Task(np.eye(2), options, np.arange(2), np.zeros(4, int), np.ones(4, bool))
    f, g = initial_networks("aligner", task, rng)
    on_the_first_option = f._replace(
        output_weight=0 * f.output_weight, output_bias=np.float32([0, 0])
    )
    assert np.isfinite(learn("aligner", task, GENTLE, [on_the_first_option, g])[0]).all()


def test_only_the_papers_classifier_applies_alpha():
    rng = np.random.default_rng(0)
    task = random_task(rng, 4, 2, 2, 6)
    given = ("classifier", task, GENTLE | {"alpha": 0}, initial_networks("classifier", task, rng))
    assert (learn(*given, variant="paper")[0] == 1 / 6).all()
    assert np.ptp(learn(*given, variant="authors_code")[0]) > 0.05


@pytest.mark.kernels
@pytest.mark.parametrize("kind", NETWORKS)
def test_both_engines_learn_from_the_feedback_that_was_shown(kind):
    """The last two trials show one item, with no feedback between them."""
    rng = np.random.default_rng(0)
    items, feedback = np.array([0, 1, 2, 0, 1, 2, 2]), np.array([0, -1, 2, 1, 0, -1, 2])
    points = rng.random((3, 2)), rng.random((6, 2))
    task = Task(*points, np.arange(3), items, np.ones(7, bool), feedback)
    assert_engines_agree(kind, task, "paper", rng)
    networks = initial_networks(kind, task, rng)
    found = learn(kind, task, GENTLE, networks)[0]
    np.testing.assert_array_equal(found[-1], found[-2])
    if kind != "aligner":  # which is also given the set of all the answers
        other = Task(*points, np.array([2, 0, 1]), items, task.is_choice, feedback)
        np.testing.assert_array_equal(learn(kind, other, GENTLE, networks)[0], found)
