"""No stored network is trained twice."""

import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.training.shards import Plan, Store


def store(folder, size, **settings):
    design = ResolvedExperiment(Experiment(**{"schedule": [0.5, -0.5]} | settings), 0)
    return Store(Plan(design, "compiled", "cpu", {"compiled": ""}), Path(folder), size)


def train(shards):
    for shard in shards:
        shard.path.parent.mkdir(parents=True, exist_ok=True)
        shard.path.touch()
    return [network for shard in shards for network in shard.networks]


RUNS = st.tuples(st.integers(1, 30), st.integers(1, 12), st.sets(st.integers(0, 5)))


@given(st.lists(RUNS, min_size=1, max_size=6))
def test_whatever_the_counts_sizes_and_kills(runs):
    trained = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for networks, size, killed in runs:
            planned = store(folder, size, networks=networks)
            assert [n for it in planned.distinct() for n in it.used] == list(range(networks))
            assert all(len(each.networks) <= size for each in planned.waiting)
            trained.update(train([it for i, it in enumerate(planned.waiting) if i not in killed]))
            assert store(folder, size, networks=networks).distinct() == planned.distinct()
    assert set(trained.values()) <= {1}


def test_one_more_network_and_overlapping_shards_of_release_1(tmp_path):
    assert train(store(tmp_path, 10, networks=5).waiting) == [0, 1, 2, 3, 4]
    (sixth,) = store(tmp_path, 10, networks=6).waiting
    assert sixth.networks == range(5, 6)
    sixth.path.with_name(sixth.path.name.replace("-5-5", "-0-5")).touch()
    (both,) = store(tmp_path, 10, networks=6).distinct()
    assert both.used == range(6)


def test_a_shard_that_records_more_serves_too(tmp_path):
    train(store(tmp_path, 4, networks=3, course=True, keep_weights=True).waiting)
    for settings in ({}, {"course": True}, {"keep_weights": True}):
        planned = store(tmp_path, 4, networks=4, **settings)
        assert [each.networks for each in planned.waiting] == [range(3, 4)]
        assert [planned.named(it.name).path for it in planned.distinct()] == [
            it.path for it in planned.distinct()
        ]


def test_a_new_condition_trains_only_its_own_phases(tmp_path):
    def waiting(size, *names):
        conditions = {name: [rule] for name, rule in zip(names, (-0.5, -0.2, -0.1), strict=False)}
        return store(tmp_path, size, networks=5, schedule=[0.5], conditions=conditions).waiting

    first = waiting(2, "a", "b")
    assert sorted(train([each for each in first if not each.cell.shared])) == [0, 1, 2, 3, 4]
    train(first)
    assert {each.cell.phases[-1].rule for each in waiting(3, "x", "y", "z")} == {-0.1}


def test_by_default_only_compiled_networks_go_fifty_to_a_job(tmp_path):
    compiled = store(tmp_path, None, networks=60)
    plain = Store(Plan(compiled.plan.design, "torch", "cpu", {"torch": ""}), tmp_path, None)
    assert [len(it.networks) for it in compiled.waiting] == [50, 10]
    assert [len(it.networks) for it in plain.waiting] == [10] * 6
