"""The shipped profile on a real one-node Slurm, which with_slurm.sh starts."""

import os
import re
import subprocess

import pytest

from support import ROOT, TINY_EXPERIMENT, TINY_FITS, Project

pytestmark = pytest.mark.slurm
PROFILE = (
    *("--profile", ROOT / "workflow/profiles/slurm", "--latency-wait", "2"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "1"),
)


@pytest.fixture(autouse=True)
def private_slurm():
    assert os.environ.get("PRIVATE_SLURM"), "use `make test-slurm`, never a real cluster"


def submissions(project):
    """What Slurm recorded of each job that this project submitted."""
    lines = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True)
    return [
        dict(re.findall(r"(\w+)=(\S*)", line))
        for line in lines.splitlines()
        if f"WorkDir={project.folder}" in line
    ]


def both_ways(folder, config):
    return [
        Project(folder / it, warm=it == "local").configure(**config) for it in ("local", "cluster")
    ]


def minutes(submission):
    days, _, time = submission["TimeLimit"].rpartition("-")
    hours, rest, _ = map(int, time.split(":"))
    return 60 * (24 * int(days or 0) + hours) + rest


def test_a_grouped_run_gives_the_local_tables(tmp_path):
    """Its checkpoints end while groups are running."""
    data = {
        "simulate": {"participants": 2, "models": ["memory"]},
        "models": ["regression", "random"],
    }
    config = {
        "submission_hours": 0.75,
        "adaptation": {"experiments": {"a": TINY_EXPERIMENT}},
        "alignment": {"datasets": {"d": data | TINY_FITS}},
    }
    local, cluster = both_ways(tmp_path, config)
    tables = ["adaptation/a/networks.csv", "alignment/d/fits.csv"]
    targets = [f"results/{name}" for name in tables]
    jobs = local.run(*targets)
    cluster.run(*targets, *PROFILE, cores=None)
    for name in tables:
        assert cluster.result(name).read_text() == local.result(name).read_text()
    submitted = submissions(cluster)
    assert (jobs.total(), len(submitted)) == (14, 9)  # 4 training jobs are one, and 4 fits two
    assert {(each["NumCPUs"], each["JobState"]) for each in submitted} == {("1", "COMPLETED")}
    assert max(map(minutes, submitted)) <= 45
    assert not [each for each in submitted if "TresPerJob" in each or "TresPerNode" in each]
