"""The shipped profile on a real one-node Slurm, which with_slurm.sh starts."""

import os
import re
import subprocess

import pytest

from collecting import PILOT, collected
from every_rule import FROZEN, WHOLE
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


@pytest.mark.thorough
def test_every_kind_of_rule_runs_once_within_the_hours_and_gives_the_local_tables(tmp_path):
    """Its checkpoints end while groups are running. Figures are left to the last of the targets."""
    local, cluster = both_ways(tmp_path, WHOLE | {"submission_hours": 0.75})
    tables = [
        *("adaptation/kept/layers.csv", "adaptation/kept/pairs/trials.csv"),
        *("adaptation/own/changes.csv", "adaptation/branches/conditions.csv"),
        *(f"alignment/d/{it}/verdicts.csv" for it in ("evidence", "impostors", "power")),
        *("alignment/d/evidence/population.csv", "alignment/d/recovery/evidence_verdicts.csv"),
        *("adaptation/searched/thresholds.csv", "adaptation/searched/tables.tex"),
        *("alignment/d/follow_ups.csv", "adaptation/kept/figures/inside.csv"),
    ]
    targets = [f"results/{name}" for name in tables]
    for project in (local, cluster):
        project.write("mine.py", FROZEN)
    assert cluster.run(*targets, *PROFILE, cores=None) == local.run(*targets)
    for name in tables:
        assert cluster.result(name).read_text() == local.result(name).read_text()
    submitted = submissions(cluster)
    assert {each["JobState"] for each in submitted} == {"COMPLETED"}
    assert max(map(minutes, submitted)) == 45
    assert not cluster.run(*targets, *PROFILE, cores=None)


@pytest.mark.thorough
def test_collected_data_are_read_and_exported(tmp_path):
    project = Project(tmp_path).configure(alignment={"datasets": {"pilot": PILOT}})
    collected(project.folder, people=2)
    jobs = project.run("results/alignment/pilot/psych-ds", *PROFILE, cores=None)
    assert {"read_collected", "export_psych_ds"} <= set(jobs)
    assert len(submissions(project)) == jobs.total()


def test_a_grouped_run_gives_the_local_tables(tmp_path):
    data = {
        "simulate": {"participants": 2, "models": ["memory"]},
        "models": ["regression", "random"],
    }
    config = {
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
    assert not [each for each in submitted if "TresPerJob" in each or "TresPerNode" in each]


@pytest.mark.thorough
def test_only_gpu_rules_ask_for_a_gpu_and_a_retry_asks_for_more_memory(tmp_path):
    """The node's GPUs are pretend, so the jobs that get one then fail."""
    data = {
        "simulate": {"participants": 1, "models": ["memory"]},
        "models": ["regression", "random"],
    }
    on_gpu = {"engine": "torch", "device": "cuda"}
    experiment = TINY_EXPERIMENT | {"grid": {"alpha": [0.5]}}
    project = Project(tmp_path).configure(
        adaptation=on_gpu | {"experiments": {"a": experiment}},
        alignment=on_gpu | {"datasets": {"d": data | TINY_FITS}},
    )
    targets = ["results/adaptation/a/networks.csv", "results/alignment/d/fits.csv"]
    no_card = {"CUDA_VISIBLE_DEVICES": ""}
    assert project.attempt(*targets, *PROFILE, "--retries", "1", cores=None, env=no_card).returncode
    by_rule = {}
    for each in submissions(project):
        by_rule.setdefault(each["Comment"], []).append(each)
    failed = {name for name, jobs in by_rule.items() if jobs[0]["JobState"] == "FAILED"}
    asking = {name: jobs for name, jobs in by_rule.items() if "TresPerJob" in jobs[0]}
    assert len(asking) == 2 < len(by_rule)
    assert failed == set(asking)
    for first, second in asking.values():
        assert first["TresPerJob"].endswith("gpu:1")
        assert first["MinMemoryNode"] != second["MinMemoryNode"]
    log = next(project.folder.glob("logs/adaptation/a/train_shard/*.log"))
    assert "finds no CUDA GPU" in log.read_text()
