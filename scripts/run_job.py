"""What every rule runs. It lies beside the library, so that no job needs that installed."""

import signal

if __name__ == "__main__":
    # Ctrl-C ends a job at once, in compiled code too, and with no traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    from relatum.core.loading import watch

    watch()  # before the job's own code is imported

    from relatum.core.job import run

    run()
