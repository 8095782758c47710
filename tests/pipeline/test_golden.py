"""Today's code gives the numbers that release 1 stored, for every recipe.

`make lock` runs this before it gives new source an old id. So the ids here are release 1's own,
and the lock need not be current.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from own import FIXED_ENCODER, write_images
from relatum.adaptation.design.trial_lists import OrderDesign
from relatum.adaptation.interface import load_network
from relatum.adaptation.people.learner import Learner, take
from relatum.adaptation.people.settings import Lists
from relatum.adaptation.people.trials import as_lists, simulated_lists
from relatum.adaptation.training.records import SHARD
from relatum.alignment.networks import batches
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.simulation import EXPERIMENTS, MEMBERS
from relatum.core.job import Job, perform
from relatum.core.records import to_json
from relatum.modelling.estimation.evidence import estimate_evidence
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.estimation.records import FITS
from relatum.modelling.impostors.matching import impostors
from relatum.modelling.impostors.records import Condition
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.person import PEOPLE, Person
from release_1 import IDS, restore, studies

pytestmark = pytest.mark.kernels
TOLERANCE = {"rel": 1e-4, "abs": 1e-5, "nan_ok": True}  # short float32 runs, on any CPU


@pytest.fixture(autouse=True)
def _in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(restore(tmp_path / "hers", records=False))
    monkeypatch.setattr(sys, "path", [*sys.path])  # a model adds its folder


def made(order, *inputs, name="new.json"):
    perform(order, Job(list(inputs), [Path(name)]))
    return Path(name)


def leaves(value, place=""):
    if not isinstance(value, dict | list):
        return {place: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in parts for k, v in leaves(each, f"{place}/{key}").items()}


def assert_same(stored, new, golden):
    found, expected = (
        {k: v for k, v in leaves(to_json(stored.read(path))).items() if not k.endswith("/at_bound")}
        for path in (new, golden)
    )
    near = {k: pytest.approx(v, **TOLERANCE) for k, v in expected.items() if isinstance(v, float)}
    for key in filter(lambda it: it.endswith("/fresh_nll_se"), near):  # a difference of such NLLs
        scale = np.nan_to_num(expected[key.removesuffix("_se")])
        near[key] = pytest.approx(expected[key], abs=TOLERANCE["rel"] * scale, nan_ok=True)
    assert found == expected | near, golden


# The NLL of one short run of each model that came after release 1, at the middle of its ranges.
LATER = {
    "model.exemplar": 2.59094,
    "model.elimination": 2.6474,
    "model.replay.compiled": 3.29461,
    "model.replay.torch": 3.29461,
}
# The NLL of eight rewarded trials, for the rest of the step models.
STEPS = {
    **{"alcove": 24.6473, "bias": 7.33033, "win_stay": 4.21568, "delta": 4.41208},
    **{"delta_two_rates": 3.9997, "delta_sticky": 13.756, "rlwm": 6.14052, "wm_habit": 6.14111},
}
# Of the recipes that run many learners: the same with fresh weights, and each job's first number.
BATCHES, EVIDENCE, IMPOSTORS = 1.16503, -2.8362, 0.402621


def test_every_recipe_has_golden_values():
    released = {(study, recipe) for study, recipes in IDS.items() for recipe in recipes}
    wired = studies("config.yaml", IDS)
    recipes = {(name, recipe) for name in IDS for recipe in wired[name].recipes.modules}
    later = (
        *LATER,
        *(f"model.{it}" for it in STEPS),
        "batches.compiled",
        "batches.torch",
        "evidence",
        "impostors",
    )
    own = ("training.module", "encoder.mlp", "encoder.backbone", "images")
    own += ("order.compiled", "order.torch")
    assert recipes - released == {("alignment", it) for it in later} | {
        ("adaptation", it) for it in own
    }


# ΔZ after a short run on the user's images, and through the readout of a frozen pool. The
# backbone needs timm, so test_conda.py holds it to timm's own output.
MLP, FROZEN = 0.0945898, 0.00269502


def test_other_encoders_and_stimuli():
    write_images(Path("images"))
    Path("fixed.py").write_text(FIXED_ENCODER)
    short = {"schedule": [0.5, {"to": -0.5, "noise": 0.1}], "pairs": 4, "steps": 3, "test_pairs": 2}
    experiments = {
        "mlp": short
        | {"encoder": "mlp", "optimiser": "momentum", "features": "grey", "allow": "rounded_rules"}
        | {"stimuli": {"images": "images", "hold_out": 0}},
        "frozen": short | {"encoder": "fixed", "learning_rate": 0.05},
    }
    encoders = {"fixed": {"file": "fixed.py", "frozen": True}}
    config = {"adaptation": {"custom_encoders": encoders, "experiments": experiments}}
    ends = [load_network(config, name).history.iloc[-1] for name in experiments]
    assert [each["delta_z"] for each in ends] == pytest.approx([MLP, FROZEN], **TOLERANCE)


# θ and ΔZ at the end of each phase of a short list of the order task.
ORDER = [-0.478751, -0.374977, -0.0552974, 0.012459]


@pytest.mark.parametrize("engine", ["compiled", "torch"])
def test_a_network_on_a_list(engine):
    design = OrderDesign((0.5,), "size", 1, 1, 2, 1, None)
    (trials,) = as_lists(simulated_lists(Lists(design, 0, 1))).values()
    run = take(trials, Learner(0, engine, "cpu"), "someone")
    assert [*run.theta, *run.delta_z] == pytest.approx(ORDER, **TOLERANCE)


def someone():
    return PEOPLE.read(min(Path("results/alignment/dense/people/data").glob("[0-9a-f]*.json")))[0]


@pytest.mark.parametrize("engine", ["compiled", "torch"])
def test_batches(engine):
    draws = [{"learning_rate": 0.004, "temperature": 0.5, "alpha": 0.9, "rehearsals": 1}] * 2
    found, _ = batches.learn(
        "replay", someone().task, draws, np.random.default_rng(0), engine=engine
    )
    assert -np.log(found[..., 0]).mean() == pytest.approx(BATCHES, **TOLERANCE)


def test_evidence_and_impostors():
    model, person = Model(WITH_NETWORKS["memory"].spec()), someone()
    assert estimate_evidence(model, person, 0, 256).estimate.value == pytest.approx(
        EVIDENCE, **TOLERANCE
    )
    (found,) = impostors(model, [Condition("all", person.blocks[-1:], [0.6], 0.4, [person])], {}, 0)
    assert found.truth.parameters["rate"] == pytest.approx(IMPOSTORS, **TOLERANCE)


@pytest.mark.parametrize("recipe", LATER)
def test_later_models(recipe):
    _, name, *engine = recipe.split(".")
    model = Model(
        replace(WITH_NETWORKS[name].spec(), options=dict(zip(["engine"], engine, strict=False)))
    )
    values = {key: ranges.value_at(it, ranges.span(it) / 2) for key, it in model.parameters.items()}
    found = Likelihood(model, someone()).run(values | {"rehearsals": 1}, np.random.default_rng(0))
    assert found.nll == pytest.approx(LATER[recipe], **TOLERANCE)


@pytest.mark.parametrize("name", STEPS)
def test_step_models(name, monkeypatch):
    model, items = Model(WITH_NETWORKS[name].spec()), [0, 1, 0, 0, 1, 1, 0, 1]
    choices, rewards = [0, 1, 1, 0, 1, 0, 0, 1], [1, 1, 0, 1, 0, 0, 1, 1]
    places = [[0], [1]]
    person = Person(
        "a", places, places, [0, 1], items, [1] * 8, [True] * 8, choices, rewards=rewards
    )
    values = {
        key: ranges.value_at(it, ranges.span(it) * (i + 2) / 10)
        for i, (key, it) in enumerate(model.parameters.items())
    }
    monkeypatch.setattr(model.module, "COMPILE", False, raising=False)
    found = Likelihood(model, person).run(values, None).nll
    assert found == pytest.approx(STEPS[name], **TOLERANCE)


@pytest.mark.parametrize(("config", "count"), [("config.yaml", 13), ("torch.yaml", 1)])
def test_shards(config, count):
    study = studies(config, IDS)["adaptation"]
    files = set(study.stored()["networks"])
    assert len(files) == count
    for golden in files:
        shard = (golden.parents[1].name, golden.stem)
        stimuli = made(study.training.generate_stimuli(*shard), name="stimuli.npy")
        assert_same(SHARD, made(study.training.train_shard(*shard), stimuli), golden)


@pytest.mark.parametrize(("config", "count"), [("config.yaml", 34), ("torch.yaml", 3)])
def test_fits(config, count):
    study = studies(config, IDS)["alignment"]
    files = study.rules.fits.jobs.stored()
    assert len(files) == count
    for needed in files:
        golden = needed.with_stem(needed.stem.partition(".")[0])
        name, _, cohort, model, _ = golden.parts[2:]
        people, recipe = golden.stem.split("-")
        trials = study.folder(name) / "people" / cohort / f"{people}.json"
        new = made(study.rules.fits.fit_model(name, cohort, model, people, recipe), trials)
        assert (needed != golden) == (model in ("memory", "fading"))  # which have no noise
        if needed == golden:
            assert_same(FITS, new, golden)
            continue
        for settled, brief in zip(FITS.read(new), FITS.read(golden), strict=True):
            assert settled.nll <= brief.nll + 1e-6, golden


@pytest.mark.parametrize(
    ("config", "name", "model"),
    [
        ("config.yaml", "cohort", "regression"),
        ("config.yaml", "cohort", "fading"),
        ("torch.yaml", "dense", "memory"),
    ],
)
def test_cohorts(config, name, model):
    study = studies(config, IDS)["alignment"]
    (part,) = (
        each for each in study.rules.simulation.cohort_parts(name) if each.parent.name == model
    )
    new = made(study.rules.simulation.simulate_people(name, model, part.stem))
    assert_same(MEMBERS, new, study.folder(name) / "simulated" / f"{model}.json")


@pytest.mark.parametrize("model", ["regression", "fading"])
def test_recovery_cohorts(model):
    study = studies("config.yaml", IDS)["alignment"]
    people = study.folder("cohort") / "people"
    (named,) = study.rules.simulation.recovery_people("cohort", model, lambda *_, **__: None)
    new = made(
        study.rules.simulation.simulate_recovery("cohort", model, named.stem), people / "data"
    )
    (golden,) = (each for each in (people / f"from-{model}").iterdir() if each.stem != "index")
    assert_same(PEOPLE, new, golden)


def test_power():
    simulation = studies("config.yaml", IDS)["alignment"].rules.simulation
    (golden,) = simulation.power_batches("cohort")
    new = made(simulation.simulate_power("cohort", "fading", *golden.stem.split("_")))
    assert_same(EXPERIMENTS, new, golden)
