"""Compile a step model's functions into the loop, once, and say plainly why if that fails."""

import hashlib
import pickle
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic, overload, register_jitable

from relatum.compute.jit import kernel, routine
from relatum.core.loading import is_installed
from relatum.modelling import interface
from relatum.modelling.steps import loop

Functions = dict[str, Any]  # what the loop's names stand for
# What numba's messages mean, by a pattern that each has.
CAUSES = {
    r"Untyped global name '(\w+)'": "numba cannot compile `{}`",
    r"Use of unsupported NumPy function '([\w.]+)'": "numba has no `{}`",
    r"Unknown attribute '(\w+)' of type (\w+)": "numba has no `.{}` for this {}",
    r"Cannot unify (.*) and (.*) for '(\w+)": "`{2}` is sometimes {0} and sometimes {1}",
    r"Can't unify return type": "the function returns different kinds of value",
    r"No implementation of function .*\n\s*>>> ([gs]etitem)\(.*float": "an index is a float",
    r"No implementation of function .*\n\s*>>> (.*)": "numba has no {}",
}


POWERS_OF_2 = 2 ** (np.arange(256) / 256)
ROUNDER = 1.5 * 2**52  # a float of this size has no bits for a fraction
STEP_HIGH, STEP_LOW = 0.693359375 / 256, -2.1219444005469057e-4 / 256  # ln 2 / 256, in two parts


@routine
def _exp(x: float) -> float:
    """Of x <= 0, to the last bit or two. The C library's would be a call that spills the loop's
    registers. It is a power of 2 from a table, times a Taylor series in what is left over."""
    rounded = x * (256 / np.log(2)) + ROUNDER
    steps, bits = rounded - ROUNDER, np.float64(rounded).view(np.int64)
    r = x - steps * STEP_HIGH - steps * STEP_LOW
    series = r + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24)))
    power = np.int64(np.float64(POWERS_OF_2[bits & 255]).view(np.int64) + (bits >> 8 << 52))
    scale = power.view(np.float64)
    return 0.0 if x < -708 else scale + scale * series


@overload(interface.softmax, jit_options={"forceinline": True})
def _softmax(values: Any, beta: Any = 1.0, out: Any = None) -> Callable[..., np.ndarray]:
    def compiled(values: Any, beta: Any = 1.0, out: Any = None) -> np.ndarray:
        odds = np.empty(len(values)) if out is None else out
        if len(odds) != len(values):
            raise ValueError("`out` has the wrong length")
        largest, total = -np.inf, 0.0
        for i in range(len(odds)):
            odds[i] = beta * values[i]
            largest = max(largest, odds[i])
        for i in range(len(odds)):
            odds[i] = 1.0 if odds[i] == largest else _exp(odds[i] - largest)
            total += odds[i]
        for i in range(len(odds)):
            odds[i] /= total
        return odds

    return compiled


@intrinsic
def _borrow(typing: Any, state: Any) -> Any:
    """The same arrays without their owner, so that no row of them has its references counted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def unowned(kind: Any, value: Any) -> Any:
            if isinstance(kind, numba.types.BaseTuple):
                parts = [unowned(it, builder.extract_value(value, i)) for i, it in enumerate(kind)]
                return context.make_tuple(builder, kind, parts)
            if not isinstance(kind, numba.types.Array):
                context.nrt.incref(builder, kind, value)
                return value
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()

        return unowned(state, arguments[0])

    return state(state), generate


overload(loop.borrow, jit_options={"forceinline": True})(lambda state: lambda state: _borrow(state))


def compiled_loop(functions: Functions, bound: FunctionType) -> Callable[..., Any]:
    """The loop that has been `bound` to these functions, compiled when it is first called."""
    own, constants = _reached([it for it in functions.values() if callable(it)])
    for function in own:
        _allow_in_kernels(function)
    parts = [[_meaning(it.__code__), it.__defaults__, it.__module__] for it in own]
    flags = [it.__qualname__ if callable(it) else it for it in functions.values()]
    # numba names its cached files after the function, so this name must tell all that it runs.
    known = [parts, constants, flags, Path(__file__).read_bytes()]
    digest = hashlib.sha256(pickle.dumps(known)).hexdigest()[:24]
    bound.__qualname__ = bound.__name__ = f"run_{digest}"
    return kernel(bound)


@cache
def _allow_in_kernels(function: FunctionType) -> None:
    register_jitable(boundscheck=True, error_model="numpy", forceinline=True)(function)


def _meaning(code: CodeType) -> list[object]:
    """What a function does, wherever in its file it stands."""
    constants = [_meaning(it) if isinstance(it, CodeType) else repr(it) for it in code.co_consts]
    return [code.co_code, constants, code.co_names, code.co_varnames, code.co_freevars]


def _reached(functions: list[FunctionType]) -> tuple[list[FunctionType], list[object]]:
    """These with all the plain functions that they call, and the constants that those read."""
    own, seen = [], set()
    constants: list[object] = []
    for function in (waiting := list(functions)):
        if function in seen:
            continue
        seen.add(function)
        own.append(function)
        for name, value in _used(function):
            value = getattr(value, "py_func", value)  # of one that its author compiled
            if isinstance(value, FunctionType) and _is_own(value.__code__.co_filename):
                waiting.append(value)
            if isinstance(value, int | float | str | tuple | np.ndarray | np.generic):
                constants.append((name, value))
            else:
                constants.append((name, getattr(value, "__name__", type(value).__name__)))
    return own, constants


def _used(function: FunctionType) -> Iterator[tuple[str, object]]:
    """The values from outside that a function names, also within the user's own modules."""
    names, cells = sorted(names_in(function.__code__)), function.__closure__ or ()
    spaces = [
        function.__globals__,
        {
            it: cell.cell_contents
            for it, cell in zip(function.__code__.co_freevars, cells, strict=True)
        },
    ]
    for space in spaces:  # which grows
        for name in filter(space.__contains__, [*names, *function.__code__.co_freevars]):
            value = space[name]
            is_module = isinstance(value, ModuleType) and _is_own(getattr(value, "__file__", None))
            if is_module and not any(vars(value) is it for it in spaces):
                spaces.append(vars(value))
            yield name, value


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that some code names, with the functions inside it."""
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _is_own(file: str | None) -> bool:
    """The user's code or a built-in model, and no library's."""
    if not file or file == interface.__file__:
        return False
    return "built_in" in Path(file).parts or not is_installed(Path(file).resolve())


def is_refusal(error: Exception) -> bool:
    """Whether numba could not compile the code, rather than that the code failed."""
    return isinstance(
        error, numba.core.errors.NumbaError | numba.core.errors.UnsupportedBytecodeError
    )


def explain(error: Exception) -> str:
    """The line of the model that numba could not compile, and the cause."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = re.findall(r'File "(.+?)", line (\d+)', text) + re.findall(r"at (\S+) \((\d+)\)", text)
    own = [(file, line) for file, line in places if Path(file).name != Path(loop.__file__).name]
    own = [(file, line) for file, line in own if _is_own(file)]
    where = f" at line {own[0][1]} of {Path(own[0][0]).name}" if own else ""
    for pattern, cause in CAUSES.items():
        if found := re.findall(pattern.replace(r"\n\s*", r"\s+"), text):
            groups = found[-1] if isinstance(found[-1], tuple) else [found[-1]]
            return f"{where}: {cause.format(*groups)}"
    lines = [it.strip() for it in text.splitlines() if it.strip() and "Failed in" not in it]
    return f"{where}: {lines[0][:200]}"
