"""A search through the real workflow, on real networks with few steps."""

import json

import pandas as pd
import pytest

from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.design.lattice import lattice
from relatum.adaptation.interface import load_network
from relatum.core.errors import InputError
from relatum.pipeline.config import load_config

QUICK = {"schedule": ["alpha", "-alpha"], "grid": {"alpha": [0.1, 1]}, "test_pairs": 4}
QUICK |= {"pairs": 16, "steps": 5, "learning_rate": 0.05, "rate_ratio": 0.5}
pytestmark = pytest.mark.long
TARGET = "results/adaptation/a/thresholds.csv"


def search(project, *targets, shard_size=50, **keys):
    experiments = {"a": QUICK | {"search": keys}}
    project.configure(adaptation={"experiments": experiments, "shard_size": shard_size})
    jobs = project.run(TARGET, *targets)
    return jobs, project.table("adaptation/a/networks.csv"), project.table(TARGET[8:]).iloc[0]


@pytest.mark.slow
def test_it_stops_resumes_and_reuses_all_for_a_tighter_precision(project, monkeypatch):
    jobs, loose, fit = search(project, precision=0.45)
    count = len(loose) // 2
    assert jobs["plan_round"] > 3 and count < 200
    more = {"precision": 0.001, "most_networks": count + 6}
    assert (
        max(fit["ml_ci_high"] - fit["ml_threshold"], fit["ml_threshold"] - fit["ml_ci_low"]) < 0.45
    )
    assert loose["alpha"].between(0.1, 1).all() and loose["alpha"].nunique() > 6

    jobs, tight, _ = search(project, shard_size=4, **more)
    assert len(tight) == 2 * (count + 6) and len(tight.merge(loose)) == len(loose)
    assert "6 of 6 networks trained" in project.console
    assert not project.run(TARGET)

    # As a kill leaves it: the last rounds are not planned, and a shard is not trained.
    folder = project.result("adaptation/a")
    for path in [*folder.glob("search/*-[3-9].json"), *folder.glob("*.csv")]:
        path.unlink()
    min(folder.glob("shards/*"), key=lambda it: it.stat().st_mtime).unlink()
    jobs, again, _ = search(project, "pairs", **more)
    assert jobs["train_shard"] == 1
    pd.testing.assert_frame_equal(again, tight)

    monkeypatch.chdir(project.folder)
    row = tight.query("0.1 < alpha < 1").iloc[-1]
    network = load_network("config.yaml", "a", network=row["network"], alpha=row["alpha"])
    assert network.theta == row["theta"]


def test_a_search_of_release_2_is_where_it_starts(project, monkeypatch):
    """Its round names networks that today's first round would not ask for."""
    rules = [0.1, 0.2125, 0.325]
    grid = QUICK | {"grid": {"alpha": rules}, "networks": 2}
    project.configure(adaptation={"experiments": {"a": grid}}).run(TARGET)
    cells = [[{"feature": "size", "alpha": rule}, 2] for rule in rules]
    stored = {"format": 1, "content": {"cells": cells, "is_last": True}}
    file = project.result("adaptation/a/search/0123456789abcdef-7.json")
    file.parent.mkdir()
    file.write_text(json.dumps(stored))

    keys = {"precision": 0.01, "most_networks": 6}
    project.configure(adaptation={"experiments": {"a": QUICK | {"search": keys}}})
    monkeypatch.chdir(project.folder)
    theta = load_network("config.yaml", "a", network=1, alpha=0.325).theta
    jobs, networks, _ = search(project, **keys)
    assert not jobs["train_shard"] and sorted(set(networks["alpha"])) == rules
    assert networks["theta"].iloc[-1] == theta


def test_conditions_get_the_same_networks(project):
    keys = {"schedule": ["alpha"], "conditions": {"x": ["-alpha"], "y": [0, "-alpha"]}, "pairs": 2}
    keys |= {"search": {"precision": 0.01, "most_networks": 3}}
    project.configure(adaptation={"experiments": {"a": QUICK | keys}})
    project.run("results/adaptation/a/conditions.csv")
    networks = project.table("adaptation/a/networks.csv").query("phase == 1")
    x, y = (
        rows[["alpha", "network", "theta"]].values.tolist()
        for _, rows in networks.groupby("condition")
    )
    assert x == y and len(x) == 3


def values(**keys):
    experiment = Experiment(**QUICK | {"search": 0.02} | keys)
    return lattice(ResolvedExperiment(experiment, 0), [next(experiment.points())])


def test_it_searches_only_values_that_mean_something():
    assert values(features=["number"]) == [step / 8 for step in range(1, 9)]
    assert values(schedule=[0.5, -0.5], grid={"steps": [2, 6]}) == [2, 3, 4, 5, 6]
    assert values(schedule=[0.5, {"rule": -0.5, "pairs": "k"}], grid={"k": [2, 5]}) == [2, 3, 4, 5]
    assert len(values()) == 257


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"grid": {"alpha": [0.5]}}, "two or more values"),
        ({"schedule": ["alpha"]}, "needs a reversal"),
        ({"search": {"precision": 0}}, "greater than 0"),
        ({"search": {"precision": 0.1, "most_networks": 10**6}}, "may have 500,000 networks"),
    ],
)
def test_a_search_that_cannot_work_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        load_config({"adaptation": {"experiments": {"a": QUICK | {"search": 0.02} | keys}}})
