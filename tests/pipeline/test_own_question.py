"""The user's encoder, images and conditions, through the real workflow."""

import shutil

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from own import FIXED_ENCODER, ONE_WEIGHT, write_images
from relatum.adaptation.interface import load_network
from support import ROOT, TINY_EXPERIMENT

pytestmark = pytest.mark.long
A = "results/adaptation/a"


def test_one_weight_puts_the_threshold_where_the_closed_form_does(project):
    """With λ = 0, θ changes sign if η (scale × step)² < 1. Grey levels span 0.85."""
    shutil.copy(ROOT / ONE_WEIGHT, project.folder)
    experiment = {
        "features": ["color"],
        "schedule": ["alpha", "-alpha"],
        "grid": {"alpha": [0.49, 0.51]},
        "encoder": "one",
        "rate_ratio": 4,
        "lambda": 0,
        "learning_rate": 0.1,
        "pairs": 4,
        "batch_size": 1,
        "steps": 10,
        "test_pairs": 2,
        "networks": 4,
    }
    encoders = {"one": {"file": "one_weight.py", "options": {"scale": 1 / 0.85}}}
    project.configure(adaptation={"custom_encoders": encoders, "experiments": {"a": experiment}})
    project.run(f"{A}/thresholds.csv")
    assert "leaves out training `one`, whose speed" in project.console
    assert "the 8 still to train take" in project.console.partition("8 of 8 networks")[0]
    assert project.table("adaptation/a/pathways.csv")["fraction_relational"].tolist() == [1, 0]
    (found,) = project.table("adaptation/a/thresholds.csv").itertuples()
    assert (found.separated_low, found.separated_high) == (0.49, 0.51)
    ends = project.table("adaptation/a/networks.csv")
    before, after = (ends[ends["phase"] == phase]["theta"].to_numpy() for phase in (1, 2))
    speed = 4 * ends["alpha"].to_numpy()[::2] ** 2
    assert after == pytest.approx(before * (speed - 1) / (speed + 1), abs=1e-5)


@pytest.mark.slow
def test_her_images_through_her_frozen_encoder(project, monkeypatch):
    write_images(project.folder / "my images")
    project.write("fixed.py", "DATA_FILES = ['notes.txt']" + FIXED_ENCODER)
    project.write("notes.txt", "one")
    experiment = TINY_EXPERIMENT | {"stimuli": "my images", "features": "grey", "encoder": "fixed"}
    experiment |= {"grid": {"alpha": [0.5]}, "networks": 1, "keep_weights": True}
    encoders = {"fixed": {"file": "fixed.py", "frozen": True}}
    project.configure(adaptation={"custom_encoders": encoders, "experiments": {"a": experiment}})

    def run():
        jobs = project.run(f"{A}/networks.csv", "pairs")
        return jobs["embed_pool"], jobs["train_and_keep"]

    assert run() == (1, 1)
    trials = project.table("adaptation/a/pairs/trials.csv")
    assert trials.groupby(["phase", "use"]).size().tolist() == [4] * 4
    assert set(trials["right_value"] - trials["left_value"]) == {1, -1}
    seen = trials.groupby("use")[["left_original", "right_original"]].apply(np.unique)
    assert not set(seen["train"]) & set(seen["test"])
    for row in trials.itertuples():
        exported = Image.open(project.result("adaptation/a/pairs") / row.left)
        assert np.array_equal(
            exported, Image.open(project.folder / "my images" / row.left_original)
        )
    accuracy = project.table("adaptation/a/networks.csv")["accuracy"].tolist()
    assert trials.query("use == 'test'").groupby("phase")["correct"].mean().tolist() == accuracy

    monkeypatch.chdir(project.folder)
    first = trials.iloc[0]
    pair = [
        Image.open(project.result("adaptation/a/pairs") / first[it]) for it in ("left", "right")
    ]
    net = load_network("config.yaml", "a", phase=0)
    assert np.diff(net.activations(pair)["z"]).item() == pytest.approx(first["delta_z"], abs=1e-6)
    assert net.theta == first["theta"]

    project.edit("fixed.py", "def build", "# A comment.\ndef build")
    shutil.rmtree(project.result("adaptation/_shared/embeddings"))
    assert run() == (0, 0)
    project.write("notes.txt", "two")
    assert run() == (1, 1)


def test_conditions_branch_and_nothing_is_trained_twice(project, monkeypatch):
    experiment = TINY_EXPERIMENT | {"schedule": [0.5], "grid": {}, "optimiser": "adam"}

    def run(networks, size, **conditions):
        own = experiment | {"networks": networks, "conditions": conditions}
        project.configure(adaptation={"shard_size": size, "experiments": {"a": own}})
        jobs = project.run(f"{A}/networks.csv")
        return (jobs["train_and_keep"], jobs["train_shard"]), project.table(
            "adaptation/a/networks.csv"
        )

    jobs, first = run(2, 5, abrupt=[-0.5])
    assert jobs == (1, 1)
    jobs, second = run(3, 3, abrupt=[-0.5], fade=[{"to": -0.5}])
    assert jobs == (1, 2)
    assert {path.stem.split("-", 1)[1] for path in project.result("").rglob("shards/*")} == {
        "0-1",
        "2-2",
        "0-2",
    }
    assert second["theta"][:4].equals(first["theta"])
    ends = second.pivot(index="network", columns=["phase", "condition"], values="theta")
    assert ends[1]["abrupt"].equals(ends[1]["fade"])
    assert (ends[2]["abrupt"] != ends[2]["fade"]).all()

    (path,) = project.result("").rglob("network-2-phase-1.safetensors")
    assert load_file(path)["theta"] == ends[1]["fade"][2]
    monkeypatch.chdir(project.folder)
    assert load_network("config.yaml", "a", network=2, condition="fade").theta == ends[2]["fade"][2]
    path.write_bytes(b"")
    with pytest.raises(Exception, match="is missing or damaged"):
        load_network("config.yaml", "a", network=2, phase=1, condition="fade")
