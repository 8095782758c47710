"""Where we set up Snakemake or reach into it. pyproject.toml bounds its version for this."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.persistence import NO_PARAMS_CHANGE, PersistenceBase

NAMED_BY_RECIPE: set[str] = set()  # rules


@cache
def prepare() -> None:
    """Jobs run the Python that runs Snakemake (unless conda puts its own first), and write
    nothing beside the code."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)])
    os.environ.update(PATH=path, PYTHONDONTWRITEBYTECODE="1")
    _distrust_the_unrecorded()
    for check in ("code_changed", "input_changed", "software_stack_changed"):
        _spare_the_named(check, lambda file: [] if file is None else False)
    _spare_the_named("params_changed", lambda _: NO_PARAMS_CHANGE)


def named_by_recipe(*rules: str) -> None:
    """An output of these rules is valid because it exists.

    Snakemake would make it again after any change to the rule's command, params, inputs or
    environment, as every upgrade brings. It can turn that off only for all rules at once.
    """
    NAMED_BY_RECIPE.update(rules)


def _distrust_the_unrecorded() -> None:
    """Snakemake trusts a job's outputs if it lacks a record of how one of them was made. That is
    so after a copy, a renaming, or an upgrade that adds an output, and they may then be stale."""
    is_recorded, usual = PersistenceBase.has_metadata, PersistenceBase.code_changed

    def code_changed(persistence: Any, job: Any, file: object = None) -> object:
        unknown = file is None and not is_recorded(persistence, job)
        return list(job.output) if unknown else usual(persistence, job, file)

    PersistenceBase.has_metadata, PersistenceBase.code_changed = lambda *_: True, code_changed


def _spare_the_named(check: str, unchanged: Callable[[object], object]) -> None:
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
