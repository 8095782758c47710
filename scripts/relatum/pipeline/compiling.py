"""Which kernels a run must compile, and how its jobs wait for them.

Kernels are named as `training.networks`, `model.delta` or `model.aligner.2.2.6`. The rule only
saves time: a job that finds its kernels missing compiles them itself, while others wait at a lock.
"""

import os
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from relatum.adaptation.training.costs import COMPILE_SECONDS
from relatum.compute.precompile import RECEIPTS, Kernels
from relatum.core.digests import digest
from relatum.core.effort import KERNEL_START, Effort, instruction_sets
from relatum.core.job import JobSpec, job_spec
from relatum.core.loading import cache_folder
from relatum.core.own_code import own_digest
from relatum.core.records import to_json
from relatum.core.sources import bytes_digest, library_files, module_files
from relatum.core.wiring import COMPILED, env
from relatum.pipeline.datasets.models import ModelWiring

TRAINING = "relatum.adaptation.encoders.compiled_engine:compile_kernels"
STEP_MODEL = "relatum.modelling.steps.precompile:compile_model"
NUMBA_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_BOUNDSCHECK")


@dataclass(frozen=True)
class Compilation:
    """One job of the rule."""

    kernels: Kernels
    seconds: float  # on the reference machine
    env: str = env("compiled")
    model_code: str = ""  # a digest of the step model that is compiled in


class CompileWiring:
    """The files and jobs of `compile_kernels`."""

    def __init__(self, models: ModelWiring, conda: bool) -> None:
        self.models, self.conda = models, conda
        self._receipt = cache(self._name_receipt)

    def _compilation(self, kernels: str) -> Compilation:
        kind, name, *details = kernels.split(".")
        if kind == "training":
            found = Kernels("the training of networks", TRAINING, [])
            return Compilation(found, COMPILE_SECONDS)
        entry, description = self.models.entry(name), f"the model `{name}`"
        if entry.network:
            function = f"{entry.engines}.compiling:compile_network"
            found = Kernels(description, function, [name, *map(int, details)])
            return Compilation(found, 2.2 if name == "aligner" else 0.9)
        spec = entry.spec()
        found = Kernels(description, STEP_MODEL, [to_json(spec), "".join(details)])
        code = own_digest(spec.path, []) if spec.path else _code_of(str(spec.module))
        return Compilation(found, 1.3, self.models.env(name), code)

    def compile_kernels(self, kernels: str) -> JobSpec:
        found = self._compilation(kernels).kernels
        return job_spec("relatum.compute.precompile", found, (found.module,))

    def env(self, kernels: str) -> str:
        return self._compilation(kernels).env

    def _name_receipt(self, kernels: str) -> str:
        """By all that would have them compiled again."""
        found = self._compilation(kernels)
        python = Path(found.env).read_text() if self.conda else [sys.version, version("numba")]
        machine = [platform.machine(), instruction_sets(), *map(os.getenv, NUMBA_SETTINGS)]
        return (
            f"{kernels}-{digest(_code_of(found.kernels.module), found.model_code, python, machine)}"
        )

    def are_cached(self, kernels: str) -> bool:
        """Whether a run on this machine has compiled them."""
        folder = Path(os.getenv("NUMBA_CACHE_DIR") or cache_folder())  # as the jobs are told
        return (folder / RECEIPTS / self._receipt(kernels)).exists()

    def effort(self, kernels: str) -> Effort:
        """Of the job that compiles them."""
        return Effort(KERNEL_START + self._compilation(kernels).seconds)

    def awaited(self, output: Any, effort: Callable[[Any], Effort]) -> Callable[[Any], list[str]]:
        """An input function for a rule with this first output and this estimate of a job.

        A result that is stored awaits nothing, since Snakemake would make it again after its input.
        """

        def inputs(wildcards: Any) -> list[str]:
            if Path(output.apply_wildcards(wildcards)).exists():
                return []
            try:
                kernels = effort(wildcards).kernels
            except FileNotFoundError:  # of people who are not listed yet
                return []
            is_needed = kernels and not self.are_cached(kernels)
            return [str(COMPILED / self._receipt(kernels))] if is_needed else []

        return inputs


def _code_of(module: str) -> str:
    """Kernels are kept by their source's bytes, comments and all."""
    return bytes_digest(library_files(module_files(module)))
