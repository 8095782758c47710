"""What happens before a run's jobs, after each of them, and at its end."""

from typing import Any

from snakemake.dag import DAG
from snakemake.scheduling.job_scheduler import JobScheduler

from relatum.core.effort import probe
from relatum.pipeline import console, reruns, submissions
from relatum.pipeline.cleaning import remember, remember_lists
from relatum.pipeline.environment import prepare_jobs, uses_conda
from relatum.pipeline.locations import check_locations
from relatum.pipeline.outdated import Sweep
from relatum.pipeline.patching import Method, patch
from relatum.pipeline.progress import Progress
from relatum.pipeline.run import Run
from relatum.pipeline.terminal import Terminal


class Hooks:
    """Sets Snakemake up for a run. The Snakefile calls `end`."""

    def __init__(self, workflow: Any, run: Run) -> None:
        if workflow.is_main_process:
            check_locations(run.config)
            probe()
        prepare_jobs(run, uses_conda(workflow))
        self.workflow, self.run = workflow, run
        self.ledger, self.terminal = reruns.Ledger(run), Terminal(workflow)
        self.progress, self.sweep = Progress(run, self.terminal), Sweep(run, self.ledger)
        reruns.judge_outputs(self.ledger)
        submissions.pack_groups(run.config.submission_hours)
        submissions.keep_one_timer()

        # `onstart` is left out of a dry run, and of a run that has only outdated files to move.
        @patch(JobScheduler, "__init__")
        def begin(original: Method, scheduler: Any, *args: Any) -> None:
            original(scheduler, *args)
            if workflow.local_exec or workflow.remote_exec:  # these submit nothing
                scheduler.job_rate_limiter = None
            if workflow.is_main_process and not workflow.touch:
                self._begin()

        # Snakemake logs no event for this under `--quiet`.
        @patch(DAG, "finish")
        async def finish(original: Method, dag: Any, job: Any, **kwargs: Any) -> object:
            if workflow.is_main_process and not workflow.dryrun:
                for each in job if job.is_group() else [job]:
                    self.ledger.record(each)
            found = await original(dag, job, **kwargs)
            self.progress.advance()
            return found

    def _outputs(self) -> list[str]:
        return [file for job in self.workflow.dag.jobs for file in job.output]

    def _begin(self) -> None:
        workflow = self.workflow
        self.terminal.say(*self.ledger.notices())
        self.progress.begin(workflow)
        if workflow.dryrun:
            return
        if not workflow.execution_settings.no_hooks:
            self.terminal.say(*self.sweep.begin(workflow))
        remember(workflow.configfiles, workflow.config_settings.config)
        remember_lists(self.run, self._outputs(), are_current=len(workflow.dag) == 0)

    def end(self, succeeded: bool) -> None:
        """Say what was done, and where it is."""
        self.progress.end()
        self.terminal.say(*self.sweep.end())
        if succeeded and not self.workflow.touch:
            remember_lists(self.run, self._outputs(), are_current=True)
            self.terminal.say(*console.closing(self.run, self._outputs()))
