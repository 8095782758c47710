"""The decorators of the compiled engines, with a disk cache that cannot go stale."""

import fcntl
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import ParamSpec, Self, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, UserProvidedCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys

from relatum.core import notices
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.loading import cache_folder
from relatum.core.sources import bytes_digest, library_files

P = ParamSpec("P")
R = TypeVar("R")
U32 = np.uint32  # for indices, since numba tests a signed one for being negative at every use


@cache
def _code_digest(file: str) -> str:
    """Of the very bytes, since machine code names the modules and lines that it came from."""
    return bytes_digest(library_files([Path(file).resolve()]))


def processor() -> list[str]:
    """The platform, name and features of the CPU that numba compiles for."""
    return list(cpu_target.target_context.codegen().magic_tuple())


class CacheByCode(UserProvidedCacheLocator):
    """Keeps machine code by the digest of its source, wherever that source lies.

    numba notices neither an edit to an imported module nor a change of bounds checks, and
    unlike nodes of a cluster could race for one file. So all three are part of the path.
    """

    def get_cache_path(self) -> str:
        code = _code_digest(self._py_file)
        name = digest(code, numba.__version__, processor(), numba.config.BOUNDSCHECK)
        return str(cache_folder() / name)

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
        """numba would first import all of its compiler, which takes a job a quarter of a second."""
        rtsys.initialize(context)
        try:
            if loaded := self._load_overload(signature, context):
                return loaded
        except (pickle.UnpicklingError, EOFError):
            print(f"A compiled kernel in {self.cache_path} is damaged, and is compiled again.")
            self.flush()
        notices.announce_compiling()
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
    compiled = numba.njit(error_model="numpy", no_cfunc_wrapper=True)(function)
    with numba_setting("CACHE_LOCATOR_CLASSES", f"{__name__}.{CacheByCode.__name__}"):
        compiled._cache = MendingCache(function)
    compile_unlocked = compiled.compile

    def compile_once(signature: object) -> object:
        """Of two processes that want this kernel, one compiles it and the other then loads it."""
        with Path(compiled._cache.cache_path, f"{function.__name__}.lock").open("w") as lock:
            with suppress(OSError):  # some clusters' file systems have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            return compile_unlocked(signature)

    compiled.compile = compile_once
    return cast(Callable[P, R], compiled)


class SourceLibrary(JITCodeLibrary):
    """A routine's LLVM code, which is optimised and assembled only as a part of a kernel.

    numba would do both for the routine alone, and again for each routine that calls it.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to tell

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class RoutineCompiler(Compiler):
    """Compiles into a `SourceLibrary`."""

    def compile_extra(self, function: Callable[..., object]) -> object:
        self.state.library = SourceLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


class Routine(CPUDispatcher):
    """Only compiled code can call it."""

    def __call__(self, *_: object) -> None:
        raise TypeError(f"{self.__name__} is a routine. Call it from a kernel.")


def routine(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of a kernel. It cannot allocate, which spares it all reference counting."""
    options = {"nopython": True, "error_model": "numpy", "_nrt": False, "forceinline": True}
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Callable[P, R], Routine(function, {}, options, RoutineCompiler))
