"""What a run has still to do, in networks and people, and how long that will take."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from snakemake.io import is_flagged
from snakemake.jobs import Job

from relatum.core.effort import Effort, duration
from relatum.core.errors import listing
from relatum.workflow.adapters import wired
from relatum.workflow.patching import Method, instead_of
from relatum.workflow.run import Run
from relatum.workflow.terminal import Terminal

TABLE_OR_FIGURE = Effort(1.2)
SETTLED = 0.03  # the share of the work after which the run's own pace tells most


def counts(efforts: Iterable[Effort]) -> dict[str, int]:
    """By unit. A subject counts once, however many jobs it has."""
    subjects: dict[str, dict[str, int]] = defaultdict(dict)
    for effort in efforts:
        for key, count in effort.subjects.items():
            subjects[effort.unit][key] = max(count, subjects[effort.unit].get(key, 0))
    return {unit: sum(each.values()) for unit, each in sorted(subjects.items())}


def estimate(efforts: Sequence[Effort], cores: int | None) -> str:
    """`cores` is None on a cluster, whose queue decides."""
    seconds = sum(each.seconds_here() for each in efforts)
    what = "".join(f"{count:,} {unit}, " for unit, count in counts(efforts).items())
    total = (
        f"{seconds / 3600:,.1f} core-hours"
        if seconds >= 3600
        else f"{duration(seconds)} of one core"
    )
    text = f"still to do: {what}{'in ' * bool(what)}about {total} on this machine"
    if cores and cores > 1:
        text += f", or {duration(seconds / cores)} on {cores} cores"
    unknown = dict.fromkeys(each.unknown for each in efforts if each.unknown)
    return f"{text}." + f" That leaves out {'; '.join(unknown)}." * bool(unknown)


def tally(done: Sequence[Effort], left: Sequence[Effort]) -> list[str]:
    every, waiting = counts([*done, *left]), counts(left)
    return [f"{n - waiting.get(unit, 0):,} of {n:,} {unit}" for unit, n in every.items()]


def time_left(
    done: Sequence[Effort], left: Sequence[Effort], elapsed: float, cores: int | None
) -> list[str]:
    spent, ahead = (sum(each.seconds_here() for each in group) for group in (done, left))
    pace = elapsed / spent if spent > SETTLED * (spent + ahead) else cores and 1 / cores
    least = "at least" if any(each.unknown for each in left) else "about"
    return [f"{least} {duration(ahead * pace)} left"] if ahead and pace else []


class Progress:
    def __init__(self, run: Run, terminal: Terminal) -> None:
        self.terminal, self.hours, studies = (
            terminal,
            run.config.submission_hours,
            run.studies.values(),
        )
        self.estimates = {rule: wired(f) for it in studies for rule, f in it.estimates().items()}
        self.forecasts = {rule: f for it in studies for rule, f in it.forecasts().items()}
        self.workflow: Any = None
        self._efforts: dict[Any, list[Effort]] = {}  # as they were before each job began
        self._blind: set[Any] = set()  # jobs whose people only reading will count

        @instead_of(Job, "log_info")
        def log_info(usual: Method, job: Any, *given: Any, **named: Any) -> None:
            if terminal.shows_jobs or not terminal.workflow.dryrun:  # a dry run has no log file
                usual(job, *given, **named)

    def _of(self, job: Any) -> list[Effort]:
        if job not in self._efforts:
            rule = job.rule.name
            found = [
                self.estimates[rule](job.wildcards) if rule in self.estimates else TABLE_OR_FIGURE
            ]
            if rule in self.forecasts and _awaits_people(job):
                found += self.forecasts[rule](job.wildcards.name)
                self._blind.add(job)
            self._efforts[job] = found if job.output else []
        return self._efforts[job]

    def _done(self) -> list[Effort]:
        return [it for job in self.workflow.dag._finished for it in self._efforts.get(job, ())]

    def _left(self) -> list[Effort]:
        return [effort for job in self.workflow.dag.needrun_jobs() for effort in self._of(job)]

    def _cores(self) -> int | None:
        return (
            None
            if self.workflow.non_local_exec or self.workflow.dag._group
            else self.workflow.cores
        )

    def _announce(self) -> Iterator[str]:
        if left := self._left():
            yield estimate(left, self._cores())
        long = [
            job.rule.name
            for job in self.workflow.dag.needrun_jobs()
            if self._cores() is None
            and self._of(job)
            and self._of(job)[0].seconds_here() > 3600 * self.hours
        ]
        if long:
            yield (
                f"{len(long):,} jobs of {listing(sorted(set(long)))} may take longer than the "
                f"{self.hours:g} hours that `submission_hours` allows. Raise that, or make them "
                "smaller, as `shard_size` does."
            )

    def begin(self, workflow: Any) -> None:
        self.workflow = workflow
        self.terminal.say(*self._announce())
        self.started, self._jobs = time.monotonic(), len(workflow.dag)
        if workflow.dryrun:
            self.workflow = None

    def advance(self) -> None:
        if not self.workflow:
            return
        if len(self.workflow.dag) != self._jobs:  # a checkpoint has added some
            self._jobs, waiting = len(self.workflow.dag), set(self.workflow.dag.needrun_jobs())
            listed, self._blind = self._blind - waiting, self._blind & waiting
            uncounted = any(not it.seconds for job in listed for it in self._efforts[job])
            lines = list(self._announce())
            self.terminal.say(*lines * uncounted)
        if self.terminal.is_due():
            done, left, elapsed = self._done(), self._left(), time.monotonic() - self.started
            if parts := time_left(done, left, elapsed, self._cores()) + tally(done, left):
                self.terminal.status(", ".join(parts))

    def end(self) -> None:
        if self.workflow and (parts := tally(self._done(), self._left())):
            self.terminal.say(f"{', '.join(parts)}.")


def _awaits_people(job: Any) -> bool:
    return any(is_flagged(each, "checkpoint_target") for each in job.input)
