"""From a data set's checked settings to its models, fits and figures."""

from pathlib import Path
from typing import Any

from relatum.digests import code_digest, digest, module_path
from relatum.stored import read_stored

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
BEHAVIOUR = ("anova", "tests", "block_means", "cell_means", "cells", "generalisation")
EXTRA_FIGURES = {
    "stimuli": ["mappings", "maps", "distribution_loss"],
    "recovery": ["model_recovery", "parameter_recovery"],
    "power": ["power"],
}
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


def fit_files(folder: Path, cohort: str, recipes: dict[str, str]) -> list[Path]:
    """The fits that a data set's folder needs, once the cohort's people have been listed."""
    index = read_stored(folder / "people" / cohort / "index.json")
    return [
        folder / "fits" / cohort / model / f"{people}-{recipes[model]}.json"
        for people in index["people"]
        for model in fittable(list(recipes), index["has_features"])
    ]


def tables(dataset: Dataset) -> list[str]:
    """The tables that a data set gives, apart from its extras."""
    chosen = ["fits", "best_models", "selection", "selection_tests", "edges", "verdicts"]
    if dataset["fits"]:
        return ["participants", *chosen]
    behaviour = ["participants", "exclusions", "scores", *BEHAVIOUR]
    return behaviour + ([*chosen, "predictions"] if dataset["models"] else [])


def figures(dataset: Dataset) -> list[str]:
    if dataset["fits"]:
        return ["best_models", "selection"]
    fitted = ["best_models", "selection", "predictive_checks", "luck"]
    return ["learning_curves", "entropy", *(fitted if dataset["models"] else [])]


def batches(total: int, size: int) -> list[tuple[int, int]]:
    return [(first, min(first + size, total)) for first in range(0, total, size)]


def core_seconds(
    model: str, evaluations: int, engine: str, trials: int = 90, items: int = 6
) -> float:
    """A rough cost of one fit, from the figures in docs/performance.md."""
    per_trial = {"classifier": 2e-5, "regression": 1e-5, "aligner": 1.5e-5 * items}.get(model, 0)
    slowdown = 500 if engine == "torch" else 1
    return 0.3 if model == "random" else 1.2 + evaluations * (0.007 + slowdown * trials * per_trial)
