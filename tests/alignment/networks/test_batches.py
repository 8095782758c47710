"""Many learners at once give what each gives alone, by the plain torch definition."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from relatum.alignment.interface import Task
from relatum.alignment.networks import learners
from relatum.alignment.networks.batches import compiled_engine, networks
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.networks.replay import with_rehearsals
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.runs import runs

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


def assert_agree(found, expected):
    """By learner, of the probabilities and the last weights. A learner who comes within rounding
    of a kink, in a ReLU or a distance, takes another path on every engine. Few do."""
    errors = [
        abs(ours - plain).reshape(COUNT, -1).max(1)
        for ours, plain in zip([found[0], *found[1]], [expected[0], *expected[1]], strict=True)
    ]
    assert np.quantile(np.max(errors, axis=0), 0.75) < 2e-5
    assert errors[0].max() < 1e-2


def together(model, task, variant, **engine):
    given = (model, task, gentle(model), np.random.default_rng(1))
    return networks.learn(*given, variant=variant, **engine)


def assert_as_alone(model, task, variant="paper", **engine):
    kind, rng, alone = "regression" if model == "replay" else model, np.random.default_rng(1), []
    start = learners.initial_networks(kind, task, rng, COUNT)
    for number, values in enumerate(gentle(model)):
        count = values.get("rehearsals", 0)
        own = with_rehearsals(task, count, rng) if count else task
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
    assert_as_alone(model, task_of(3, 3, 1, 2), "authors_code", engine="torch", device=device)


@pytest.mark.thorough
@pytest.mark.parametrize(("lanes", "shape"), [(4, (5, 3, 1, 4)), (8, (4, 1, 2, 3))])
@pytest.mark.parametrize("model", MODELS[:3])
def test_other_widths_and_shapes(monkeypatch, model, lanes, shape):
    """Four lanes are one of Arm's registers."""
    monkeypatch.setattr(compiled_engine, "native_lanes", lambda: lanes)
    assert_as_alone(model, task_of(*shape))


@pytest.mark.thorough
def test_with_avx2_alone():
    from llvmlite import binding

    if not binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this CPU has no AVX2")
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "lanes_match and aligner"]
    done = subprocess.run(command, env=os.environ | avx2, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout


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
