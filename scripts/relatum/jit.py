"""The decorators of the compiled engines, with a disk cache that cannot go stale."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import llvmlite.binding
import numba

from relatum.digests import code_digest, digest

P = ParamSpec("P")
R = TypeVar("R")


def cache_folder(source: Path) -> Path:
    """Where the machine code of one source file is kept.

    numba notices neither an edit to an imported module nor a change of bounds checks, and
    unlike nodes of a cluster could race for one file. So all three are part of the path.
    """
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache / "relatum")
    processor = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    return root / digest(
        code_digest(source), numba.__version__, processor, numba.config.BOUNDSCHECK
    )


@contextmanager
def numba_setting(name: str, value: object) -> Iterator[None]:
    previous = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, previous)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, once per version of the code."""
    with numba_setting(
        "CACHE_DIR", str(cache_folder(Path(function.__code__.co_filename).resolve()))
    ):
        return cast(Callable[P, R], numba.njit(cache=True, error_model="numpy")(function))


def routine(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of a kernel. It cannot allocate, which spares it all reference counting."""
    compiler = numba.njit(error_model="numpy", _nrt=False, forceinline=True)
    return cast(Callable[P, R], compiler(function))
