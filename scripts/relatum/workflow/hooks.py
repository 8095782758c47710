"""Where we set up Snakemake or reach into it. pyproject.toml bounds its version for this."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.persistence import NO_PARAMS_CHANGE, PersistenceBase

# Stored results are named by their recipes, so they cannot go stale. Every other result relies on
# Snakemake's record of its params. This file is an input to those rules and lives with that
# record: if the record is lost, the file is made anew and they all run again.
RECORD = ".snakemake/relatum-record"
NAMED_BY_RECIPE: set[str] = set()  # rules


def prepare() -> None:
    """Jobs run the Python that runs Snakemake (unless conda puts its own first), and write
    nothing beside the code."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)])
    os.environ.update(PATH=path, PYTHONDONTWRITEBYTECODE="1")
    if not Path(RECORD).exists():
        Path(RECORD).parent.mkdir(exist_ok=True)
        Path(RECORD).touch()
    PersistenceBase.has_metadata = _has_any_record


def _has_any_record(persistence: Any, job: Any) -> bool:
    """Snakemake looks for changes only if it has a record of every output. So once an upgrade gave
    a rule one more, its others would stay stale."""
    return any(persistence.metadata(path) is not None for path in job.output)


def named_by_recipe(*rules: str) -> None:
    """An output of these rules is valid because it exists.

    Snakemake would make it again after any change to the rule's command, params, inputs or
    environment, as every upgrade brings. It can turn that off only for all rules at once.
    """
    if not NAMED_BY_RECIPE:
        for check in ("code_changed", "input_changed", "software_stack_changed"):
            _answer(check, lambda file: [] if file is None else False)
        _answer("params_changed", lambda _: NO_PARAMS_CHANGE)
    NAMED_BY_RECIPE.update(rules)


def _answer(check: str, unchanged: Callable[[object], object]) -> None:
    usual = getattr(PersistenceBase, check)

    def changed(persistence: Any, job: Any, file: object = None) -> object:
        return (
            unchanged(file) if job.rule.name in NAMED_BY_RECIPE else usual(persistence, job, file)
        )

    setattr(PersistenceBase, check, changed)


def stop_polling(workflow: Any) -> None:
    """Snakemake's limit on submissions starts one more repeating timer whenever a job ends, until
    the scheduler fills a core. Local jobs need no such limit."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def uses_conda(workflow: Any) -> bool:
    return any(each.name == "CONDA" for each in workflow.deployment_settings.deployment_method)
