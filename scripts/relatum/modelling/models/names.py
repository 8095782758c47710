"""The names that a user's model mentions."""

import ast
from pathlib import Path

from relatum.core.loading import source_of
from relatum.core.own_code import imported_beside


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
