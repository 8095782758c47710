"""The files behind a user's own model."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from relatum.core.dependencies import Dependency, dependency
from relatum.core.digests import contents_digest, digest
from relatum.core.loading import LIBRARY, LOADED, is_installed, source_of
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


def mentions_times(file: Path) -> bool:
    """Whether the model's code has an attribute `rt`."""
    trees = (ast.parse(source_of(path)) for path in imported_beside(file))
    nodes = (node for tree in trees for node in ast.walk(tree))
    return any(isinstance(node, ast.Attribute) and node.attr == "rt" for node in nodes)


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


def loaded_elsewhere(file: Path, generated: set[Path]) -> list[Dependency]:
    """The user's code that this process has loaded, and that `own_digest` does not cover."""
    origins = (str(getattr(each, "__dict__", {}).get("__file__")) for each in sys.modules.values())
    compiled = {Path(each).resolve() for each in origins if each.endswith((".so", ".pyd"))}
    covered = {path.resolve() for path in imported_beside(file)} | generated
    return [
        dependency(path, file.parent)
        for path in sorted({*LOADED, *compiled} - covered)
        if not is_installed(path) and not path.is_relative_to(LIBRARY)
    ]
