"""Where the current fits of a cohort lie, and its evidence."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from relatum.core.errors import InputError
from relatum.core.job import edited_during_run
from relatum.core.stored import Stored
from relatum.migrations import release_2
from relatum.modelling.estimation.evidence_records import EVIDENCE, Evidence
from relatum.modelling.estimation.records import FITS, Fit
from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.person import INDEX, Index, View, with_outcomes

T = TypeVar("T", Fit, Evidence)


@dataclass(frozen=True)
class Fitted:
    """A model, what it takes from the data, and what its fits or its evidence are named by."""

    spec: ModelSpec  # enough of it to judge stored results by
    recipe: str
    needs: list[str] = field(default_factory=list)  # of `person.LACKING`
    view: View = field(default_factory=list)
    rewarded: bool | None = None  # set if it is a default only with rewards, or only without

    @property
    def model(self) -> str:
        return self.spec.name

    def is_meant(self, lacks: Collection[str]) -> bool:
        """False for a default of the other kind of data."""
        return self.rewarded in (None, "rewards" not in lacks)


@dataclass(frozen=True)
class Comparing:
    """What a job on the evidence of a whole group is told."""

    models: list[Fitted]
    seed: int


def fittable(models: list[Fitted], lacks: Collection[str]) -> list[Fitted]:
    """The models that need nothing that the data lack."""
    return [each for each in models if each.is_meant(lacks) and set(each.needs).isdisjoint(lacks)]


def read_index(folder: Path, cohort: str = "data") -> Index:
    """The index of a cohort in a data set's folder."""
    return INDEX.read(folder / "people" / cohort / "index.json")


def stems(place: Path, kind: str, index: Index, model: Fitted) -> list[str]:
    """The names of a model's `fits` or `weighings`, in the index's order. Each begins with the
    names of its inputs, of which only the evidence may have a second, for new trials."""
    people = index.in_view(model.view if kind == "fits" else with_outcomes(model.view, index.lacks))
    new = index.new_trials if index.new_trials and kind != "fits" else [""] * len(people)
    found = [f"{'_'.join(filter(None, it))}-{model.recipe}" for it in zip(people, new, strict=True)]
    return [release_2.current(place / f"{stem}.json", model.spec).stem for stem in found]


def stored_files(folder: Path, kind: str, cohort: str, models: list[Fitted]) -> list[Path]:
    """The fits or evidence that a cohort needs, once its people have been listed."""
    index = read_index(folder, cohort)
    by_model = [
        [place / f"{stem}.json" for stem in stems(place, kind, index, each)]
        for each in fittable(models, index.lacks)
        for place in [folder / kind / cohort / each.model]
    ]
    return [file for files in zip(*by_model, strict=True) for file in files]


def _read(stored: Stored[list[T]], files: list[Path]) -> list[T]:
    if not all(map(Path.exists, files)):
        raise edited_during_run("A file that a model uses")
    return refuse_failing([each for path in files for each in stored.read(path)])


def refuse_failing(found: list[T]) -> list[T]:
    """The same results, unless a model failed for most people."""
    for model, errors in errors_by_model(found).items():
        if 2 * len(errors) > (count := sum(each.model == model for each in found)):
            raise InputError(f"{errors[0]}\nIt failed for {len(errors):,} of {count:,} people.")
    return found


def errors_by_model(results: list[T]) -> dict[str, list[str]]:
    """The errors that step models met. One that fails for most people is refused."""
    found: dict[str, list[str]] = {}
    for each in results:
        if each.error:
            found.setdefault(each.model, []).append(each.error)
    return found


def failures(results: list[T], table: str) -> str:
    """What to tell the user of those errors."""
    return "\n".join(
        f"`{model}` failed for {len(errors):,} of the people: see `reason` in {table}. {errors[0]}"
        for model, errors in errors_by_model(results).items()
    )


def read_fits(folder: Path, cohort: str, models: list[Fitted]) -> list[Fit]:
    """A cohort's fits, by person and then by model."""
    fits = _read(FITS, stored_files(folder, "fits", cohort, models))
    by_model = {
        each.model: iter(with_bounds([it for it in fits if it.model == each.model], each.spec))
        for each in models
    }
    return [next(by_model[each.model]) for each in fits]


def with_bounds(fits: list[Fit], model: ModelSpec) -> list[Fit]:
    """Each with its `at_bound`. An edge counts there if the parameter's range cannot be known."""
    if all(each.at_bound is not None for each in fits):
        return fits
    known = {} if model.path else Model(model).parameters
    for name, given, named in release_2.written_parameters(model.path) if model.path else ():
        with suppress(ValueError, TypeError):
            known[name] = Parameter(*given, **named)
            if name in model.ranges:
                known[name] = ranges.with_range(known[name], *model.ranges[name])

    def completed(fit: Fit) -> Fit:
        names = [
            name
            for name in fit.at_edge.split()
            if name not in known or ranges.at_bound(known[name], fit.parameters[name])
        ]
        return replace(fit, at_bound=" ".join(names))

    return [completed(each) if each.at_bound is None else each for each in fits]


def read_evidence(folder: Path, cohort: str, models: list[Fitted]) -> list[Evidence]:
    """A cohort's evidence, by person and then by model."""
    return _read(EVIDENCE, stored_files(folder, "weighings", cohort, models))
