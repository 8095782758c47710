"""Where Python would find a module, whether it is installed, editable or on PYTHONPATH."""

import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from relatum.core.loading import LIBRARY

STARTING_PATH = list(sys.path)  # before any user's code adds to it


def locate(name: str) -> Path | None:
    """A top-level package's folder, or a module's file. A job does not look in the working folder,
    so neither does this."""
    unseen = {Path.cwd(), LIBRARY.parent, LIBRARY.parents[1]}
    roots = [
        *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)),
        *(each for each in STARTING_PATH if Path(each).resolve() not in unseen),
    ]
    for finder in sys.meta_path:
        spec = finder.find_spec(name, roots if finder is PathFinder else None)
        if spec and spec.has_location and spec.origin:
            file = Path(spec.origin).absolute()
            return file.parent if spec.submodule_search_locations else file
    return None


def is_in_conda_job() -> bool:
    """Snakemake keeps the definition of each environment that it makes beside it."""
    return Path(f"{sys.prefix}.yaml").exists()
