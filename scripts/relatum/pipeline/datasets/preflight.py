"""The checks on a data set's files and ranges that need no job."""

from collections.abc import Iterator
from pathlib import Path

from relatum.core.configs import unusable
from relatum.core.digests import file_sha256
from relatum.core.errors import InputError
from relatum.core.own_code import missing_files
from relatum.data import limits
from relatum.data.locations import files_digest, is_address, raw_files, source_files
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from relatum.modelling.settings import Dataset
from relatum.pipeline.config import Config


def own_files(dataset: Dataset) -> list[Path] | None:
    """None for a source that is fetched or simulated."""
    if dataset.source == "raw_logs":
        return raw_files(Path(getattr(dataset, dataset.source)).expanduser())
    location = dataset.trials if dataset.trials is not None else dataset.fits
    if location is None or (dataset.fits and is_address(location)):
        return None
    return source_files(Path(location).expanduser(), dataset)


def check(config: Config) -> dict[str, str]:
    """Returns the digest of each data set's own files."""
    faults, digests = list(_model_faults(config)), {}
    for name, dataset in config.selected().items():
        try:
            if (files := own_files(dataset)) is not None:
                digests[name] = _checked_digest(dataset, files)
        except InputError as error:
            faults.append(f"{config.key_of(name)}.{dataset.source}: {error}")
        for key, ranges in dataset.ranges_by_key().items():
            for built_in in sorted(set(ranges) & set(BUILT_IN) - set(config.all_models())):
                try:
                    Model(BUILT_IN[built_in].spec(ranges[built_in]))
                except InputError as error:
                    faults.append(f"{config.key_of(name)}.{key}: {error}")
    if faults:
        raise unusable(faults)
    return digests


def _model_faults(config: Config) -> Iterator[str]:
    for name, model in config.all_models().items():
        key = "custom_models" if name in config.custom_models else "alignment.custom_models"
        for fault in missing_files(model.file, model.conda, model.data):
            yield f"{key}.{name}.{fault}"


def _checked_digest(dataset: Dataset, files: list[Path]) -> str:
    if len(files) <= len(dataset.joined()):
        raise InputError(f"{getattr(dataset, dataset.source)} holds no CSV, xlsx, JSON or zip file")
    limits.check_sizes(str(getattr(dataset, dataset.source)), files)
    try:
        found = files_digest(files)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from None
    if dataset.fits and dataset.sha256 and file_sha256(files[0]) != dataset.sha256.lower():
        raise InputError(f"{files[0]} does not have the hash that `sha256` gives")
    return found
