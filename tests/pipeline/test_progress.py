"""What a run says of its cost, and of where it stands."""

import re

import pytest

from relatum.core import effort
from relatum.core.effort import Effort, Pace
from relatum.pipeline import progress
from relatum.pipeline.progress import forecast, tally, time_left
from support import TINY_EXPERIMENT, TINY_FITS, few_people


@pytest.fixture
def twice_as_slow(monkeypatch):
    monkeypatch.setattr(effort, "pace", lambda: Pace(2, 1.5, 1))
    monkeypatch.setattr(progress, "pace", effort.pace)


def fits(people, models):
    return [Effort(10, "people fitted", {str(each): 1}) for each in people for _ in range(models)]


def test_the_forecast_gives_cpu_time_and_the_wait_apart(twice_as_slow, monkeypatch):
    timed = Effort(3600, "networks trained", {"shard": 50}, timed=True)
    assert forecast([*fits(range(5000), 4), timed], 0, 8) == (
        "still to do: 50 networks trained, 5,000 people fitted, in about 112 hours of CPU time. "
        "Expect to wait 14 hours on 8 cores."
    )
    monkeypatch.setattr(progress, "pace", lambda: Pace(2, 1.5, 3))
    assert forecast([Effort(20, in_vectors=10)], 10, 2) == (
        "still to do: about 60 s of CPU time, of which 10 s is compiling. Expect to wait 90 s on "
        "2 cores, while the machine is this busy."
    )


def test_a_person_is_done_with_their_last_model_and_the_pace_is_the_runs_own(twice_as_slow):
    done, left = fits([0], 2) + fits([1], 1), fits([1], 1) + fits([2], 2)
    assert tally(done, left) == ["1 of 3 people fitted"]
    assert time_left([], left, 5, 2) == ["about 30 s left"]
    assert time_left([], left, 5, None) == []  # in a cluster's queue
    assert time_left(done, left, 600, None) == ["about 10 minutes left"]


def test_the_console_counts_networks_and_people_and_snakemakes_own_is_a_flag_away(project):
    few_people(2).to_csv(project.folder / "trials.csv", index=False)
    data = {"trials": "trials.csv", "between": [], "models": ["memory", "random"]} | TINY_FITS
    targets = ["results/adaptation/a/networks.csv", "results/alignment/d/fits.csv"]

    def run(networks, *options):
        experiments = {"a": TINY_EXPERIMENT | {"networks": networks}}
        project.configure(
            adaptation={"experiments": experiments}, alignment={"datasets": {"d": data}}
        )
        project.run(*targets, *options)
        return project.console

    first, second = re.findall("still to do: .*", console := run(2))
    assert "4 networks trained" in first and "leaves out whoever is new in d" in first
    assert "2 people fitted" in second and "leaves out" not in second
    assert "4 of 4 networks trained, 2 of 2 people fitted." in console
    assert re.search("the run used .* of CPU time, and the forecast was", console)
    assert "jobid" not in console and "jobid" in project.log
    assert "still to do: 2 networks trained, in about" in (console := run(3, "-p"))
    assert console.count("rule train_shard:") == 2


WITH_A_COLUMN = """
from relatum.modelling.models.built_in.memory import *
COLUMNS = ["delay"]
"""


def test_kernels_are_compiled_once_by_their_own_rule_and_only_when_needed(project, tmp_path):
    few_people(2).assign(delay=0.5).to_csv(project.folder / "trials.csv", index=False)
    project.write("own.py", WITH_A_COLUMN)

    def run(cache, *models, seed=0):
        data = {"trials": "trials.csv", "between": [], "models": list(models)}
        project.configure(seed=seed, custom_models={"own": "own.py"}, datasets={"d": data})
        env = {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        ran = project.run("results/datasets/d/fits.csv", env=env)
        return ran["fit_model"], project.compiled, re.findall(r"compiling (.*?)\.", project.console)

    assert run("first", "own") == (2, 1, ["the model `own`"])
    assert "is compiling" in project.console
    assert run("first", "own", seed=1) == (2, 0, [])
    assert "compiling" not in project.console
    # With an empty cache, stored fits neither run again nor have their kernels compiled.
    few_people(3).assign(delay=0.5).to_csv(project.folder / "trials.csv", index=False)
    project.run("results/datasets/d/people/data")  # so that the first plan has all the jobs
    assert run("second", "own", seed=1) == (1, 1, ["the model `own`"])
    assert run("third", "own", "random", seed=1) == (3, 0, [])
