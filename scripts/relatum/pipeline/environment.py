"""The surroundings of a run's jobs: their Python, their variables and their caches."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

from snakemake.deployment.conda import Conda

from relatum.core import watchdog
from relatum.core.errors import InputError
from relatum.core.wiring import RESULTS
from relatum.pipeline.patching import Method, patch
from relatum.pipeline.run import Run

SPARE_CACHES = Path(".snakemake/relatum/caches")


def uses_conda(workflow: Any) -> bool:
    """Whether each rule runs in its own environment."""
    return any(each.name == "CONDA" for each in workflow.deployment_settings.deployment_method)


def prepare_jobs(run: Run, conda: bool) -> None:
    """Without conda, jobs run the Python that runs Snakemake. None writes beside the code."""
    for folder in (Path(".snakemake"), RESULTS, Path("logs")):
        if not _is_writable(folder):
            raise InputError(f"{folder.absolute()} cannot be written. Run in a folder of your own.")
    if conda:
        _hold_jobs_to_their_environments()
    else:
        path = [str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)]
        os.environ["PATH"] = os.pathsep.join(path)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ[watchdog.MINUTES] = str(run.config.timeout_minutes)
    os.environ.update(spare_caches())
    for study in run.studies.values():
        os.environ.update(study.variables())


def spare_caches() -> dict[str, str]:
    """Variables that move caches from a read-only home folder to the working folder.

    A cluster's job reads the Snakefile again, so each node decides for itself.
    """
    home = Path.home()
    usual = {
        "NUMBA_CACHE_DIR": Path(os.getenv("XDG_CACHE_HOME") or home / ".cache") / "relatum",
        "MPLCONFIGDIR": Path(os.getenv("XDG_CONFIG_HOME") or home / ".config") / "matplotlib",
        "npm_config_cache": home / ".npm",
    }
    return {
        variable: str(SPARE_CACHES.absolute() / folder.name.lstrip("."))
        for variable, folder in usual.items()
        if not (os.getenv(variable) or _is_writable(folder))
    }


def _is_writable(folder: Path) -> bool:
    """Or can be made."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _hold_jobs_to_their_environments() -> None:
    """Activation puts an environment where the active one stood in PATH, which may be behind a
    virtual environment. And Snakemake runs the command even if activation fails."""

    @patch(Conda, "shellcmd")
    def shellcmd(original: Method, conda: Any, address: str, command: str) -> str:
        complaint = f"relatum: the conda environment {address} has no Python, or did not activate."
        first = (
            f'[ "${{CONDA_PREFIX:-}}" -ef {shlex.quote(address)} ] '
            '&& [ -x "$CONDA_PREFIX/bin/python" ] '
            f"|| {{ echo {shlex.quote(complaint)} >&2; exit 1; }}; "
            'export PATH="$CONDA_PREFIX/bin:$PATH" PYTHONNOUSERSITE=1; '
        )
        return original(conda, address, first + command)
