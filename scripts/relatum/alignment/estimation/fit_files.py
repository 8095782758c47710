"""Where the current fits of a cohort lie."""

from dataclasses import dataclass
from pathlib import Path

from relatum.alignment.data.about import About
from relatum.alignment.data.person import INDEX, Index
from relatum.alignment.estimation.records import FITS, Fit
from relatum.core.dependencies import current
from relatum.core.job import edited_during_run


@dataclass(frozen=True)
class Fitted:
    """A model, and what its fits are named by."""

    model: str
    recipe: str
    needs_features: bool
    own_file: str | None
    needs_positions: bool = False
    reads_times: bool = False


def fittable(models: list[Fitted], data: About | Index) -> list[Fitted]:
    return [
        each
        for each in models
        if each.needs_features <= data.has_features and each.needs_positions <= data.has_positions
    ]


def fit_files(folder: Path, cohort: str, models: list[Fitted]) -> list[Path]:
    """Those that a data set's folder needs, once the cohort's people have been listed."""
    index = INDEX.read(folder / "people" / cohort / "index.json")
    fits = folder / "fits" / cohort
    return [
        current(
            fits / each.model / f"{timed if each.reads_times else people}-{each.recipe}.json",
            each.own_file,
        )
        for people, timed in zip(index.people, index.timed or index.people, strict=True)
        for each in fittable(models, index)
    ]


def read_fits(folder: Path, cohort: str, models: list[Fitted]) -> list[Fit]:
    files = fit_files(folder, cohort, models)
    if not all(map(Path.exists, files)):
        raise edited_during_run("A file that a model uses")
    return [fit for path in files for fit in FITS.read(path)]
