"""Where the current fits of a cohort lie, and its evidence."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from relatum.core.job import edited_during_run
from relatum.core.stored import Stored
from relatum.data.info import DatasetInfo
from relatum.modelling.estimation import earlier
from relatum.modelling.estimation.evidence_records import EVIDENCE, Evidence
from relatum.modelling.estimation.records import FITS, Fit
from relatum.modelling.models.spec import ModelSpec, Ranges, built_in_module
from relatum.modelling.person import INDEX, Index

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
    ranges: Ranges = field(default_factory=dict)  # the config's
    data: list[str] = field(default_factory=list)  # likewise

    @property
    def spec(self) -> ModelSpec:
        """Enough of it to judge stored results by."""
        module = None if self.own_file else built_in_module(self.model)
        return ModelSpec(self.model, module, self.own_file, ranges=self.ranges, data=self.data)


@dataclass(frozen=True)
class Comparing:
    """What a job on the evidence of a whole group is told."""

    models: list[Fitted]
    seed: int


def fittable(models: list[Fitted], data: DatasetInfo | Index) -> list[Fitted]:
    return [
        each
        for each in models
        if each.needs_features <= data.has_features and each.needs_positions <= data.has_positions
    ]


def stems(place: Path, kind: str, index: Index, model: Fitted) -> list[str]:
    """Of a model's `fits` or `weighings` in their place, in the index's order. Each begins with the
    names of its inputs, of which only a weighing may have a second, for new trials."""
    people = index.timed if model.reads_times and index.timed else index.people
    new = index.new_trials if index.new_trials and kind != "fits" else [""] * len(people)
    found = [f"{'_'.join(filter(None, it))}-{model.recipe}" for it in zip(people, new, strict=True)]
    spec = model.spec
    return [earlier.current(place / f"{stem}.json", spec).stem for stem in found]


def stored_files(folder: Path, kind: str, cohort: str, models: list[Fitted]) -> list[Path]:
    """Those that a data set's folder needs, once the cohort's people have been listed."""
    index = INDEX.read(folder / "people" / cohort / "index.json")
    by_model = [
        [place / f"{stem}.json" for stem in stems(place, kind, index, each)]
        for each in fittable(models, index)
        for place in [folder / kind / cohort / each.model]
    ]
    return [file for files in zip(*by_model, strict=True) for file in files]


def _read(stored: Stored[list[T]], files: list[Path]) -> list[T]:
    if not all(map(Path.exists, files)):
        raise edited_during_run("A file that a model uses")
    return [each for path in files for each in stored.read(path)]


def read_fits(folder: Path, cohort: str, models: list[Fitted]) -> list[Fit]:
    fits = _read(FITS, stored_files(folder, "fits", cohort, models))
    by_model = {
        each.model: iter(
            earlier.with_bounds([it for it in fits if it.model == each.model], each.spec)
        )
        for each in models
    }
    return [next(by_model[each.model]) for each in fits]


def read_evidence(folder: Path, cohort: str, models: list[Fitted]) -> list[Evidence]:
    return _read(EVIDENCE, stored_files(folder, "weighings", cohort, models))
