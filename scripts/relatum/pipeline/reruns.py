"""Which outputs Snakemake may trust. By itself it would redo stored results after an upgrade, and
trust a file that was cut short, or whose making it has no record of."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from snakemake.dag import DAG
from snakemake.io import is_flagged
from snakemake.persistence import PersistenceBase

from relatum.core.digests import digest, files_below
from relatum.core.errors import listing
from relatum.core.stored import opens, write_text
from relatum.core.wiring import SIZES
from relatum.pipeline.patching import Method, patch
from relatum.pipeline.run import Run

NAMED_BY_RECIPE: set[str] = set()  # rules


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


def _recorded_sizes(first_output: str | Path) -> dict[str, int | None]:
    with suppress(FileNotFoundError, ValueError):
        return json.loads((SIZES / digest(str(first_output))).read_bytes())
    return {}


def _is_damaged(path: Path, had_other_size: bool) -> bool:
    """A file is opened, if its kind can show that it is whole. Otherwise its size decides."""
    if not path.exists():
        return True
    if path.suffix == ".json":
        return not opens(path)
    if path.suffix not in (".npy", ".safetensors"):
        return had_other_size
    from safetensors import SafetensorError, safe_open

    try:
        np.load(path, mmap_mode="r") if path.suffix == ".npy" else safe_open(path, "numpy")
    except (OSError, EOFError, ValueError, SafetensorError):
        return True
    return False


class Ledger:
    """The size of each file as its job left it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.faults: set[Path] = set()  # files that were once whole
        self._verdicts: dict[Any, bool] = {}

    def _files(self, job: Any) -> Iterator[Path]:
        for output in map(Path, job.output):
            if output.is_dir():
                yield from files_below(output, lambda each: each.name.startswith("."))
            else:
                yield output
                study = self.run.studies.get(output.parts[1])
                yield from study.parts(output) if study else ()

    def record(self, job: Any) -> None:
        """Note the sizes of a job that has just finished."""
        if job.output:
            sizes = {str(file): _size(file) for file in self._files(job)}
            write_text(SIZES / digest(str(job.output[0])), json.dumps(sizes))

    def is_whole(self, job: Any) -> bool:
        """Whether all of a job's files are there, and as it left them."""
        if job not in self._verdicts:
            self._verdicts[job] = not job.output or self._check(job)
        return self._verdicts[job]

    def _check(self, job: Any) -> bool:
        """A stored result may have come from elsewhere, so it is opened before it is doubted."""
        missing = [Path(each) for each in job.output if _size(each) is None]
        if len(missing) == len(job.output):
            return all(is_flagged(each, "temp") for each in job.output)
        recorded = _recorded_sizes(job.output[0])
        if job.rule.name not in NAMED_BY_RECIPE:
            faults = [Path(it) for it, size in recorded.items() if _size(it) != size]
            self.faults |= set(filter(Path.exists, faults))
            return bool(recorded) and not faults and not missing
        sizes = {it: _size(it) for it in (*recorded, *map(str, self._files(job)))}
        doubted = [it for it, size in sizes.items() if size is None or size != recorded.get(it)]
        faults = [Path(each) for each in doubted if _is_damaged(Path(each), each in recorded)]
        self.faults |= set(filter(Path.exists, faults))
        if doubted and not faults:
            self.record(job)
        return not faults

    def additions(self, folder: Path) -> list[Path]:
        """The files in a job's folder that it did not write."""
        recorded = _recorded_sizes(folder)
        files = files_below(folder, lambda each: each.name.startswith("."))
        return [each for each in files if recorded and str(each) not in recorded]

    def notices(self) -> list[str]:
        """What to say of damaged files."""
        if not self.faults:
            return []
        return [f"not as it was written, and so made again: {listing(sorted(self.faults), 4)}."]


def judge_outputs(ledger: Ledger) -> None:
    """Make Snakemake go by the ledger, and by the names of stored results."""
    _judge_jobs_behind_ancient_inputs()

    # Snakemake asks this of each job, and only on a yes compares its params, inputs and code.
    @patch(PersistenceBase, "has_metadata")
    def has_metadata(original: Method, persistence: Any, job: Any) -> bool:
        reason = persistence.dag.reason(job)
        if not ledger.is_whole(job):
            missing = [each for each in job.output if _size(each) is None]
            reason.missing_output.update(missing)
            reason.code_changed = not missing
        if job.rule.name in NAMED_BY_RECIPE:
            return False
        is_recorded = original(persistence, job)
        reason.code_changed |= not is_recorded
        return is_recorded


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

    @patch(DAG, "update_needrun")
    async def update_needrun(original: Method, dag: Any, *args: Any, **kwargs: Any) -> None:
        dag.bfs = triggered
        try:
            await original(dag, *args, **kwargs)
        finally:
            del dag.bfs
