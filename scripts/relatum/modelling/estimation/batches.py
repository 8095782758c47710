"""Many people in one job, for a large cohort. Each person's result is still a file of its own, so
it outlives any change to the batches. The job's one output is a receipt."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from relatum.core.job import Job
from relatum.core.stored import Stored, opens
from relatum.modelling.estimation.evidence_records import Weighing
from relatum.modelling.estimation.records import Fitting

RECEIPT = Stored(list[str])


@dataclass(frozen=True)
class FitBatch:
    """The settings and the names of a batch of fits."""

    settings: Fitting
    stems: list[str]


@dataclass(frozen=True)
class WeighBatch:
    """The settings and the names of a batch of estimates of evidence."""

    settings: Weighing
    stems: list[str]


def input_files(people: Path, stem: str) -> list[Path]:
    """The file of some people, and perhaps that of their new trials."""
    return [people / f"{name}.json" for name in stem.partition("-")[0].split("_")]


def complete(job: Job, stems: list[str], make: Callable[[list[Path], Path], None]) -> None:
    """Make those results that are not there yet. The job's input is the cohort's index."""
    (index,), (receipt,) = job.inputs, job.outputs
    for stem in stems:
        if not opens(path := receipt.with_stem(stem)):
            make(input_files(index.parent, stem), path)
            job.confirm(path)
    RECEIPT.write(receipt, stems)
