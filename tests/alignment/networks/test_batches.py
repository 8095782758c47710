"""Many learners at once give what each gives alone, by the plain torch definition."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from llvmlite import binding

from relatum.alignment.interface import Task
from relatum.alignment.networks import batches, learners
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs, runs_in_turn

pytestmark = pytest.mark.long
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
MODELS, COUNT = ["classifier", "regression", "aligner", "replay"], 19  # which fills no vector


def task_of(items, features, axes, options):
    """Items may share an answer. One trial has no feedback, and one has false feedback."""
    rng = np.random.default_rng(items)
    answers = rng.permutation(np.resize(np.arange(options), items))
    shown = np.r_[rng.permutation(items), rng.integers(items, size=4)]
    feedback = answers[shown]
    feedback[-3], feedback[-2] = -1, (feedback[-2] + 1) % options
    points = rng.random((items, features)), rng.random((options, axes))
    return Task(*points, answers, shown, np.ones(len(shown), bool), feedback)


def gentle(model):
    rng = np.random.default_rng(0)
    spans = {"learning_rate": (0.001, 0.005), "temperature": (0.4, 1), "alpha": (0.5, 1)}
    spans |= {"lambda_cycle": (0.6, 2), "lambda_distribution": (0.001, 0.01)}
    return [
        {name: rng.uniform(*span) for name, span in spans.items()}
        | ({"rehearsals": 1 + number % 2} if model == "replay" else {})
        for number in range(COUNT)
    ]


def at_far_points(f):
    """By learner. Outside the unit square, the units that never learnt count too."""
    points = np.random.default_rng(0).normal(0.5, 1, (2, 20))
    hidden = np.maximum(f.hidden_weight @ points + f.hidden_bias[..., None], 0)
    return f.output_weight @ hidden + f.output_bias[..., None]


def assert_agree(found, expected):
    """By learner, of the probabilities and the last network. A learner who comes within rounding
    of a kink, in a ReLU or a distance, takes another path on every engine. Few do."""
    parts = ([first, at_far_points(learners.Network(*f))] for first, f in (found, expected))
    errors = [abs(a - b).reshape(COUNT, -1).max(1) for a, b in zip(*parts, strict=True)]
    assert np.quantile(np.max(errors, axis=0), 0.75) < 2e-5
    assert errors[0].max() < 1e-2


def together(model, task, variant, **engine):
    given = (model, task, gentle(model), np.random.default_rng(1))
    return batches.learn(*given, variant=variant, **engine)


def assert_as_alone(model, task, variant="paper", **engine):
    kind, rng, alone = "regression" if model == "replay" else model, np.random.default_rng(1), []
    start = learners.initial_networks(kind, task, rng, COUNT)
    for number, values in enumerate(gentle(model)):
        count = values.get("rehearsals", 0)
        own = learners.with_rehearsals(task, values, rng)
        weights = [learners.Network(*(it[number] for it in each)) for each in start]
        probabilities, f = learners.learn(kind, own, values, weights, variant=variant)
        alone.append((probabilities[:: count + 1], *f))
    probabilities, *f = map(np.array, zip(*alone, strict=True))
    assert_agree(together(model, task, variant, **engine), (probabilities, f))


@pytest.mark.kernels
@pytest.mark.parametrize("variant", ["paper", "authors_code"])
@pytest.mark.parametrize("model", MODELS)
def test_the_lanes_match_torch_and_single_learners(model, variant):
    assert_as_alone(model, task_of(7, 2, 2, 6), variant)
    given = (model, task_of(4, 2, 2, 6), variant)
    assert_agree(together(*given), together(*given, engine="torch"))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("model", MODELS)
def test_a_batch_in_torch_matches_single_learners(model, device):
    assert_as_alone(model, task_of(3, 2, 2, 6), "authors_code", engine="torch", device=device)


@pytest.mark.kernels
def test_aligners_match_torch_while_their_units_bend_and_die(monkeypatch):
    """Every unit starts close to one of those changes, so that gentle steps make many of them."""
    usual, started = learners.initial_network, []

    def on_the_verge(inputs, outputs, rng, count):
        f = usual(inputs, outputs, rng, count)
        reach = abs(f.hidden_weight).sum(2) / 2
        centre = (reach + rng.normal(0, 0.003, reach.shape)) * rng.choice([-1, 1], reach.shape)
        started.append(f._replace(hidden_bias=np.float32(centre - f.hidden_weight.sum(2) / 2)))
        return started[-1]

    def bent(f):
        centre = f.hidden_bias + f.hidden_weight.sum(2) / 2
        return abs(centre) < abs(f.hidden_weight).sum(2) / 2

    monkeypatch.setattr(learners, "initial_network", on_the_verge)
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    given = ("aligner", replace(task_of(4, 2, 2, 4), features=corners, options=corners), "paper")
    plain = together(*given, engine="torch")
    assert (bent(plain[1]) & ~bent(started[0])).sum() > 5 * COUNT
    assert_agree(together(*given), plain)


@pytest.mark.parametrize("name", MODELS)
def test_learners_in_turn_draw_as_lone_ones_do_however_many_are_taken(person, name):
    model, draws = Model(WITH_NETWORKS[name].spec()), gentle(name)[:4]
    someone = replace(person(1), resets=[9])
    ours, plain = np.random.default_rng(0), np.random.default_rng(0)
    for values, found in zip(draws[:3], runs_in_turn(model, someone, draws, ours), strict=False):
        np.testing.assert_allclose(found, model.predict(someone.task, values, plain), atol=1e-4)
    assert ours.random() == plain.random()


@pytest.mark.slow
def test_with_avx2_alone():
    if not binding.get_host_cpu_features().get("avx512f"):
        pytest.skip("the other tests already use AVX2, or this CPU lacks it")
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "bend_and_die"]
    done = subprocess.run(command, env=os.environ | avx2, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


@pytest.mark.kernels
def test_a_learner_that_diverges_fails_alone(person):
    spec = replace(WITH_NETWORKS["classifier"].spec(), options={"engine": "compiled"})
    draws = gentle("classifier")
    (before,) = runs(Model(spec), person(1), draws, np.random.default_rng(0))
    draws[3]["learning_rate"] = 1e38
    (after,) = runs(Model(spec), person(1), draws, np.random.default_rng(0))
    assert np.isnan(after.probabilities[3]).all()
    before.probabilities[3] = np.nan
    np.testing.assert_array_equal(after.probabilities, before.probabilities)


@pytest.mark.parametrize("name", ["memory", "elimination", "exemplar"])
def test_a_model_that_broadcasts_matches_itself(built_in, person, name):
    model, someone, rng = built_in(name), person(2), np.random.default_rng(0)
    draws = ranges.values_at(model.parameters, rng.random((6, model.k)))  # as many as items
    (found,) = runs(model, someone, draws, rng)
    expected = [model.predict(someone.task, values, rng) for values in draws]
    np.testing.assert_allclose(found.probabilities, expected, rtol=1e-12)
