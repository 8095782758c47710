"""Where the current fits of a cohort lie, and its evidence."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from relatum.alignment.data.about import About
from relatum.alignment.data.person import INDEX, Index
from relatum.alignment.estimation.evidence_records import EVIDENCE, Evidence
from relatum.alignment.estimation.records import FITS, Fit
from relatum.core.dependencies import current
from relatum.core.job import edited_during_run
from relatum.core.stored import Stored

T = TypeVar("T")


@dataclass(frozen=True)
class Fitted:
    """A model, and what its fits or its evidence are named by."""

    model: str
    recipe: str
    needs_features: bool
    own_file: str | None
    needs_positions: bool = False
    reads_times: bool = False


@dataclass(frozen=True)
class Comparing:
    """What a job on the evidence of a whole group is told."""

    models: list[Fitted]
    seed: int


def fittable(models: list[Fitted], data: About | Index) -> list[Fitted]:
    return [
        each
        for each in models
        if each.needs_features <= data.has_features and each.needs_positions <= data.has_positions
    ]


def stored_files(folder: Path, kind: str, cohort: str, models: list[Fitted]) -> list[Path]:
    """The `fits` or `weighings` that a data set's folder needs, once the cohort's people have been
    listed. Only the second are named by a person's new trials too."""
    index = INDEX.read(folder / "people" / cohort / "index.json")
    new = index.new_trials if index.new_trials and kind != "fits" else [""] * len(index.people)
    files = []
    for people, timed, trials in zip(index.people, index.timed or index.people, new, strict=True):
        for each in fittable(models, index):
            inputs = "_".join(filter(None, [timed if each.reads_times else people, trials]))
            path = folder / kind / cohort / each.model / f"{inputs}-{each.recipe}.json"
            files.append(current(path, each.own_file))
    return files


def _read(stored: Stored[list[T]], files: list[Path]) -> list[T]:
    if not all(map(Path.exists, files)):
        raise edited_during_run("A file that a model uses")
    return [each for path in files for each in stored.read(path)]


def read_fits(folder: Path, cohort: str, models: list[Fitted]) -> list[Fit]:
    return _read(FITS, stored_files(folder, "fits", cohort, models))


def read_evidence(folder: Path, cohort: str, models: list[Fitted]) -> list[Evidence]:
    return _read(EVIDENCE, stored_files(folder, "weighings", cohort, models))
