"""What a run says at its start and end."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from relatum.core.wiring import RESULTS
from relatum.pipeline.run import Run, wire


def opening(run: Run) -> list[str]:
    """The lines that come before Snakemake plans the jobs."""
    notices = [line for study in run.studies.values() for line in study.notices()]
    return [f"relatum: {line}" for line in dict.fromkeys((*redone(run), *notices))]


def redone(run: Run) -> Iterator[str]:
    """How many stored results must be made again because a recipe has changed, and why."""
    for name, study in run.studies.items():
        for reason, ids in study.recipes.earlier().items():
            needed = study.stored()
            for what, earlier in wire(run.config, {name: ids})[name].stored().items():
                pairs = zip(needed[what], earlier, strict=True)
                if count := sum(before.exists() and not now.exists() for now, before in pairs):
                    yield f"{count:,} stored {what} will be made again, since {reason}."


def closing(run: Run, outputs: Iterable[str]) -> list[str]:
    """The last lines of a run that has succeeded."""
    files = sorted(map(Path, outputs))
    pages = [file.resolve() for file in files if file.name == "report.html"]
    start = f" Start with {pages[0]}" if pages else ""
    said = [text for study in run.studies.values() for text in study.closing(set(files))]
    return [*said, f"the results are in {RESULTS.resolve()}.{start}"]
