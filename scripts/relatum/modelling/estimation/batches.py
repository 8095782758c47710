"""Many people in one job. Each person's result is still a file of its own, so it outlives a kill
and any change to the batches. The job's one output is a receipt."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.stored import Stored, opens
from relatum.modelling.estimation.evidence_records import Weighing
from relatum.modelling.estimation.records import Fitting
from relatum.modelling.models.model import Model

RECEIPT = Stored(list[str])
NOBODYS = ("cannot be compiled", "MemoryError", "ImportError", "ModuleNotFoundError", "OSError")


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


def is_persons(error: InputError, model: Model) -> bool:
    """Whether a step model met this on one person's trials, and would each time. Then it is that
    person's result. A refusal of the compiler, or a fault of the machine, is nobody's."""
    is_models = str(error).startswith(f"The model `{model.name}` ")
    return bool(model.steps) and is_models and not any(it in str(error) for it in NOBODYS)


def complete(job: Job, stems: list[str], make: Callable[[list[Path], Path], None]) -> None:
    """Make those results that are not there yet. The job's input is the cohort's index. A fault
    on one person's trials ends the job only once the others are done."""
    (index,), (receipt,) = job.inputs, job.outputs
    faults = []
    for stem in stems:
        if not opens(path := receipt.with_stem(stem)):
            try:
                make(input_files(index.parent, stem), path)
            except InputError as fault:
                faults.append(fault)
            job.confirm(path)
    if faults:
        raise faults[0]
    RECEIPT.write(receipt, stems)
