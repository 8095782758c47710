"""Move tables and figures that no longer follow from the config and data out of the results.

Snakemake leaves alone whatever a run does not ask for, and whatever it has not yet made again. So
this happens as a run starts, which also covers one that fails or is killed.
"""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from snakemake.exceptions import InputFunctionException, MissingRuleException
from snakemake.io import IOFile, is_flagged

from relatum.core.errors import listing
from relatum.core.stored import remove
from relatum.core.wiring import OUTDATED, PAGES, RESULTS
from relatum.pipeline.adapters import Refusal
from relatum.pipeline.reruns import NAMED_BY_RECIPE, Ledger
from relatum.pipeline.run import Run


def _aside(path: Path) -> Path:
    return OUTDATED / path.relative_to(RESULTS)


class Judge:
    """Says of any output whether it is current, by Snakemake's records and this run's rules."""

    def __init__(self, workflow: Any, ledger: Ledger) -> None:
        self.workflow, self.dag, self.records = workflow, workflow.dag, workflow.persistence
        self.ledger = ledger
        self.planned = {Path(file): job for job in self.dag.jobs for file in job.output}
        self._known: dict[Path, bool] = {}

    def _record(self, path: Path) -> Any:
        return self.records.metadata(IOFile(str(path)))

    def _job(self, path: Path) -> Any:
        """None if this config cannot make the file."""
        try:
            return self.workflow.async_run(self._with_params(path))
        except (MissingRuleException, InputFunctionException, Refusal):
            return None

    async def _with_params(self, path: Path) -> Any:
        try:
            job, *_ = await self.dag.file2jobs(str(path))
            return job if job.params else None
        except Refusal:  # which would end the event loop
            return None

    def is_unknown(self, path: Path) -> bool:
        """Whether no run here has written the file, or begun to."""
        job = self.planned.get(path)
        is_begun = job and self.workflow.async_run(self.records.incomplete(job))
        return not (is_begun or self._record(path))

    def is_ours(self, path: Path) -> bool:
        """Whether a rule makes, or once made, a file of this name."""
        return path in self.planned or bool(self._record(path) or self._job(path))

    def is_current(self, path: Path) -> bool:
        """Whether a run would leave the file as it is."""
        if path not in self._known:
            self._known[path] = self._judge(path)
        return self._known[path]

    def _judge(self, path: Path) -> bool:
        if job := self.planned.get(path):
            return not self.dag.needrun(job)
        rules = self.dag.output_index.match_producers(str(path))
        if any(rule.name in NAMED_BY_RECIPE for rule in rules):
            return True
        if not (record := self._record(path)):
            return not rules
        if not all(self._still_gives(Path(each), path, record) for each in record.input or ()):
            return False
        if path.name in PAGES and len(path.parts) < 4:  # a page shows the config that made it
            return True
        if not (job := self._job(path)) or self.records.params_changed(job):
            return False
        is_listed = not any(is_flagged(each, "checkpoint_target") for each in job.input)
        has_other_inputs = is_listed and any(self.records.input_changed(job))
        return not has_other_inputs and self.ledger.is_whole(job)

    def _still_gives(self, source: Path, path: Path, record: Any) -> bool:
        if not (source.exists() and self.is_current(source)):
            return False
        made = self._record(source)
        is_stored = not made or made.rule in NAMED_BY_RECIPE
        return is_stored or (made.endtime or 0) <= (record.endtime or 0)


class Sweep:
    """Moves outdated files, within the experiments and data sets that the run is about."""

    def __init__(self, run: Run, ledger: Ledger) -> None:
        self.run, self.ledger = run, ledger
        self.to_be_made: list[Path] = []

    def _outputs_in(self, folder: Path, lasting: tuple[str, ...], judge: Judge) -> Iterator[Path]:
        for path in sorted(folder.glob("[!.]*")):
            if path.name in lasting and path.is_dir():
                continue
            if judge.is_ours(path):
                yield path
            elif path.is_dir():
                yield from self._outputs_in(path, lasting, judge)

    def _outputs(self, judge: Judge) -> Iterator[Path]:
        entries = {it.parts[1:3] for it in judge.planned if RESULTS in it.parents[2:]}
        for study, wiring in self.run.studies.items():  # a data set with nobody in it has no job
            if judge.planned.keys() & {RESULTS / PAGES[0], RESULTS / study / PAGES[0]}:
                entries |= {(study, name) for name in wiring.traits()}
        for study, name in sorted(entries):
            if name != "_shared":
                wiring = self.run.studies[study]
                yield from self._outputs_in(wiring.folder(name), wiring.lasting, judge)
        folders = [RESULTS, *(RESULTS / study for study in self.run.studies)]
        yield from filter(Path.exists, (folder / page for folder in folders for page in PAGES))

    def begin(self, workflow: Any) -> list[str]:
        """Move what is outdated. Returns what to say of it."""
        judge = Judge(workflow, self.ledger)
        # Snakemake has no public way to read the locks of other runs.
        in_other_runs = {Path(file) for _, file in workflow.persistence._read_locks()}
        in_other_runs -= judge.planned.keys()
        stale = [
            it
            for it in self._outputs(judge)
            if it not in in_other_runs and not judge.is_current(it)
        ]
        changed = {it for file in self.ledger.faults for it in (file, *file.parents)}
        edited = [
            it
            for it in stale
            if it in changed or judge.is_unknown(it) or (it.is_dir() and self.ledger.additions(it))
        ]
        own_place = OUTDATED / time.strftime("edited-%Y-%m-%d-%H%M%S")  # which no run reuses
        for path in stale:
            place = own_place / path.relative_to(RESULTS) if path in edited else _aside(path)
            remove(place)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, place)
        others = [it for it in stale if it not in edited]
        self.to_be_made = [it for it in others if it in judge.planned]
        return _moved(edited, own_place, "not as a run here wrote it") + _moved(
            [it for it in others if it not in judge.planned]
        )

    def end(self) -> list[str]:
        """A file that was made again need not be kept."""
        for path in filter(Path.exists, self.to_be_made):
            remove(_aside(path))
        for folder in sorted(OUTDATED.glob("**/"), reverse=True):
            if not any(folder.iterdir()):
                folder.rmdir()
        return _moved([it for it in self.to_be_made if _aside(it).exists()])


def _moved(paths: list[Path], place: Path = OUTDATED, why: str = "no longer current") -> list[str]:
    names = listing((path.relative_to(RESULTS) for path in paths), 3)
    return [f"moved to {place}, as {why}: {names}."] if paths else []
