"""Ctrl-C stops a run with no traceback, and says how to go on."""

import atexit
import logging
import signal
import sys
import threading
import warnings

STOPPED = threading.Event()


def handle_ctrl_c() -> None:
    """Snakemake cancels its jobs and lifts its lock on an exit, as on a KeyboardInterrupt."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # and so is not ignored
        signal.signal(signal.SIGINT, _stop)
    atexit.register(_say_how_to_go_on)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # `relatum run` has held it back


def _stop(*_: object) -> None:
    STOPPED.set()
    # Both would complain of the tasks that Snakemake now abandons.
    logging.getLogger("asyncio").disabled = True
    warnings.simplefilter("ignore")
    sys.exit(128 + signal.SIGINT)


def _say_how_to_go_on() -> None:
    if STOPPED.is_set():
        print(
            "relatum: the run was stopped. What is finished is kept. To go on, give the same "
            "command again.",
            file=sys.stderr,
        )
