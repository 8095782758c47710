"""Pack a cluster's short jobs into groups by their time.

Snakemake packs by number alone. It also packs again after each checkpoint, and then merges whole
groups, those that are running too.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from snakemake.dag import DAG
from snakemake.jobs import GroupJob
from snakemake.resources import GroupResources
from snakemake.scheduling.job_scheduler import JobScheduler

from relatum.core.sources import reachable
from relatum.pipeline.patching import Method, patch

T = TypeVar("T")
# The most members of the profile's groups. Snakemake's `--group-components` sets some of these.
SIZES = {
    "training": 10,
    **dict.fromkeys(("network_fits", "network_evidence"), 30),
    **dict.fromkeys(("other_fits", "other_evidence"), 50),
    "figures": 20,
}


def packed(
    members: Sequence[T], minutes: Callable[[T], float], most: int, most_minutes: float
) -> Iterator[list[T]]:
    """In order. A member that is too long by itself goes alone."""
    pack: list[T] = []
    total = 0.0
    for member in members:
        if pack and (len(pack) == most or total + minutes(member) > most_minutes):
            yield pack
            pack, total = [], 0
        pack.append(member)
        total += minutes(member)
    if pack:
        yield pack


def _members(dag: Any, jobs: list[Any]) -> Iterator[set[Any]]:
    """Jobs of a group that depend on each other are one member."""
    left = set(jobs)

    def neighbours(job: Any) -> list[Any]:
        near = (*dag.dependencies[job], *dag.depending[job])
        return [each for each in near if each in left and each.group == job.group]

    for job in sorted(jobs, key=lambda each: [*each.output]):
        if job in left:
            member = reachable([job], neighbours)
            left -= member
            yield member


def _minutes(jobs: set[Any]) -> float:
    return sum(job.resources.get("runtime", 0) for job in jobs)


def pack_groups(hours: float) -> None:
    """A group is filled to half of the hours, so that a retry can double its time."""

    @patch(DAG, "update_groups")
    def update_groups(_: Method, dag: Any) -> None:
        waiting = set(dag.needrun_jobs())
        # A running group's members stop waiting one by one, as their outputs appear.
        intact = {it for it in set(dag._group.values()) if it in dag._running or it.jobs <= waiting}
        dag._group = {job: group for group in intact for job in group.jobs}
        new = [job for job in waiting if job.group is not None and job not in dag._group]
        kinds = defaultdict(list)
        for member in _members(dag, new):
            on_gpu = any(job.resources.get("gpu") for job in member)
            kinds[next(iter(member)).group, on_gpu].append(member)
        sizes = SIZES | dict(dag.workflow.group_settings.group_components)
        for (name, _gpu), members in kinds.items():
            for pack in packed(members, _minutes, sizes.get(name, 1), 30 * hours):
                group = GroupJob(name, frozenset().union(*pack), dag.workflow.global_resources)
                group.finalize()
                dag._group |= dict.fromkeys(group.jobs, group)
        dag._check_groups()

    @patch(GroupResources, "basic_layered")
    def resources(original: Method, *args: Any, **kwargs: Any) -> dict[str, Any]:
        found = original(*args, **kwargs)
        if "runtime" in found:
            found["runtime"] = min(found["runtime"], int(60 * hours))
        return found


def keep_one_timer() -> None:
    """Snakemake's limit on submissions starts one more repeating timer whenever a job ends, until
    the scheduler fills a core. One timer does, and only just after a submission.

    The method is private, but the only other way is to drop a limit that a cluster may demand.
    """
    waiting = threading.Lock()

    @patch(JobScheduler, "_schedule_reevalutation")
    def wake_later(original: Method, scheduler: Any, seconds: float) -> None:
        def wake() -> None:
            waiting.release()
            original(scheduler, 0)

        limit = scheduler.job_rate_limiter
        if limit.get_free_jobs() < limit.max_jobs and waiting.acquire(blocking=False):
            threading.Timer(seconds, wake).start()
