"""What a run has still to do, in networks and people, and how long that will take."""

import math
import os
import resource
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from snakemake.io import is_flagged

from relatum.core.effort import Effort, duration, pace
from relatum.core.errors import listing
from relatum.pipeline.adapters import Refusal, from_wildcards
from relatum.pipeline.run import Run
from relatum.pipeline.terminal import Terminal

# For the rules that have no estimate of their own: seconds, and more for each 100,000 trials.
TABLE = (0.65, 0.4)
OTHERS = {
    **dict.fromkeys(("generate_stimuli", "list_simulated", "list_impostors"), (0.2, 0)),
    **dict.fromkeys(("read_trials", "import_raw_logs", "export_tables"), (0.9, 2.8)),
    "list_participants": (0.45, 1.5),
    **dict.fromkeys(("select_models", "collect_evidence", "plan_hierarchy"), (1.1, 0.4)),
    "compare_evidence": (1.5, 3),
    "compile_kernels": (0, 0),  # which counts among the kernels that other jobs need
    "draw_figure": (1.5, 0.1),
    "write_report": (2.2, 0),
    "solve_simplified_model": (20, 0),
}
SCHEDULING = 0.03  # seconds that Snakemake spends on a job
BUSY = 1.3  # times as long by the clock as in CPU time
SETTLED = 0.03  # the share of the work after which the run's own pace tells most


def counts(efforts: Iterable[Effort]) -> dict[str, int]:
    """How many networks or people, by unit. A subject counts once, however many jobs it has."""
    subjects: dict[str, dict[str, int]] = defaultdict(dict)
    for effort in efforts:
        for key, count in effort.subjects.items():
            subjects[effort.unit][key] = max(count, subjects[effort.unit].get(key, 0))
    return {unit: sum(each.values()) for unit, each in sorted(subjects.items())}


def cpu_seconds(efforts: Iterable[Effort]) -> float:
    """The CPU time that these take on this machine."""
    return sum(each.seconds_here() for each in efforts)


def forecast(efforts: Sequence[Effort], compiling: float, cores: int | None) -> str:
    """The line that gives the work ahead. `cores` is None on a cluster, whose queue decides."""
    seconds = cpu_seconds(efforts) + compiling
    what = "".join(f"{count:,} {unit}, " for unit, count in counts(efforts).items())
    text = f"still to do: {what}{'in ' if what else ''}about {duration(seconds)} of CPU time"
    text += f", of which {duration(compiling)} is compiling." if compiling else "."
    if cores:
        busy = ", while the machine is this busy" if pace().crowding > BUSY else ""
        wait = duration(seconds * pace().crowding / cores)
        text += f" Expect to wait {wait} on {cores} core{'s' * (cores > 1)}{busy}."
    unknown = dict.fromkeys(each.unknown for each in efforts if each.unknown)
    return f"{text} That leaves out {'; '.join(unknown)}." if unknown else text


def _cpu_used() -> float:
    """By this process and the jobs that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in usages)


def tally(done: Sequence[Effort], left: Sequence[Effort]) -> list[str]:
    """Phrases such as "3 of 20 networks trained"."""
    every, waiting = counts([*done, *left]), counts(left)
    return [f"{n - waiting.get(unit, 0):,} of {n:,} {unit}" for unit, n in every.items()]


def time_left(
    done: Sequence[Effort], left: Sequence[Effort], elapsed: float, cores: int | None
) -> list[str]:
    """A phrase for the time ahead, or none while that cannot be told."""
    spent, ahead = cpu_seconds(done), cpu_seconds(left)
    is_settled = spent > SETTLED * (spent + ahead)
    rate = elapsed / spent if is_settled else cores and pace().crowding / cores
    least = "at least" if any(each.unknown for each in left) else "about"
    return [f"{least} {duration(ahead * rate)} left"] if ahead and rate else []


class Progress:
    """Tells the terminal how far a run has come."""

    def __init__(self, run: Run, terminal: Terminal) -> None:
        self.run, self.terminal, self.hours = run, terminal, run.config.submission_hours
        self.estimates = {rule: from_wildcards(f) for rule, f in run.estimates().items()}
        studies = run.studies.values()
        self.forecasts = {rule: f for it in studies for rule, f in it.forecasts().items()}
        self._trials = cache(run.datasets.trials)
        self.workflow: Any = None
        self.expected = 0.0  # CPU seconds of the whole run, as last announced
        self._efforts: dict[Any, list[Effort]] = {}  # as they were before each job began
        self._blind: set[Any] = set()  # jobs whose people only reading will count

    def _own(self, job: Any) -> Effort:
        if (rule := job.rule.name) in self.estimates:
            return self.estimates[rule](job.wildcards)
        (start, more), name = OTHERS.get(rule, TABLE), job.wildcards.get("name")
        trials = self._trials(name) if name in self.run.datasets.datasets else 0
        return Effort(start + more * trials / 1e5)

    def _of(self, job: Any) -> list[Effort]:
        if job not in self._efforts:
            found = [self._own(job), Effort(SCHEDULING)]
            if job.rule.name in self.forecasts and _awaits_people(job):
                found += self.forecasts[job.rule.name](job.wildcards.name)
                self._blind.add(job)
            self._efforts[job] = found if job.output else []
        return self._efforts[job]

    def _done(self) -> list[Effort]:
        finished = filter(self.workflow.dag.finished, self._efforts)
        return [effort for job in finished for effort in self._efforts[job]]

    def _compiled(self) -> list[Effort]:
        jobs = (it for it in self._efforts if it.rule.name == "compile_kernels")
        finished = filter(self.workflow.dag.finished, jobs)
        return [self.run.compiling.effort(job.wildcards.kernels) for job in finished]

    def _compiling_seconds(self, left: Iterable[Effort]) -> float:
        wiring, needed = self.run.compiling, {each.kernels for each in left if each.kernels}
        return cpu_seconds(wiring.effort(it) for it in needed if not wiring.are_cached(it))

    def _left(self) -> list[Effort]:
        return [effort for job in self.workflow.dag.needrun_jobs() for effort in self._of(job)]

    def _cores(self) -> int | None:
        """None on a cluster. A dry run shows that only by its groups."""
        has_groups = self.workflow.dryrun and self.workflow.group_settings.overwrite_groups
        if self.workflow.non_local_exec or has_groups:
            return None
        return min(self.workflow.cores, os.cpu_count() or 1)

    def _announce(self, aloud: bool) -> None:
        if (left := self._left()) and aloud:
            compiling = self._compiling_seconds(left)
            self.expected = _cpu_used() + cpu_seconds(left) + compiling
            self.terminal.say(forecast(left, compiling, self._cores()))
        if self._cores() is None:
            self._refuse_long_jobs()

    def _refuse_long_jobs(self) -> None:
        """The cluster would end each of their tries, and all that time would be lost."""
        jobs = filter(self._of, self.workflow.dag.needrun_jobs())
        hours = {job: self._of(job)[0].seconds_here() / 3600 for job in jobs}
        if long := [job.rule.name for job in hours if hours[job] > self.hours]:
            raise Refusal(
                f"relatum: {len(long):,} jobs of {listing(sorted(set(long)))} would take longer "
                f"than the {self.hours:g} hours that a submission may ask for. Make them smaller, "
                "as `shard_size` does, or add this line to the config:\n"
                f"submission_hours: {math.ceil(2 * max(hours.values()))}"
            )

    def begin(self, workflow: Any) -> None:
        """Give the estimate, once the jobs are known."""
        self.workflow = workflow
        self._announce(aloud=True)
        self.started, self._jobs = time.monotonic(), len(workflow.dag)

    def advance(self) -> None:
        """Take note that a job has finished."""
        if not self.workflow or self.workflow.dryrun:
            return
        if len(self.workflow.dag) != self._jobs:  # a checkpoint has added some
            self._jobs, waiting = len(self.workflow.dag), set(self.workflow.dag.needrun_jobs())
            listed, self._blind = self._blind - waiting, self._blind & waiting
            was_blind = any(not it.seconds for job in listed for it in self._efforts[job])
            self._trials.cache_clear()
            for job in waiting - self._blind:  # the sizes of its data may be known by now
                if job.rule.name not in self.estimates:
                    self._efforts.pop(job, None)
            self._announce(aloud=was_blind)
        if self.terminal.is_due():
            done, left, elapsed = self._done(), self._left(), time.monotonic() - self.started
            ahead = time_left(done + self._compiled(), left, elapsed, self._cores())
            if parts := ahead + tally(done, left):
                self.terminal.status(", ".join(parts))

    def end(self) -> None:
        """Give the final count, and the CPU time beside its forecast."""
        if self.workflow and (parts := tally(self._done(), self._left())):
            self.terminal.say(f"{', '.join(parts)}.")
        if self.expected and self._cores() and not self._left():
            used, expected = duration(_cpu_used()), duration(self.expected)
            self.terminal.say(f"the run used {used} of CPU time, and the forecast was {expected}.")


def _awaits_people(job: Any) -> bool:
    return any(is_flagged(each, "checkpoint_target") for each in job.input)
