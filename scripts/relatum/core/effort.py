"""What a costly job will take. A run's estimate, its progress and a cluster's requests use it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

MARGIN = 5  # of a cluster's request, since an older CPU takes three to four times as long
REFERENCE_LOOP = 0.011  # seconds of `_loop` on the reference machine, an AMD EPYC of Zen 5


@dataclass(frozen=True)
class Effort:
    """The expected time of one job, and the networks or people that it serves."""

    seconds: float  # on one core of the reference machine, unless `timed`
    unit: str = ""  # as in "3 of 20 networks trained"
    subjects: Mapping[str, int] = field(default_factory=dict)  # done once all their jobs are
    timed: bool = False  # on this machine
    unknown: str = ""  # words for what `seconds` leaves out

    def seconds_here(self) -> float:
        return self.seconds * (1 if self.timed else slowness())

    def minutes(self, least: float = 3) -> float:
        """To ask of a cluster."""
        return least + MARGIN * self.seconds / 60


Estimates = Mapping[str, Callable[..., Effort]]  # by rule, as functions of its wildcards
Forecasts = Mapping[str, Callable[..., list[Effort]]]


def _loop() -> float:
    start = time.thread_time()
    sum(len(str(number * number)) for number in range(80_000))
    return time.thread_time() - start


@cache
def slowness() -> float:
    """Of this machine, against the reference."""
    return min(_loop() for _ in range(5)) / REFERENCE_LOOP


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    for unit, size in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
