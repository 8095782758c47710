"""The checks on a data set's files and ranges that need no job."""

from collections.abc import Iterator
from pathlib import Path

from relatum.alignment.config import Alignment
from relatum.alignment.config import Dataset
from relatum.data import limits
from relatum.data.locations import files_digest
from relatum.data.locations import is_address
from relatum.data.locations import raw_files
from relatum.data.locations import source_files
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from relatum.core.configs import unusable
from relatum.core.digests import file_sha256
from relatum.core.errors import InputError
from relatum.core.errors import listing
from relatum.core.own_code import missing_files


def own_files(dataset: Dataset) -> list[Path] | None:
    """None for a source that is fetched or simulated."""
    if dataset.raw_logs is not None:
        return raw_files(Path(dataset.raw_logs).expanduser())
    location = dataset.trials if dataset.trials is not None else dataset.fits
    if location is None or (dataset.fits and is_address(location)):
        return None
    return source_files(Path(location).expanduser(), dataset)


def check(study: Alignment) -> dict[str, str]:
    """Returns the digest of each data set's own files."""
    faults, digests = list(_model_faults(study)), {}
    for name, dataset in study.selected().items():
        try:
            if (files := own_files(dataset)) is not None:
                digests[name] = _checked_digest(dataset, files)
        except InputError as error:
            faults.append(f"alignment.datasets.{name}.{dataset.source}: {error}")
        for key, ranges in dataset.ranges_by_key().items():
            for built_in in sorted(set(ranges) & set(BUILT_IN) - set(study.custom_models)):
                try:
                    Model(BUILT_IN[built_in].spec(ranges[built_in]))
                except InputError as error:
                    faults.append(f"alignment.datasets.{name}.{key}: {error}")
    if faults:
        raise unusable(faults)
    return digests


def _model_faults(study: Alignment) -> Iterator[str]:
    for name, model in study.custom_models.items():
        for fault in missing_files(model.file, model.conda, model.data):
            yield f"alignment.custom_models.{name}.{fault}"


def _checked_digest(dataset: Dataset, files: list[Path]) -> str:
    if len(files) <= len(dataset.joined()):
        raise InputError(f"{getattr(dataset, dataset.source)} holds no CSV, xlsx, JSON or zip file")
    if missing := [file for file in files if not file.is_file()]:
        raise InputError(f"there is no file {listing(missing)} (paths start at {Path.cwd()})")
    limits.check_sizes(str(getattr(dataset, dataset.source)), files)
    try:
        found = files_digest(files)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from None
    if dataset.fits and dataset.sha256 and file_sha256(files[0]) != dataset.sha256.lower():
        raise InputError(f"{files[0]} does not have the hash that `sha256` gives")
    return found
