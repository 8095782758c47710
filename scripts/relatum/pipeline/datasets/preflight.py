"""The checks on a data set's files and ranges that need no job."""

from collections.abc import Iterator
from pathlib import Path

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.raw_files import raw_files
from relatum.core.configs import unusable
from relatum.core.digests import file_sha256
from relatum.core.errors import InputError
from relatum.core.own_code import missing_files
from relatum.core.schema import as_list
from relatum.data import limits
from relatum.data.locations import files_digest, is_address, source_files
from relatum.data.parsing.headers import canonical
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import registry
from relatum.modelling.settings import Dataset
from relatum.pipeline.config import Config
from relatum.pipeline.datasets.effects import effect_faults

FROM_CHOICE = ("response_x", "response_y", "feedback_x", "feedback_y", "correct", "reward", "rt")


def own_files(dataset: Dataset) -> list[Path] | None:
    """The user's files of a data set. None for a source that is fetched or simulated."""
    if dataset.source == "raw_logs":
        return raw_files(Path(getattr(dataset, dataset.source)).expanduser())
    location = dataset.trials if dataset.trials is not None else dataset.fits
    if location is None or (dataset.fits and is_address(location)):
        return None
    return source_files(Path(location).expanduser(), dataset.reading())


def check(config: Config) -> dict[str, str]:
    """Refuse what is wrong, or return the digest of each data set's own files."""
    faults, digests = list(_model_faults(config)), {}
    for name, dataset in config.selected().items():
        try:
            if (files := own_files(dataset)) is not None:
                digests[name] = _checked_digest(dataset, files)
        except InputError as error:
            faults.append(f"{config.key_of(name)}.{_file_key(dataset)}: {error}")
        for key, ranges in dataset.ranges_by_key().items():
            for built_in in sorted(set(ranges) & set(WITH_NETWORKS) - set(config.all_models())):
                try:
                    Model(WITH_NETWORKS[built_in].spec(ranges[built_in]))
                except InputError as error:
                    faults.append(f"{config.key_of(name)}.{key}: {error}")
    if faults := faults or [*_column_faults(config), *effect_faults(config)]:
        raise unusable(faults)
    return digests


def check_models(config: Config) -> None:
    """Refuse what is wrong with the user's models alone."""
    if faults := list(_model_faults(config)) or [*_column_faults(config), *effect_faults(config)]:
        raise unusable(faults)


def _file_key(dataset: Dataset) -> str:
    return "trials" if dataset.trials is not None else dataset.source


def _column_faults(config: Config) -> Iterator[str]:
    """A model's `COLUMNS` are neither checked for peeking nor simulated, so none may be one that
    depends on the choice."""
    models = registry(config.all_models(), WITH_NETWORKS)
    for name, dataset in config.selected().items():
        mapped = [it for key, it in dataset.columns.items() if dataset.column(key) in FROM_CHOICE]
        taken = {canonical(str(it)) for each in filter(None, mapped) for it in as_list(each)}
        for model in {it for each in dataset.models_by_key().values() for it in each}:
            for header in models[model].spec().columns():
                if canonical(header) in taken or dataset.columns_of([header])[0] in FROM_CHOICE:
                    yield (
                        f"{config.key_of(name)}: the model `{model}` lists {header} in COLUMNS, "
                        "which follows from the choice. Read a step model's `outcome` in its "
                        "place, or `task.choices`, `task.rewards`, `task.feedback` or `task.rt`"
                    )


def _model_faults(config: Config) -> Iterator[str]:
    keys = dict.fromkeys(config.custom_models, "custom_models")
    keys |= dict.fromkeys(config.alignment.custom_models, "alignment.custom_models")
    for name, model in config.all_models().items():
        for fault in missing_files(model.file, model.conda, model.data):
            yield f"{keys[name]}.{name}.{fault}" if name in keys else f"a model's {fault}"


def _checked_digest(dataset: Dataset, files: list[Path]) -> str:
    if len(files) <= len(dataset.joined()):
        raise InputError(
            f"{getattr(dataset, _file_key(dataset))} holds no CSV, xlsx, JSON or zip file"
        )
    limits.check_sizes(str(getattr(dataset, _file_key(dataset))), files)
    try:
        found = files_digest(files)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from None
    if dataset.fits and dataset.sha256 and file_sha256(files[0]) != dataset.sha256.lower():
        raise InputError(f"{files[0]} does not have the hash that `sha256` gives")
    return found
