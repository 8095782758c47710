"""The checks on a data set's files and ranges that need no job."""

from functools import cache
from pathlib import Path

from relatum.alignment import columns, plan
from relatum.alignment.config import Alignment
from relatum.digests import code_digest, digest, file_sha256
from relatum.errors import InputError, listing


@cache
def source_files(source: str, location: str) -> list[Path]:
    path = Path(location).expanduser()
    if source != "raw_logs":
        return plan.table_files(path)
    return [path / name for name in plan.RAW_FILES]


@cache
def source_digest(source: str, location: str) -> str:
    return digest([(file.name, file_sha256(file)) for file in source_files(source, location)])


def check(study: Alignment) -> None:
    faults = []
    for name, model in study.custom_models.items():
        for key, file in {"file": model.file, "conda": model.conda}.items():
            if file and not Path(file).expanduser().is_file():
                faults.append(f"alignment.custom_models.{name}.{key}: there is no file {file}")
            elif file and key == "file":
                code_digest(Path(file).expanduser().resolve())
    for name, dataset in study.selected().items():
        if fault := _file_fault(dataset):
            faults.append(f"alignment.datasets.{name}.{plan.source_of(dataset)}: {fault}")
        for key, ranges in study.datasets[name].ranges_by_key().items():
            for built_in in sorted(set(ranges) & set(plan.BUILT_IN)):
                from relatum.alignment.model import Model  # here, since it loads numpy

                try:
                    Model(built_in, ranges=ranges[built_in])
                except InputError as error:
                    faults.append(f"alignment.datasets.{name}.{key}: {error}")
    if faults:
        raise InputError("The config cannot be used.\n  " + "\n  ".join(faults))


def _file_fault(dataset: plan.Dataset) -> str:
    source = plan.source_of(dataset)
    if source in ("osf", "simulate") or (source == "fits" and plan.is_address(dataset[source])):
        return ""
    files = source_files(source, dataset[source])
    if not files:
        return f"{dataset[source]} holds no {listing(plan.TABLE_SUFFIXES)} file"
    if missing := [file for file in files if not file.is_file()]:
        return f"there is no file {listing(missing)} (paths start at {Path.cwd()})"
    is_workbook = any(file.suffix.lower() == ".xlsx" for file in files)
    limit = columns.MOST_WORKBOOK_BYTES if is_workbook else columns.MOST_BYTES
    if (size := sum(file.stat().st_size for file in files)) > limit:
        advice = ". A CSV file may be larger" if is_workbook else ""
        return f"it has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB{advice}"
    try:
        source_digest(source, dataset[source])
    except OSError as error:
        return f"{error.filename} cannot be read: {error.strerror}"
    if (
        source == "fits"
        and dataset["sha256"]
        and file_sha256(files[0]) != dataset["sha256"].lower()
    ):
        return f"{files[0]} does not have the hash that `sha256` gives"
    return ""
