"""What a run has still to do, in networks and people, and how long that will take."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from snakemake.io import is_flagged

from relatum.core.effort import Effort, duration
from relatum.core.errors import listing
from relatum.pipeline.adapters import Refusal, from_wildcards
from relatum.pipeline.run import Run
from relatum.pipeline.terminal import Terminal

TABLE_OR_FIGURE = Effort(1.2)
SETTLED = 0.03  # the share of the work after which the run's own pace tells most


def counts(efforts: Iterable[Effort]) -> dict[str, int]:
    """How many networks or people, by unit. A subject counts once, however many jobs it has."""
    subjects: dict[str, dict[str, int]] = defaultdict(dict)
    for effort in efforts:
        for key, count in effort.subjects.items():
            subjects[effort.unit][key] = max(count, subjects[effort.unit].get(key, 0))
    return {unit: sum(each.values()) for unit, each in sorted(subjects.items())}


def estimate(efforts: Sequence[Effort], cores: int | None) -> str:
    """The line that gives the work ahead. `cores` is None on a cluster, whose queue decides."""
    seconds = sum(each.seconds_here() for each in efforts)
    what = "".join(f"{count:,} {unit}, " for unit, count in counts(efforts).items())
    total = (
        f"{seconds / 3600:,.1f} core-hours"
        if seconds >= 3600
        else f"{duration(seconds)} of one core"
    )
    text = f"still to do: {what}{'in ' if what else ''}about {total} on this machine"
    if cores and cores > 1:
        text += f", or {duration(seconds / cores)} on {cores} cores"
    unknown = dict.fromkeys(each.unknown for each in efforts if each.unknown)
    return f"{text}. That leaves out {'; '.join(unknown)}." if unknown else f"{text}."


def tally(done: Sequence[Effort], left: Sequence[Effort]) -> list[str]:
    """Phrases such as "3 of 20 networks trained"."""
    every, waiting = counts([*done, *left]), counts(left)
    return [f"{n - waiting.get(unit, 0):,} of {n:,} {unit}" for unit, n in every.items()]


def time_left(
    done: Sequence[Effort], left: Sequence[Effort], elapsed: float, cores: int | None
) -> list[str]:
    """A phrase for the time ahead, or none while that cannot be told."""
    spent, ahead = (sum(each.seconds_here() for each in group) for group in (done, left))
    pace = elapsed / spent if spent > SETTLED * (spent + ahead) else cores and 1 / cores
    least = "at least" if any(each.unknown for each in left) else "about"
    return [f"{least} {duration(ahead * pace)} left"] if ahead and pace else []


class Progress:
    """Tells the terminal how far a run has come."""

    def __init__(self, run: Run, terminal: Terminal) -> None:
        self.terminal, self.hours = terminal, run.config.submission_hours
        studies = run.studies.values()
        self.estimates = {
            rule: from_wildcards(f) for it in studies for rule, f in it.estimates().items()
        }
        self.forecasts = {rule: f for it in studies for rule, f in it.forecasts().items()}
        self.workflow: Any = None
        self._efforts: dict[Any, list[Effort]] = {}  # as they were before each job began
        self._blind: set[Any] = set()  # jobs whose people only reading will count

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
        finished = filter(self.workflow.dag.finished, self._efforts)
        return [effort for job in finished for effort in self._efforts[job]]

    def _left(self) -> list[Effort]:
        return [effort for job in self.workflow.dag.needrun_jobs() for effort in self._of(job)]

    def _cores(self) -> int | None:
        """None on a cluster. A dry run shows that only by its groups."""
        has_groups = self.workflow.dryrun and self.workflow.group_settings.overwrite_groups
        return None if self.workflow.non_local_exec or has_groups else self.workflow.cores

    def _announce(self, aloud: bool) -> None:
        if (left := self._left()) and aloud:
            self.terminal.say(estimate(left, self._cores()))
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
            self._announce(any(not it.seconds for job in listed for it in self._efforts[job]))
        if self.terminal.is_due():
            done, left, elapsed = self._done(), self._left(), time.monotonic() - self.started
            if parts := time_left(done, left, elapsed, self._cores()) + tally(done, left):
                self.terminal.status(", ".join(parts))

    def end(self) -> None:
        """Give the final count."""
        if self.workflow and (parts := tally(self._done(), self._left())):
            self.terminal.say(f"{', '.join(parts)}.")


def _awaits_people(job: Any) -> bool:
    return any(is_flagged(each, "checkpoint_target") for each in job.input)
