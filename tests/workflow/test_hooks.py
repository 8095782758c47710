"""Where we reach into Snakemake."""

import json
import re

import pytest
import snakemake.api  # noqa: F401 (its other modules import each other in a circle)
import yaml
from hypothesis import given
from hypothesis import strategies as st

from relatum.workflow.submissions import packed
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


@pytest.mark.thorough
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_no_request_for_the_papers_passes_twelve_hours(tmp_path, device):
    config = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    config["adaptation"] |= {"engine": "torch", "device": "cuda"} if device == "cuda" else {}
    config["alignment"]["datasets"]["simulated"]["extras"] = ["evidence"]
    project = spied_on(tmp_path, "").configure(**config)
    project.run("results/alignment/simulated/people/data")
    config["alignment"]["device"] = device
    project.configure(**config).write("Snakefile", (ROOT / "Snakefile").read_text() + REQUESTS)
    found = requests(project)
    assert {"training", "network_fits", "network_evidence"} <= {name for name, *_ in found}
    assert max(first for _, _, first, *_ in found) <= 6 * 60
    assert max(last for *_, last, _ in found) <= 12 * 60
    on_gpu = {name for name, *_, gpu in found if gpu}
    assert on_gpu == ({"training", "network_evidence"} if device == "cuda" else set())
