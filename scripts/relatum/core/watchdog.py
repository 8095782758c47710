"""End a job whose user's code never returns, and name that code.

The watch is kept by a process of its own, since a compiled loop answers neither a signal nor
another thread. That process runs this file, and gets a line as each call begins and ends.
"""

import faulthandler
import os
import select
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO

MINUTES = "RELATUM_TIMEOUT_MINUTES"  # a variable, so that a change to it re-runs nothing
_CONSOLES: list[IO[str]] = []
_CALLS: list[str] = []  # those under way


def enable(console: IO[str]) -> None:
    """Only jobs are watched. In a notebook, its user can see a stall and interrupt it."""
    if MINUTES in os.environ:
        _CONSOLES.append(console)


@cache
def _pipe() -> IO[bytes]:
    import subprocess

    faulthandler.register(signal.SIGUSR1)
    command = [sys.executable, "-IS", __file__, str(os.getpid()), os.environ[MINUTES]]
    watcher = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=_CONSOLES[0])
    assert watcher.stdin
    return watcher.stdin


@contextmanager
def timed(call: str) -> Iterator[None]:
    """`call` starts the sentence that says it has not returned."""
    if not _CONSOLES:
        yield
        return
    _CALLS.append(" ".join(call.split())[:1000])
    _pipe().write(f"{_CALLS[-1]}\n".encode())
    try:
        yield
    finally:
        _CALLS.pop()
        _pipe().write(f"{''.join(_CALLS[-1:])}\n".encode())


def _watch(job: int, minutes: float) -> None:
    """Time is counted in ticks, so that a laptop's sleep or a stopped job does not add to it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    call, waited, tick = "", 0.0, min(1, 60 * minutes)
    while not call or waited < 60 * minutes:
        if os.getppid() != job:  # it has ended, and its id may be another's by now
            return
        if not select.select([0], [], [], tick)[0]:
            waited += tick
        elif lines := os.read(0, 1 << 20).splitlines():
            call, waited = lines[-1].decode(errors="replace"), 0
        else:
            return
    message = (
        f"\nrelatum: {call} has not returned after {minutes:g} minutes, so its job was ended. The "
        "job's log shows the line. If it is only slow, raise `timeout_minutes`.\n"
    )
    for destination in (sys.stdout, sys.stderr):
        print(message, file=destination, flush=True)
    os.kill(job, signal.SIGUSR1)
    time.sleep(0.5)
    os.kill(job, signal.SIGKILL)


if __name__ == "__main__":
    _watch(int(sys.argv[1]), float(sys.argv[2]))
