"""What a job will take. A run's forecast, its progress and a cluster's requests use it."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

MARGIN = 5  # of a cluster's request, since an older CPU takes three to four times as long
REFERENCE_LOOP = 0.0082  # seconds of `probe`'s loop on the reference machine, an AMD EPYC of Zen 5
KERNEL_START = 0.6  # seconds for a job to start, with numba and its cached kernels
NARROW_VECTORS = 1.25  # times as long as with AVX-512, for the networks' kernels


@dataclass(frozen=True)
class Effort:
    """The expected CPU time of one job, and the networks or people that it serves."""

    seconds: float  # on the reference machine, unless `timed`
    unit: str = ""  # as in "3 of 20 networks trained"
    subjects: Mapping[str, int] = field(default_factory=dict)  # done once all their jobs are
    timed: bool = False  # on this machine
    unknown: str = ""  # words for what `seconds` leaves out
    kernels: str = ""  # those that it needs compiled, named as in `pipeline/compiling.py`
    in_vectors: float = 0  # those of the `seconds` that depend on the width of the CPU's vectors

    def seconds_here(self) -> float:
        if self.timed:
            return self.seconds
        return pace().slowness * (self.seconds + self.in_vectors * (pace().vectors - 1))

    def minutes(self, least: float = 3) -> float:
        """To ask of a cluster."""
        return least + MARGIN * self.seconds / 60


Estimates = Mapping[str, Callable[..., Effort]]  # by rule, as functions of its wildcards
Forecasts = Mapping[str, Callable[..., list[Effort]]]


class Pace(NamedTuple):
    """How many times as long things take on this machine, as it is now."""

    slowness: float  # of its CPU time, against the reference machine's
    vectors: float  # on top of that, in the networks' kernels
    crowding: float  # of the clock, against CPU time, since other programs take turns


def instruction_sets() -> list[str]:
    """This CPU's extensions for vectors."""
    found = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return [*found.get("baseline", []), *found.get("found", [])]


_PROBES: list[tuple[float, float]] = []  # seconds of CPU time, and by the clock


def probe() -> None:
    """Time a short loop. A core may be slow for a moment, so a run does this at two moments."""
    for _ in range(4):
        cpu, clock = time.thread_time(), time.perf_counter()
        sum(len(str(number * number)) for number in range(80_000))
        _PROBES.append((time.thread_time() - cpu, time.perf_counter() - clock))


@cache
def pace() -> Pace:
    """As measured now, and by any earlier `probe`."""
    probe()
    cpu, clock = np.transpose(_PROBES)
    is_wide = any(it.startswith(("AVX512", "X86_V4")) for it in instruction_sets())
    vectors = 1 if is_wide and not os.getenv("NUMBA_CPU_NAME") else NARROW_VECTORS
    return Pace(np.quantile(cpu, 0.25) / REFERENCE_LOOP, vectors, max(clock.sum() / cpu.sum(), 1))


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    for unit, size in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{int(seconds < 10 * size)}f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
