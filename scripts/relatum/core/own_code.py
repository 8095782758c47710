"""The files behind a user's own code, such as a model or an encoder."""

import ast
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from relatum.core.digests import contents_digest, digest
from relatum.core.errors import InputError
from relatum.core.loading import source_of
from relatum.core.recipes import is_mathematics
from relatum.core.sources import EMPTY, files_of, library_digest, module_files, parsed, reachable

# These open files in compiled code, where Python does not see it.
OPAQUE_READERS = frozenset(
    (
        *("h5py", "hdf5storage", "mat73", "netCDF4", "tables", "xarray", "pyarrow", "polars"),
        *("duckdb", "safetensors", "onnxruntime", "cv2", "soundfile", "pyreadr", "pyreadstat"),
        *("rpy2", "juliacall", "matlab", "oct2py", "cmdstanpy"),
    )
)


def imported_beside(file: Path, packages: bool = True) -> set[Path]:
    """The user's file, and those that its import statements reach from its folder."""

    def following(path: Path) -> Iterator[Path]:
        for each in parsed(path).imports:
            root = path.parents[each.level - 1] if each.level else file.parent
            for module in each.dotted:
                if each.level or not module_files(module):
                    yield from files_of(module, root, packages)

    return reachable([file], following)


def syntax_of(file: Path) -> Iterator[ast.AST]:
    """Every node of a file's syntax tree."""
    return ast.walk(ast.parse(source_of(file)))


def names_used(file: Path) -> set[str]:
    """The variables and imports that a user's code names, and each attribute as `.name`."""
    names = set()
    for node in (it for path in imported_beside(file) for it in syntax_of(path)):
        if isinstance(node, ast.Attribute):
            names |= {f".{node.attr}", f"{getattr(node.value, 'id', '')}.{node.attr}"}
        elif isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{module}.{it.name}" for it in node.names for module in ("", node.module)}
    return names


def assigned(file: Path, name: str) -> ast.expr | None:
    """The expression that a file gives to a variable, found without running the file."""
    for node in syntax_of(file):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if getattr(target, "id", "") == name:
                return node.value
    return None


def modules_named(files: Iterable[Path]) -> set[str]:
    """The modules that these files import by absolute names."""
    imports = (each for path in files for each in parsed(path).imports if not each.level)
    return {module for each in imports for module in each.dotted}


def packages_named(files: Iterable[Path]) -> set[str]:
    """The top-level names that these files import. One that is not valid Python has none."""
    found = set()
    for file in files:
        with suppress(InputError):
            found |= {module.partition(".")[0] for module in modules_named([file])}
    return found


def missing_files(file: str, conda: str | None, data: Iterable[str]) -> Iterator[str]:
    """Faults in the keys that name a user's code. Source that is not Python is refused."""
    for key, name in (("file", file), ("conda", conda), *(("data", each) for each in data)):
        path = Path(name or "").expanduser()
        if name and not (path.exists() if key == "data" else path.is_file()):
            yield f"{key}: there is no file {name}"
        elif key == "file" and name:
            imported_beside(path.resolve())


def data_digests(data: Iterable[str]) -> list[str]:
    """A digest of each file or folder."""
    return [contents_digest(Path(each).expanduser()) for each in data]


def own_digest(file: Path, data: Iterable[str]) -> str:
    """Of all that can be known about the code without running it. The recipes that run it cover
    the public `interface`."""
    files = imported_beside(file)
    helpers = {os.path.relpath(path, file.parent): parsed(path).code for path in files - {file}}
    return digest(
        parsed(file).code,
        {name: code for name, code in helpers.items() if code != EMPTY},
        library_digest(
            modules_named(files), lambda it: it.stem != "interface" and is_mathematics(it)
        ),
        data_digests(data),
    )
