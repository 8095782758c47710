"""From a data set's checked settings to its models, fits and figures."""

from pathlib import Path
from typing import Any

from relatum.digests import code_digest, digest, module_path

Dataset = dict[str, Any]  # the values of `config.Dataset`
Spec = dict[str, Any]  # all that a job needs to load a model

SOURCES = ("trials", "raw_logs", "osf", "fits", "simulate")
NETWORKS = ("classifier", "regression", "aligner")
PAPER_MODELS = (*NETWORKS, "random")
BUILT_IN = (*PAPER_MODELS, "memory")
RAW_FILES = ("all_assignments.csv", "all_events.csv", "all_maps.csv")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
PAPER_NODES = ("95md4", "v8adf")
PAPER_PARTICIPANTS = 493
PUBLISHED_FITS_SHA256 = "ff9479f4ffa7829a88e72e577e53dcff29361c1b6eb161a29b3828900123ec85"
RECOVERY_BATCH = 10  # simulated people in one job
POWER_BATCH = 50  # replicates in one job


def source_of(dataset: Dataset) -> str:
    return next(name for name in SOURCES if dataset[name] is not None)


def is_address(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def table_files(path: Path) -> list[Path]:
    """The file itself, or a folder's tables without hidden files and Excel's lock files."""
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in TABLE_SUFFIXES
        and file.is_file()
        and not file.name.startswith((".", "~$"))
    )


def model_spec(name: str, study: dict[str, Any], variant: str, ranges: dict[str, Any]) -> Spec:
    """`study` has the `engine`, `device` and `custom_models` of the config."""
    spec = {"name": name, "file": None, "options": {}, "ranges": ranges.get(name, {})}
    if custom := study["custom_models"].get(name):
        spec |= {"file": custom["file"], "options": custom["options"]}
        sources = [Path(custom["file"]).expanduser().resolve()]
    else:
        sources = [module_path(f"relatum.alignment.models.{name}")]
    if name in NETWORKS:
        spec["options"] = {"engine": study["engine"], "device": study["device"], "variant": variant}
        sources.append(module_path(f"relatum.alignment.{study['engine']}_engine"))
    return spec | {"code": code_digest(*sources)}


def recipe(settings: dict[str, Any], code: str) -> str:
    """Names a job's result by its settings and code. Where a model's file lies is no part of it."""
    return digest(settings | {"model": settings["model"] | {"file": None}}, code)


def fittable(models: list[str], has_features: bool) -> list[str]:
    return [name for name in models if has_features or name not in NETWORKS]


def batches(total: int, size: int) -> list[tuple[int, int]]:
    return [(first, min(first + size, total)) for first in range(0, total, size)]


def core_seconds(dataset: Dataset, engine: str, trials: int = 90, items: int = 6) -> float:
    """A rough cost of one person's fits, from the figures in docs/performance.md."""
    per_trial = {"classifier": 2e-5, "regression": 5e-6, "aligner": 8e-6 * items}
    slowdown = 1500 if engine == "torch" else 1
    searched = [name for name in dataset["models"] if name != "random"]
    kernels = slowdown * trials * sum(per_trial.get(name, 0) for name in searched)
    return (
        0.3
        + len(searched) * (1.2 + 0.007 * dataset["evaluations"])
        + dataset["evaluations"] * kernels
    )
