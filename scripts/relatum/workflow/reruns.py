"""Which outputs Snakemake may trust. By itself it would redo stored results after an upgrade, and
trust a file that was cut short, or whose making it has no record of."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from snakemake.dag import DAG
from snakemake.io import is_flagged
from snakemake.persistence import NO_PARAMS_CHANGE, PersistenceBase

from relatum.core.digests import digest, files_below
from relatum.core.errors import listing
from relatum.core.stored import opens, write_text
from relatum.workflow.patching import Method, instead_of
from relatum.workflow.run import Run

NAMED_BY_RECIPE: set[str] = set()  # rules
SIZES = Path(".snakemake/relatum/sizes")


def named_by_recipe(*rules: str) -> None:
    """An output of these rules is valid because it exists, and is whole.

    Snakemake would make it again after any change to the rule's command, params, inputs or
    environment, as every upgrade brings. It can turn that off only for all rules at once.
    """
    NAMED_BY_RECIPE.update(rules)


def _size(path: str | Path) -> int | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return os.stat(path).st_size  # noqa: PTH116
    return None


def _shows_itself_whole(path: Path) -> bool | None:
    """None for a kind of file that cannot."""
    if path.suffix == ".json":
        return opens(path)
    if path.suffix not in (".npy", ".safetensors"):
        return None
    from safetensors import SafetensorError, safe_open

    try:
        np.load(path, mmap_mode="r") if path.suffix == ".npy" else safe_open(path, "numpy")
    except (OSError, EOFError, ValueError, SafetensorError):
        return False
    return True


class Ledger:
    """The size of each file as its job left it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.faults: dict[Path, str] = {}  # of files that were once whole
        self._verdicts: dict[Any, bool] = {}

    def _files(self, job: Any) -> Iterator[Path]:
        for output in map(Path, job.output):
            if output.is_dir():
                yield from files_below(output, lambda each: each.name.startswith("."))
            else:
                yield output
                study = self.run.studies.get(output.parts[1])
                yield from study.parts(output) if study else ()

    def _place(self, job: Any) -> Path:
        return SIZES / digest(str(job.output[0]))

    def record(self, job: Any) -> None:
        if job.output:
            sizes = {str(file): _size(file) for file in self._files(job)}
            write_text(self._place(job), json.dumps(sizes))

    def is_whole(self, job: Any) -> bool:
        if job not in self._verdicts:
            self._verdicts[job] = not job.output or self._check(job)
        return self._verdicts[job]

    def _check(self, job: Any) -> bool:
        """A stored result may have come from elsewhere, so it is opened before it is doubted."""
        missing = [Path(each) for each in job.output if _size(each) is None]
        if len(missing) == len(job.output):
            return all(is_flagged(each, "temp") for each in job.output)
        recorded: dict[str, int | None] = {}
        with suppress(FileNotFoundError, ValueError):
            recorded = json.loads(self._place(job).read_bytes())
        if job.rule.name not in NAMED_BY_RECIPE:
            faults = [Path(it) for it, size in recorded.items() if _size(it) != size]
            self.faults |= {each: "altered" for each in faults if each.exists()}
            return bool(recorded) and not faults and not missing
        sizes = {it: _size(it) for it in (*recorded, *map(str, self._files(job)))}
        doubted = [it for it, size in sizes.items() if size is None or size != recorded.get(it)]
        faults = [
            Path(each)
            for each in doubted
            for shown in [sizes[each] is not None and _shows_itself_whole(Path(each))]
            if not (each not in recorded if shown is None else shown)
        ]
        self.faults |= {each: "damaged" for each in faults if each.exists()}
        if doubted and not faults:
            self.record(job)
        return not faults

    def additions(self, folder: Path) -> list[Path]:
        """The files in a job's folder that it did not write."""
        recorded = {}
        with suppress(FileNotFoundError, ValueError):
            recorded = json.loads((SIZES / digest(str(folder))).read_bytes())
        files = files_below(folder, lambda each: each.name.startswith("."))
        return [each for each in files if recorded and str(each) not in recorded]

    def notices(self) -> list[str]:
        if not self.faults:
            return []
        return [f"not as it was written, and so made again: {listing(sorted(self.faults), 4)}."]


def judge_outputs(run: Run) -> Ledger:
    ledger = Ledger(run)
    _judge_jobs_behind_ancient_inputs()
    PersistenceBase.has_metadata = lambda *_: True
    # Snakemake would import pandas to see whether a param is a table.
    PersistenceBase._serialize_param = PersistenceBase._serialize_param_builtin

    @instead_of(PersistenceBase, "code_changed")
    def code_changed(usual: Method, persistence: Any, job: Any, file: object = None) -> object:
        if file is None and not ledger.is_whole(job):
            missing = [each for each in job.output if _size(each) is None]
            persistence.dag.reason(job).missing_output.update(missing)
            return [] if missing else list(job.output)
        if job.rule.name in NAMED_BY_RECIPE:
            return [] if file is None else False
        unknown = file is None and not all(map(persistence.metadata, job.output))
        return list(job.output) if unknown else usual(persistence, job, file)

    for check in ("input_changed", "software_stack_changed"):
        _spare_the_named(check, lambda file: [] if file is None else False)
    _spare_the_named("params_changed", lambda _: NO_PARAMS_CHANGE)

    @instead_of(PersistenceBase, "finished")
    def finished(usual: Method, persistence: Any, job: Any) -> object:
        if persistence.dag.workflow.is_main_process:
            ledger.record(job)
        return usual(persistence, job)

    return ledger


def _spare_the_named(check: str, unchanged: Callable[[object], object]) -> None:
    @instead_of(PersistenceBase, check)
    def changed(usual: Method, persistence: Any, job: Any, file: object = None) -> object:
        is_named = job.rule.name in NAMED_BY_RECIPE
        return unchanged(file) if is_named else usual(persistence, job, file)


def _judge_jobs_behind_ancient_inputs() -> None:
    """Snakemake skips its checks of all jobs downstream of one that will run, as if they would all
    follow. Those behind an `ancient` input do not, and it would drop them and report success."""

    def triggered(depending: Any, first: Any) -> set[Any]:
        found, waiting = {first}, [first]
        while waiting:
            for job, files in depending[waiting.pop()].items():
                if job not in found and not all(each.is_ancient for each in files):
                    found.add(job)
                    waiting.append(job)
        return found

    @instead_of(DAG, "update_needrun")
    async def update_needrun(usual: Method, dag: Any, *given: Any, **named: Any) -> None:
        dag.bfs = triggered
        try:
            await usual(dag, *given, **named)
        finally:
            del dag.bfs
