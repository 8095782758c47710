"""A user's model as it is at the moment of a call, in a file or in a cell."""

import dis
import inspect
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from relatum.core.errors import InputError
from relatum.core.loaded import OwnCode
from relatum.core.loading import LIBRARY, is_installed
from relatum.core.own_code import imported_beside, names_used
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import CustomModel
from relatum.modelling.models.spec import ModelSpec, Ranges


def _is_own(file: str | None) -> bool:
    """The user's code or a built-in model, and no library's."""
    path = Path(file or LIBRARY).resolve()
    return path.parent.name == "built_in" or not (
        is_installed(path) or path.is_relative_to(LIBRARY)
    )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _instructions(each)


class Snapshot:
    """A copy of a model's functions, with the values that they now see around them.

    numba keeps the globals that a function had when it was first compiled. A copy is compiled
    afresh, so a constant or a helper that another cell has since changed takes effect.
    """

    def __init__(self, name: str, given: object) -> None:
        members = {it: getattr(given, it) for it in dir(given) if not it.startswith("__")}
        if any(inspect.ismethod(members.get(it)) for it in ("choose", "predict")):
            raise InputError(
                f"The model `{name}` is an instance. Give the class, with no `self` anywhere."
            )
        self.in_steps = "choose" in members and "predict" not in members
        self.attributes: set[str] = set()  # those that its code names
        self._copies: dict[FunctionType, FunctionType] = {}
        self.model = SimpleNamespace(**{it: self._copy(each) for it, each in members.items()})

    def _copy(self, value: Any) -> Any:
        if self.in_steps:  # whose helpers are compiled with it, even if their author did so too
            value = getattr(value, "py_func", value)
        if isinstance(value, ModuleType) and _is_own(file := vars(value).get("__file__")):
            used = names_used(Path(str(file))) if str(file).endswith(".py") else ()
            self.attributes |= {each[1:] for each in used if each[0] == "."}
        if not (isinstance(value, FunctionType) and _is_own(value.__code__.co_filename)):
            return value
        if value not in self._copies:
            space, cells = dict(value.__globals__), value.__closure__ or ()
            fresh = tuple(CellType() for _ in cells)
            copy = FunctionType(value.__code__, space, value.__name__, value.__defaults__, fresh)
            copy.__kwdefaults__, self._copies[value] = value.__kwdefaults__, copy
            copy.__module__ = __name__  # which numba imports when it reads its cache
            for new, old in zip(fresh, cells, strict=True):
                new.cell_contents = self._copy(old.cell_contents)
            for each in _instructions(value.__code__):
                if each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                    self.attributes.add(each.argval)
                elif each.opname == "LOAD_GLOBAL" and each.argval in space:
                    space[each.argval] = self._copy(value.__globals__[each.argval])
        return self._copies[value]


@dataclass(frozen=True)
class CellSpec(ModelSpec):
    """Tells from live functions what a file's source would tell."""

    snapshot: Snapshot = field(kw_only=True)

    def attributes(self) -> set[str]:
        return set(self.snapshot.attributes)

    def is_step_model(self) -> bool:
        return self.snapshot.in_steps

    def columns(self) -> list[str]:
        listed = getattr(self.snapshot.model, "COLUMNS", [])
        if not isinstance(listed, list | tuple) or not all(isinstance(it, str) for it in listed):
            raise InputError(f"The model `{self.name}` must have a list of headers as its COLUMNS.")
        return list(listed)


class CellModel(CustomModel):
    """A model that is a class, or any object with a file's names as its attributes."""

    file: str = ""
    snapshot: Any

    def spec(self, name: str, ranges: Ranges) -> ModelSpec:
        return CellSpec(name, None, ranges=ranges, snapshot=self.snapshot)


def _unimported(file: Path) -> dict[str, ModuleType]:
    """Make Python forget the user's modules that this file imports, and return them."""
    tops = {Path(os.path.relpath(it, file.parent)).parts[0] for it in imported_beside(file)}
    names = {each.removesuffix(".py") for each in tops}
    return {
        name: sys.modules.pop(name)
        for name, module in sys.modules.copy().items()
        if name.partition(".")[0] in names and _is_own(vars(module).get("__file__"))
    }


@dataclass(frozen=True)
class _LiveCode(OwnCode):
    """Code whose results are not stored, so that nothing needs to watch what it reads."""

    in_cell: Any = None

    def load(self) -> Any:
        """A file, and those beside it that it imports, are read again and leave no `.pyc`."""
        if self.in_cell:
            return self.in_cell
        earlier, usual = _unimported(self.file), sys.dont_write_bytecode
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(self.file.parent))  # before the folders of other models
        try:
            return super().load()
        finally:
            sys.modules.update(earlier)
            sys.dont_write_bytecode = usual
            sys.path.remove(str(self.file.parent))
            sys.path[:] = dict.fromkeys(sys.path)

    @contextmanager
    def blame(self, doing: str = "") -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            text = f"failed: {type(error).__name__}: {error}"
            for frame in (each for each in frames if _is_own(each.filename)):
                place = "its cell" if self.in_cell else Path(frame.filename).name
                where = f"in `{frame.name}`, at line {frame.lineno} of {place}"
                text = f"failed {where}: {type(error).__name__}: {error}"
            raise self.fault(text) from error


def load(spec: ModelSpec) -> Model:
    """Any model, ready to run."""
    if isinstance(spec, CellSpec):
        return Model(spec, _LiveCode("model", spec.name, Path(), [], "", spec.snapshot.model))
    if path := spec.path:
        return Model(spec, _LiveCode("model", spec.name, path, spec.data, ""))
    return Model(spec)
