"""The console of a run: our lines, and of Snakemake's only what needs reading.

Snakemake's log file has all of its output, and so has the console with `-p` or `--verbose`.
"""

import logging
import shutil
import sys
import time
from typing import Any

from snakemake.logging import logger

ROUTINE_EVENTS = {
    *("workflow_started", "resources_info", "run_info", "job_info", "group_info"),
    *("job_started", "job_finished", "progress"),
}
ROUTINE_LINES = (
    *("Building DAG", "Using shell", "Conda environments: ignored", "Group jobs: inactive"),
    *("Select jobs", "Updating checkpoint", "Removing temporary output", "Activating conda"),
    *("Job rate limit", "DAG of jobs will be updated", "Some jobs were triggered by provenance"),
    *("Rules with provenance", "Shutting down, this might", "Complete log(s)"),
)
MOST_BLOCKS = 30  # jobs that a dry run shows one by one
PAUSE = 60  # seconds between lines of progress, where they cannot be written over


class Terminal(logging.Filter):
    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self.workflow, settings = workflow, workflow.output_settings
        self.is_brief = not (settings.verbose or settings.printshellcmds)
        self.is_silent = any(each.name in ("ALL", "PROGRESS") for each in settings.quiet or ())
        self.is_live = self.is_brief and sys.stderr.isatty()
        self._has_status, self._has_counted, self._shown = False, False, time.monotonic()
        for handler in logger.handlers:
            if (
                handler.name == "DefaultStreamHandler"
                and self.is_brief
                and workflow.is_main_process
            ):
                handler.addFilter(self)

    @property
    def shows_jobs(self) -> bool:
        return not self.is_brief or (self.workflow.dryrun and len(self.workflow.dag) <= MOST_BLOCKS)

    def filter(self, record: logging.LogRecord) -> bool:
        event, text = str(getattr(record, "event", "")), str(record.msg)
        if event in ("job_info", "group_info"):
            return self.shows_jobs
        if event == "run_info" and self.workflow.dryrun:  # the count of jobs, which comes twice
            is_first, self._has_counted = not self._has_counted, True
            return is_first
        if text.startswith("Reasons:"):
            return self.shows_jobs
        is_submission = " has been submitted with SLURM jobid " in text
        if event in ROUTINE_EVENTS or text.startswith(ROUTINE_LINES) or is_submission:
            return False
        if event == "job_error":
            fields = vars(record)
            self._write(f"{fields['rule_name']} failed. Its log is {', '.join(fields['log'])}")
            return False
        if "CalledProcessError" in text and "run_job.py" in text:  # the job has said why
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
        for line in lines:
            logger.info(f"relatum: {line}")

    def is_due(self) -> bool:
        pause = 0.5 if self.is_live else PAUSE
        return not self.is_silent and time.monotonic() - self._shown >= pause

    def status(self, line: str) -> None:
        self._shown = time.monotonic()
        if not self.is_live:
            self._write(line)
            return
        width = shutil.get_terminal_size().columns - 1
        print(f"\r\033[K{line[:width]}", end="", file=sys.stderr, flush=True)
        self._has_status = True
