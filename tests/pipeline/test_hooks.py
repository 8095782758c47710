"""Our patches to Snakemake. test_faults.py and test_leftovers.py have those on what is current."""

import json
import re
import subprocess
from types import SimpleNamespace

import pytest
import snakemake.api  # noqa: F401 (its other modules import each other in a circle)
import yaml
from hypothesis import given
from hypothesis import strategies as st
from snakemake.deployment.conda import Conda

from relatum.pipeline import environment
from relatum.pipeline.submissions import packed
from support import ROOT, TINY_EXPERIMENT, Project, copy_workflow

PROFILE = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
GROUPS = ["--groups", *(f"{rule}={group}" for rule, group in PROFILE["groups"].items())]
# It prints what each submission would ask for on its first and last try, after packing again.
REQUESTS = """
from snakemake.scheduling.job_scheduler import JobScheduler

def schedule(scheduler):
    import json
    scheduler.workflow.dag.update_groups()
    for each in scheduler.workflow.dag.get_jobs_or_groups():
        if scheduler.workflow.dag.needrun(next(iter(each)) if each.is_group() else each):
            asked = [each.groupid if each.is_group() else each.name, len(each)]
            for each.attempt in (1, 3):
                asked.append(each.resources.get("runtime", 0))
            print("REQUEST", json.dumps([*asked, each.resources.get("gpu", 0)]))
    return True

JobScheduler.schedule = schedule
"""
# It asks a limited scheduler to wake a hundred times, and prints how many timers wait.
TIMERS = """
import threading, types
from snakemake.scheduling.job_scheduler import JobScheduler

for free in (100, 0):
    limit = types.SimpleNamespace(max_jobs=100, get_free_jobs=lambda: free)
    scheduler = types.SimpleNamespace(job_rate_limiter=limit, _open_jobs=threading.Semaphore(0))
    for _ in range(100):
        JobScheduler._schedule_reevalutation(scheduler, 0.5)
    print("TIMERS", sum(isinstance(each, threading.Timer) for each in threading.enumerate()))
print("WOKEN", scheduler._open_jobs.acquire(timeout=60))
"""
LATE_REFUSAL = """
from relatum.core.errors import InputError

def refuse(wait_for):
    wait_for("early")
    raise InputError("too late")

checkpoint early:
    output: touch("results/early")

rule late:
    input: from_wildcards(refuse, checkpoints)
"""


def spied_on(folder, spy):
    project = Project(folder, copy_workflow(folder), warm=True)
    project.write("Snakefile", (ROOT / "Snakefile").read_text() + spy)
    return project


def requests(project, *options):
    project.run("--dry-run", *GROUPS, *options, cores=1)
    return [json.loads(each) for each in re.findall("REQUEST (.*)", project.console)]


def test_a_limit_on_submissions_keeps_one_timer_at_most(tmp_path):
    project = spied_on(tmp_path, TIMERS).configure()
    project.run("--list-rules")
    assert re.findall("(?:TIMERS|WOKEN) (.*)", project.console) == ["0", "1", "True"]


@pytest.mark.parametrize("activates", [True, False])
def test_a_job_gets_the_python_of_its_conda_environment_or_stops(tmp_path, monkeypatch, activates):
    """This activation puts the environment behind another Python, as conda's may."""
    monkeypatch.setattr(Conda, "shellcmd", Conda.shellcmd)  # to be put back
    environment._hold_jobs_to_their_environments()
    for name in ("other", "hers"):
        Project(tmp_path).write(f"{name}/bin/python", f"#!/bin/sh\necho {name}")
        (tmp_path / name / "bin/python").chmod(0o755)
    activation = 'export CONDA_PREFIX="$1" PATH="$PATH:$1/bin"' if activates else "false"
    (tmp_path / "activate").write_text(activation)
    conda = SimpleNamespace(bin_path=lambda: str(tmp_path))
    command = f'PATH="{tmp_path}/other/bin"; {Conda.shellcmd(conda, f"{tmp_path}/hers", "python")}'
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == ((0, "hers\n") if activates else (1, ""))


def test_a_job_that_the_cluster_would_end_is_refused_with_the_line_to_add(project):
    experiments = {"a": TINY_EXPERIMENT | {"networks": 500, "pairs": 1000, "steps": 100}}
    project.configure(adaptation={"shard_size": 500, "experiments": experiments})
    options = ("results/adaptation/a/networks.csv", "--dry-run", "--config")
    project.run(*options, "submission_hours=0.1")  # no cluster, and so no limit
    said = project.refusal(*options, "submission_hours=0.1", *GROUPS)
    assert "2 jobs of train_shard would take longer than the 0.1 hours" in said
    hours = re.search(r"^submission_hours: (\d+)$", said, re.MULTILINE)[1]
    project.run(*options, f"submission_hours={hours}", *GROUPS)


def test_a_refusal_after_a_checkpoint_shows_its_message(tmp_path):
    project = spied_on(tmp_path, LATE_REFUSAL).configure()
    said = project.refusal("late")
    assert "relatum: too late" in said and "user request" not in said and "stopped" not in said


@given(st.lists(st.integers(1, 50)), st.integers(1, 8), st.integers(1, 100))
def test_packs_keep_every_member_within_their_limits(members, most, minutes):
    packs = list(packed(members, float, most, minutes))
    assert [each for pack in packs for each in pack] == members
    assert all(len(pack) == 1 or (len(pack) <= most and sum(pack) <= minutes) for pack in packs)
    for pack, following in zip(packs, packs[1:], strict=False):  # noqa: RUF007
        assert len(pack) == most or sum(pack) + following[0] > minutes


def test_one_groups_size_leaves_the_others_and_no_try_passes_the_hours(tmp_path):
    study = {"shard_size": 1, "experiments": {"a": TINY_EXPERIMENT | {"networks": 10}}}
    project = spied_on(tmp_path, REQUESTS).configure(adaptation=study)
    found = requests(project, "--group-components", "training=5")
    assert [size for name, size, *_ in found if name == "training"] == [10] * 4
    assert len([name for name, *_ in found if name == "figures"]) == 1

    found = requests(project, "--config", "submission_hours=0.5")
    assert {tuple(rest) for name, *rest in found if name == "training"} == {
        (6, 12, 30, 0),  # three shards of 3 minutes, and their stimuli
        (4, 8, 30, 0),
    }
    assert max(last for *_, last, _ in found) == 30


@pytest.mark.slow
def test_no_request_for_the_papers_passes_twelve_hours(tmp_path):
    config = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    config["adaptation"] |= {"engine": "torch", "device": "cuda"}
    config["alignment"]["datasets"]["simulated"]["extras"] = ["evidence"]
    project = spied_on(tmp_path, "").configure(**config)
    project.run("results/alignment/simulated/people/data")
    project.write("Snakefile", (ROOT / "Snakefile").read_text() + REQUESTS)
    found = requests(project)
    assert {"training", "network_fits", "network_evidence"} <= {name for name, *_ in found}
    assert max(first for _, _, first, *_ in found) <= 6 * 60
    assert max(last for *_, last, _ in found) <= 12 * 60
    on_gpu = {name for name, *_, gpu in found if gpu}
    assert on_gpu == {"training"}
