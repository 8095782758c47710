"""Digests of what source code does: not of its comments, docstrings, layout or place.

They are the same on every Python version, since a job may run on another than Snakemake does.
"""

import ast
import hashlib
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.loading import LIBRARY, kept_by_content, source_of

T = TypeVar("T")
NOT_CODE = frozenset(("ctx", "kind", "type_comment", "type_ignores"))
EMPTY = digest("Module()")
THIS_CODE = b"".join(source_of(LIBRARY / "core" / it) for it in ("sources.py", "digests.py"))


class Import(NamedTuple):
    """`from module import name as alias`, or `import module as alias` with no name."""

    module: str
    name: str
    alias: str
    level: int  # leading dots

    @property
    def dotted(self) -> list[str]:
        """The modules that it may stand for."""
        return list(filter(None, {self.module, ".".join(filter(None, (self.module, self.name)))}))


class Parsed(NamedTuple):
    """What one source file imports and does."""

    imports: tuple[Import, ...]
    code: str  # the digest of all statements
    body: str  # the same without the imports


@cache
def _code_fields(fields: tuple[str, ...]) -> list[str]:
    return [name for name in sorted(fields) if name not in NOT_CODE]


def _text(node: object, imports: list[ast.AST]) -> str:
    """Empty fields are left out, as later Pythons add some. `imports` gains the imports."""
    if isinstance(node, list):
        return "".join([_text(each, imports) if each is not None else "-" for each in node])
    if not isinstance(node, ast.AST):
        return "" if node is None else f"{node!a},"
    if isinstance(node, ast.Constant):
        return f"{node.value!a},"
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        imports.append(node)
        return "\0"
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""  # a docstring
    if isinstance(node, ast.JoinedStr):  # some versions pad an f-string with empty pieces
        return f"f({_text([v for v in node.values if getattr(v, 'value', 1) != ''], imports)})"
    fields = ""
    for name in _code_fields(node._fields):
        if text := _text(getattr(node, name), imports):
            fields += f"{name}[{text}]"
    return f"{type(node).__name__}({fields})"


def _digest(source: bytes) -> tuple[list[tuple[object, ...]], str, str]:
    """The fields of a `Parsed`, in plain values."""
    nodes: list[ast.AST] = []
    with warnings.catch_warnings(action="ignore"):  # running the code gives them
        text = _text(ast.parse(source), nodes)
    imports = []
    for node in nodes:
        if isinstance(node, ast.Import):
            imports += [Import(each.name, "", each.asname or "", 0) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            module, level = node.module or "", node.level
            imports += [Import(module, each.name, each.asname or "", level) for each in node.names]
    body = digest(text.replace("\0", "").replace("body[]", ""))
    return list(map(tuple, imports)), digest(text, imports) if imports else body, body


@cache
def _parse(source: bytes) -> Parsed:
    imports, code, body = kept_by_content(lambda: _digest(source), THIS_CODE, source)
    return Parsed(tuple(Import(*each) for each in imports), code, body)


def parsed(path: Path) -> Parsed:
    """Parse a file, or say why it is no valid Python."""
    try:
        return _parse(source_of(path))
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not valid Python: {error}") from None


def files_of(module: str, root: Path, packages: bool = True) -> list[Path]:
    """A dotted name's own file under a root, after those of the packages around it."""
    parts = module.split(".")
    around = [root.joinpath(*parts[:depth], "__init__.py") for depth in range(1, len(parts))]
    stem = root.joinpath(*parts)
    files = [*(around if packages else []), stem / "__init__.py", stem.with_suffix(".py")]
    return [file for file in files if file.is_file()]


def reachable(start: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The start, and all that is found by following on from it."""
    found: set[T] = set()
    waiting = list(start)
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += following(each)
    return found


@cache
def module_files(module: str) -> list[Path]:
    """Of relatum's own modules. Any other has none."""
    return files_of(module, LIBRARY.parent) if module.split(".")[0] == LIBRARY.name else []


@cache
def imported_from_library(each: Import) -> list[Path]:
    """The files of relatum that an import loads."""
    return [file for module in sorted(each.dotted) for file in module_files(module)]


@cache
def _files_imported(imports: tuple[Import, ...]) -> set[Path]:
    return {file for each in imports for file in imported_from_library(each)}


def library_files(
    start: Iterable[Path], counts: Callable[[Path], bool] = lambda _: True
) -> set[Path]:
    """These files of the library, and all that they import from it."""
    return reachable(
        filter(counts, start), lambda path: filter(counts, _files_imported(parsed(path).imports))
    )


def library_digest(modules: Iterable[str], counts: Callable[[Path], bool] = lambda _: True) -> str:
    """An import stands for the code that it gets, not its path, so a move changes nothing."""
    read = cache(parsed)  # a job asks for this digest after each person

    @cache
    def meaning(each: Import) -> tuple[str, ...]:
        if not (files := imported_from_library(each)):
            return each.module, each.name, each.alias
        own = max(files, key=lambda file: (len(file.parts), file.name != "__init__.py"))
        return read(own).body if counts(own) else "", each.name, each.alias

    start = [file for module in modules for file in module_files(module)]
    found = [read(file) for file in library_files(start, counts)]
    return digest(
        sorted((it.body, sorted(set(map(meaning, it.imports)))) for it in found if it.code != EMPTY)
    )


def bytes_digest(files: Iterable[Path], known: Iterable[str] = ()) -> str:
    """Of files exactly as they are written, and of others whose SHA-256 is known."""
    return digest(sorted([*(hashlib.sha256(source_of(f)).hexdigest() for f in files), *known]))
