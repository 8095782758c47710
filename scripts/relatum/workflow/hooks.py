"""Set Snakemake up for a run: where its jobs run, and what happens around its scheduler."""

import os
import shlex
import sys
import threading
from pathlib import Path
from typing import Any

from snakemake.deployment.conda import Conda
from snakemake.scheduling.job_scheduler import JobScheduler

from relatum.core import watchdog
from relatum.workflow import reruns, submissions
from relatum.workflow.cleaning import remember, remember_lists
from relatum.workflow.outdated import Sweep
from relatum.workflow.patching import Method, instead_of
from relatum.workflow.progress import Progress
from relatum.workflow.run import Run
from relatum.workflow.terminal import Terminal


def uses_conda(workflow: Any) -> bool:
    return any(each.name == "CONDA" for each in workflow.deployment_settings.deployment_method)


def prepare(workflow: Any, run: Run) -> None:
    _set_variables(run, uses_conda(workflow))
    _hold_jobs_to_their_environments()
    _stop_polling()
    submissions.pack_groups(run.config.submission_hours)
    _watch(run, reruns.judge_outputs(run), Terminal(workflow))


def _set_variables(run: Run, conda: bool) -> None:
    """Without conda, jobs run the Python that runs Snakemake. None writes beside the code."""
    if not conda:
        path = [str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)]
        os.environ["PATH"] = os.pathsep.join(path)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ[watchdog.MINUTES] = str(run.config.timeout_minutes)
    for study in run.studies.values():
        os.environ.update(study.variables())


def _hold_jobs_to_their_environments() -> None:
    """Activation puts an environment where the active one stood in PATH, which may be behind a
    virtual environment. And Snakemake runs the command even if activation fails."""

    @instead_of(Conda, "shellcmd")
    def shellcmd(usual: Method, conda: Any, address: str, command: str) -> str:
        complaint = f"relatum: the conda environment {address} has no Python, or did not activate."
        first = (
            f'[ "${{CONDA_PREFIX:-}}" -ef {shlex.quote(address)} ] '
            '&& [ -x "$CONDA_PREFIX/bin/python" ] '
            f"|| {{ echo {shlex.quote(complaint)} >&2; exit 1; }}; "
            'export PATH="$CONDA_PREFIX/bin:$PATH" PYTHONNOUSERSITE=1; '
        )
        return usual(conda, address, first + command)


def _stop_polling() -> None:
    """Snakemake's limit on submissions starts one more repeating timer whenever a job ends, until
    the scheduler fills a core. One timer does, and only just after a submission."""
    waiting = threading.Lock()

    @instead_of(JobScheduler, "_schedule_reevalutation")
    def wake_later(_: Method, scheduler: Any, seconds: float) -> None:
        def wake() -> None:
            waiting.release()
            scheduler._open_jobs.release()

        limit = scheduler.job_rate_limiter
        if limit.get_free_jobs() < limit.max_jobs and waiting.acquire(blocking=False):
            threading.Timer(seconds, wake).start()


def _outputs(workflow: Any) -> list[str]:
    return [file for job in workflow.dag.jobs for file in job.output]


def _watch(run: Run, ledger: reruns.Ledger, terminal: Terminal) -> None:
    """The scheduler is made once the jobs are known, even if there are none to run."""
    progress, sweep = Progress(run, terminal), Sweep(run, ledger)

    @instead_of(JobScheduler, "__init__")
    def begin(usual: Method, scheduler: Any, workflow: Any, *others: Any) -> None:
        usual(scheduler, workflow, *others)
        if workflow.local_exec or workflow.remote_exec:  # these submit nothing
            scheduler.job_rate_limiter = None
        if workflow.is_main_process and not workflow.touch:
            terminal.say(*ledger.notices())
            if not workflow.execution_settings.no_hooks:
                terminal.say(*sweep.begin(workflow))
            if not workflow.dryrun:
                remember(workflow.configfiles, workflow.config_settings.config)
                remember_lists(run, _outputs(workflow), are_current=False)
            progress.begin(workflow)

    @instead_of(JobScheduler, "_finish_jobs")
    def advance(usual: Method, scheduler: Any) -> None:
        usual(scheduler)
        progress.advance()

    @instead_of(JobScheduler, "schedule")
    def schedule(usual: Method, scheduler: Any) -> bool:
        try:
            succeeded = usual(scheduler)
            workflow = scheduler.workflow
            if succeeded and workflow.is_main_process and not (workflow.dryrun or workflow.touch):
                remember_lists(run, _outputs(workflow), are_current=True)
            return succeeded
        finally:
            progress.end()
            terminal.say(*sweep.end())
