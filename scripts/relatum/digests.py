"""Digests of settings, data and code. A stored result is named by those that made it."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path

from relatum.errors import InputError

SCRIPTS = Path(__file__).resolve().parent.parent


def digest(*values: object) -> str:
    """A short digest of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def module_path(module: str) -> Path:
    return SCRIPTS.joinpath(*module.split(".")).with_suffix(".py")


@cache
def code_digest(*paths: Path) -> str:
    """A digest of Python files and of what they import, from the library or from beside them."""
    return digest(sorted(file_sha256(path) for path in source_files(*paths)))


def source_files(*paths: Path) -> set[Path]:
    roots = frozenset([SCRIPTS, *(path.parent for path in paths if SCRIPTS not in path.parents)])
    found: set[Path] = set()
    waiting = list(paths)
    while waiting:
        path = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += imported_files(path, roots)
    return found


@cache
def imported_files(path: Path, roots: frozenset[Path]) -> list[Path]:
    files = []
    for module, level in imports(path):
        for root in [path.parents[level - 1]] if level else roots:
            stem = root.joinpath(*module.split("."))
            candidates = (stem.with_suffix(".py"), stem / "__init__.py")
            files += [candidate for candidate in candidates if candidate.is_file()]
    return files


@cache
def imports(path: Path) -> list[tuple[str, int]]:
    """Each dotted name that a file imports, with its number of leading dots."""
    names = []
    try:
        tree = ast.parse(path.read_bytes(), filename=path)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not valid Python: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [(alias.name, 0) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = [node.module] if node.module else []
            members = [".".join([*package, alias.name]) for alias in node.names]
            names += [(name, node.level) for name in package + members]
    return names
