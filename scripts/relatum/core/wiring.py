"""What the wiring of every rule shares. Nothing here knows a study, or imports Snakemake."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from relatum.core.errors import InputError
from relatum.core.loading import LIBRARY

T = TypeVar("T")

RESULTS = Path("results")
OUTDATED = RESULTS / "outdated"
PAGES = ("report.html", "replication.csv")  # of the whole run, or of one study
SIZES = Path(".snakemake/relatum/sizes")  # of each file, as its job left it
COMPILED = Path(".snakemake/relatum/compiled")  # has a file for kernels that jobs are waiting for
MOST_JOBS = 50_000  # of one stage. Snakemake takes minutes to plan as many
ROOT = LIBRARY.parents[1]  # of the workflow


class WaitFor(Protocol):
    """Returns only once a checkpoint has run with these wildcards."""

    def __call__(self, checkpoint: str, /, **wildcards: str) -> None: ...


def env(name: str) -> str:
    """The file of one of our conda environments."""
    return str(ROOT / "envs" / f"{name}.yaml")


def engine_env(engine: str, device: str) -> str:
    """That of an engine on a device."""
    return env("cuda" if device == "cuda" else engine)


def entry(entries: Mapping[str, T], name: str) -> T:
    """The experiment or data set of this name, or an error that lists those there are."""
    if name not in entries:
        raise InputError(f"the config runs nothing named {name}; it runs {list(entries)}.")
    return entries[name]


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint that matches only these."""
    return "|".join(names) or "(?!)"


def outdated(what: str) -> InputError:
    """The refusal of a file whose name this config and code would not give it."""
    return InputError(
        f"{what} does not belong to this config and code. If either was edited during the run, "
        "run again."
    )
