"""What a run says of its cost, and of where it stands."""

import re

import pytest

from relatum.core import effort
from relatum.core.effort import Effort
from relatum.pipeline.progress import estimate, tally, time_left
from support import TINY_EXPERIMENT, TINY_FITS, few_people


@pytest.fixture
def twice_as_slow(monkeypatch):
    monkeypatch.setattr(effort, "slowness", lambda: 2)


def fits(people, models):
    return [Effort(10, "people fitted", {str(each): 1}) for each in people for _ in range(models)]


def test_the_estimate_is_one_total_for_this_machine(twice_as_slow):
    timed = Effort(3600, "networks trained", {"shard": 50}, timed=True)
    assert estimate([*fits(range(5000), 4), timed], 8) == (
        "still to do: 50 networks trained, 5,000 people fitted, in about 112.1 core-hours on this "
        "machine, or 14 hours on 8 cores."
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
    assert "jobid" not in console and "jobid" in project.log
    assert "still to do: 2 networks trained, in about" in (console := run(3, "-p"))
    assert console.count("rule train_shard:") == 2
