"""The files behind a user's own model."""

import ast
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from relatum.core.digests import contents_digest, digest
from relatum.core.loading import LIBRARY, source_of
from relatum.core.recipes import is_mathematics
from relatum.core.sources import EMPTY, files_of, library_digest, module_files, parsed, reachable

INTERFACE = LIBRARY / "alignment" / "interface.py"  # the recipes that run a model cover it


def imported_beside(file: Path, packages: bool = True) -> set[Path]:
    """The model's file, and those that its import statements reach from its folder."""

    def following(path: Path) -> Iterator[Path]:
        for each in parsed(path).imports:
            root = path.parents[each.level - 1] if each.level else file.parent
            for module in each.dotted:
                if each.level or not module_files(module):
                    yield from files_of(module, root, packages)

    return reachable([file], following)


def modules_named(files: Iterable[Path]) -> set[str]:
    imports = (each for path in files for each in parsed(path).imports if not each.level)
    return {module for each in imports for module in each.dotted}


def names_used(file: Path) -> set[str]:
    """Those of variables and imports in a model's code, and each attribute as `.name`."""
    names = set()
    for node in (
        it for path in imported_beside(file) for it in ast.walk(ast.parse(source_of(path)))
    ):
        if isinstance(node, ast.Attribute):
            names |= {f".{node.attr}", f"{getattr(node.value, 'id', '')}.{node.attr}"}
        elif isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{module}.{it.name}" for it in node.names for module in ("", node.module)}
    return names


def mentions_times(file: Path) -> bool:
    return ".rt" in names_used(file)


def data_digests(data: Iterable[str]) -> list[str]:
    return [contents_digest(Path(each).expanduser()) for each in data]


def own_digest(file: Path, data: Iterable[str]) -> str:
    """Of all that can be known about a model without running it."""
    files = imported_beside(file)
    helpers = {os.path.relpath(path, file.parent): parsed(path).code for path in files - {file}}
    return digest(
        parsed(file).code,
        {name: code for name, code in helpers.items() if code != EMPTY},
        library_digest(modules_named(files), lambda it: it != INTERFACE and is_mathematics(it)),
        data_digests(data),
    )
