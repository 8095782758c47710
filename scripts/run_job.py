"""What every rule runs. It lies beside the library, so that no job needs that installed."""

from relatum.core.loading import watch

if __name__ == "__main__":
    watch()  # before the job's own code is imported

    from relatum.core.job import run

    run()
