"""A job as it is ordered, and as it runs: with its log, its errors, and a check of its code."""

import argparse
import gc
import json
import os
import platform
import sys
import traceback
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path

from relatum.core import notices, watchdog
from relatum.core.errors import InputError
from relatum.core.records import Json, call_by_name, from_json, to_json
from relatum.core.sources import library_digest
from relatum.core.wiring import COMPILED


@dataclass(frozen=True)
class JobSpec:
    """What a rule asks of a `function(job, settings)`. When it changes, the job runs again."""

    module: str
    function: str
    settings: Json
    by_name: tuple[str, ...]  # modules that the job loads without an import statement
    code: str


@cache
def _code(*modules: str) -> str:
    return library_digest(modules)


def job_spec(step: str, settings: object = None, by_name: tuple[str, ...] = ()) -> JobSpec:
    """`step` is a module with a `main`, or `module:function`."""
    module, _, function = step.partition(":")
    return JobSpec(module, function or "main", to_json(settings), by_name, _code(module, *by_name))


@dataclass(frozen=True)
class Job:
    """The files that a job reads and writes."""

    inputs: list[Path]
    outputs: list[Path]
    order: JobSpec | None = None

    def confirm(self, *written: Path) -> None:
        """Files from other code than was ordered never stay, whenever that code was loaded."""
        if (given := self.order) and library_digest((given.module, *given.by_name)) != given.code:
            for path in filter(Path.is_file, written):
                path.unlink()
            raise edited_during_run("relatum's own code")

    def input(self, name: str) -> Path:
        """The declared input with this file name."""
        return {path.name: path for path in self.inputs}[name]

    def output(self, name: str) -> Path:
        return {path.name: path for path in self.outputs}[name]


def edited_during_run(what: str) -> InputError:
    """The refusal of a job whose code or data changed after the run was planned."""
    return InputError(f"{what} changed during the run, so this job kept nothing. Run again.")


def perform(given: JobSpec, job: Job) -> str | None:
    """Call a job's function. Returns what it has to tell the user at once."""
    job = replace(job, order=given)
    said = call_by_name(given.module, given.function, job, settings=given.settings)
    job.confirm(*job.outputs)
    return said


def _import_to_keep(module: str) -> None:
    """Libraries make many objects and no garbage, so the collector is kept from them."""
    gc.disable()
    import_module(module)
    gc.freeze()
    gc.set_threshold(50_000)  # for those that are imported later
    gc.enable()


def run() -> None:
    """Run a job with all that it prints in its log. A failure also shows on the console."""
    parser = argparse.ArgumentParser()
    parser.add_argument("order", type=json.loads)
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--outputs", type=Path, nargs="+", required=True)
    parser.add_argument("--log", type=Path, required=True)
    arguments = parser.parse_args()
    with os.fdopen(os.dup(2), "w") as console, arguments.log.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        print(f"Python {platform.python_version()} at {sys.executable}", flush=True)
        watchdog.enable(console)
        notices.CONSOLES.append(console)
        try:
            given = from_json(JobSpec, arguments.order)
            _import_to_keep(given.module)
            job = Job([it for it in arguments.inputs if it.parent != COMPILED], arguments.outputs)
            if said := perform(given, job):
                notices.say(said)
        except Exception as error:
            mendable = isinstance(error, InputError)
            message = f"\nrelatum: {error}\n" if mendable else traceback.format_exc()
            for destination in (sys.stderr, console):
                print(message, file=destination)
            sys.exit(1)
    print("Wrote", *arguments.outputs)
    gc.freeze()  # or the exit spends a fifth of a second collecting numba's and SciPy's objects
