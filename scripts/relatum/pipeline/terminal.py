"""The console of a run: our lines, and of Snakemake's only what needs reading.

Snakemake's log file has all of its output, and so has the console with `-p` or `--verbose`.
"""

import logging
import shutil
import sys
import time
from typing import Any

from snakemake.logging import logger

from relatum.pipeline.adapters import Refusal
from relatum.pipeline.interrupts import STOPPED

ROUTINE_EVENTS = {
    *("workflow_started", "resources_info", "run_info", "job_info", "group_info"),
    *("job_started", "job_finished", "progress"),
}
ROUTINE_LINES = (
    *("Building DAG", "Using shell", "Conda environments: ignored", "Group jobs: inactive"),
    *("Select jobs", "Updating checkpoint", "Removing temporary output", "Activating conda"),
    *("Job rate limit", "DAG of jobs will be updated", "Some jobs were triggered by provenance"),
    *("Rules with provenance", "Shutting down, this might", "Complete log(s)"),
    *("Would remove temporary output", "Assuming unrestricted shared filesystem"),
)
ROUTINE_PARTS = (
    " has been submitted with SLURM jobid ",
    " jobs have missing provenance",  # stored results, which go by their names
)
MOST_BLOCKS = 30  # jobs that a dry run shows one by one
PAUSE = 60  # seconds between lines of progress, where they cannot be written over


class Terminal(logging.Filter):
    """Filters Snakemake's console, and writes the line of progress."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self.workflow, settings = workflow, workflow.output_settings
        self.is_brief = not (settings.verbose or settings.printshellcmds)
        self.is_silent = any(each.name in ("ALL", "PROGRESS") for each in settings.quiet or ())
        self.is_live = self.is_brief and sys.stderr.isatty()
        self._has_status, self._has_counted, self._shown = False, False, time.monotonic()
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and workflow.is_main_process:
                handler.addFilter(self)

    def _shows_jobs(self) -> bool:
        return self.workflow.dryrun and len(self.workflow.dag) <= MOST_BLOCKS

    def filter(self, record: logging.LogRecord) -> bool:
        """Whether to show one of Snakemake's messages. Some get a line of ours in their place."""
        event, text = str(getattr(record, "event", "")), str(record.msg)
        if text.startswith("Terminating processes") and isinstance(sys.exception(), Refusal):
            self._clear()  # the scheduler takes a refusal for Ctrl-C, and drops its message
            print(sys.exception(), file=sys.stderr, flush=True)
            return False
        if not self.is_brief:
            return True
        if event in ("job_info", "group_info") or text.startswith("Reasons:"):
            return self._shows_jobs()
        if event == "run_info" and self.workflow.dryrun:  # the count of jobs, which comes twice
            is_first, self._has_counted = not self._has_counted, True
            return is_first
        is_routine = text.startswith(ROUTINE_LINES) or any(it in text for it in ROUTINE_PARTS)
        if event in ROUTINE_EVENTS or is_routine:
            return False
        if "CalledProcessError" in text and "run_job.py" in text:  # the job has said why
            if "SIGINT" in text:  # a job may get Ctrl-C before Snakemake does
                STOPPED.set()
            return False
        if STOPPED.is_set() and record.levelno >= logging.ERROR:
            return False
        if event == "job_error":
            fields = vars(record)
            self._write(f"{fields['rule_name']} failed. Its log is {', '.join(fields['log'])}")
            return False
        self._clear()
        return True

    def _clear(self) -> None:
        if self._has_status:
            sys.stderr.write("\r\033[K")
            self._has_status = False

    def _write(self, line: str) -> None:
        self._clear()
        print(f"relatum: {line}", file=sys.stderr, flush=True)

    def say(self, *lines: str) -> None:
        """Write lines to the console and to Snakemake's log."""
        for line in lines:
            logger.info(f"relatum: {line}")

    def is_due(self) -> bool:
        """Whether it is time for another line of progress."""
        pause = 0.5 if self.is_live else PAUSE
        return not self.is_silent and time.monotonic() - self._shown >= pause

    def status(self, line: str) -> None:
        """Show a line of progress, over the last one if the console allows."""
        self._shown = time.monotonic()
        if not self.is_live:
            self._write(line)
            return
        width = shutil.get_terminal_size().columns - 1
        print(f"\r\033[K{line[:width]}", end="", file=sys.stderr, flush=True)
        self._has_status = True
