"""The decorators of the compiled engines, with a disk cache that cannot go stale."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import ParamSpec, Self, TypeVar, cast

import llvmlite.binding
import numba
from numba.core.caching import FunctionCache, UserProvidedCacheLocator

from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.loading import GIVEN_NUMBA_CACHE
from relatum.core.sources import bytes_digest, library_files

P = ParamSpec("P")
R = TypeVar("R")


@cache
def _code_digest(file: str) -> str:
    """Of the very bytes, since machine code names the modules and lines that it came from."""
    return bytes_digest(library_files([Path(file).resolve()]))


class CacheByCode(UserProvidedCacheLocator):
    """Keeps machine code by the digest of its source, wherever that source lies.

    numba notices neither an edit to an imported module nor a change of bounds checks, and
    unlike nodes of a cluster could race for one file. So all three are part of the path.
    """

    def get_cache_path(self) -> str:
        user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        root = Path(GIVEN_NUMBA_CACHE or user_cache / "relatum")
        code = _code_digest(self._py_file)
        processor = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
        return str(root / digest(code, numba.__version__, processor, numba.config.BOUNDSCHECK))

    @classmethod
    def from_function(cls, function: object, file: str) -> Self:
        locator = cls(function, file)
        try:
            locator.ensure_cache_path()
        except OSError as error:
            advice = "Set NUMBA_CACHE_DIR to a folder that you can write to"
            raise InputError(f"The compiled kernels cannot be kept: {error}. {advice}.") from None
        return locator


class MendingCache(FunctionCache):
    """A damaged file counts as absent, so its kernel is compiled again."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except (pickle.UnpicklingError, EOFError):
            print(f"A compiled kernel in {self.cache_path} is damaged, and is compiled again.")
            self.flush()
            return None


@contextmanager
def numba_setting(name: str, value: object) -> Iterator[None]:
    """Change one of numba's settings within a block."""
    previous = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, previous)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, once per version of the code."""
    compiled = numba.njit(error_model="numpy")(function)
    with numba_setting("CACHE_LOCATOR_CLASSES", f"{__name__}.{CacheByCode.__name__}"):
        compiled._cache = MendingCache(function)
    return cast(Callable[P, R], compiled)


def routine(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of a kernel. It cannot allocate, which spares it all reference counting."""
    compiler = numba.njit(error_model="numpy", _nrt=False, forceinline=True)
    return cast(Callable[P, R], compiler(function))
