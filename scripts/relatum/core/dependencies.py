"""Files of the user's that a stored result was made from, though its name could not say so.

Only running a model shows what it imports through `sys.path`, which packages it uses, or which
data it reads. So the result records those files. Once one has changed, the result is sought under a
further name.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from relatum.core.digests import contents_digest, digest
from relatum.core.errors import InputError
from relatum.core.importing import locate
from relatum.core.loading import source_of
from relatum.core.records import from_json, optional
from relatum.core.sources import parsed

ABSENT = "absent"


@dataclass(frozen=True)
class Dependency:
    """Both paths are kept, since a moved project may take the file along or leave it."""

    path: str
    relative: str  # to the folder of the user's own file
    sha256: str
    code: str  # of Python source, so that a comment changes nothing
    module: str = optional("")  # its path from the name that it is imported by, as `lab/rates.py`


# Stands among a result's dependencies to say that all it read was watched.
ALL_READS = Dependency("", "", "", "")


def fingerprint(path: Path) -> tuple[str, str]:
    """Of a file's bytes, and of its code if it has any. `*.txt` stands for the names that match."""
    if path.name.startswith("*"):
        return (names := digest(sorted(each.name for each in path.parent.glob(path.name)))), names
    if not path.exists():
        return ABSENT, ABSENT
    if path.suffix != ".py":
        return (exact := contents_digest(path)), exact
    exact = sha256(source_of(path)).hexdigest()
    with suppress(InputError):  # it may be for another Python
        return exact, parsed(path).code
    return exact, exact


def dependency(path: Path, folder: Path, module: str = "") -> Dependency:
    """The record of a file as it is now. `folder` holds the user's own file."""
    return Dependency(str(path), os.path.relpath(path, folder), *fingerprint(path), module)


def _places(each: Dependency, own_file: str) -> set[Path]:
    name, _, inside = each.module.partition("/")
    if name and (imported := locate(name)):
        return {imported / inside}
    folder = Path(own_file).expanduser().resolve().parent
    return {Path(each.path), Path(os.path.normpath(folder / each.relative))}


@cache
def _edits(each: Dependency, own_file: str) -> list[str]:
    """What stands in a dependency's place now, if that is something else."""
    if each == ALL_READS:
        return []
    places = _places(each, own_file)
    found = [fingerprint(it) for it in places if (it.parent if it.name[:1] == "*" else it).exists()]
    return sorted(
        code
        for exact, code in found or [(ABSENT, ABSENT)]
        if exact != each.sha256 and code != each.code
    )


def forget_fingerprints() -> None:
    """For a process that outlives an edit."""
    _edits.cache_clear()


def edits_since(path: Path, own_file: str | None) -> list[str]:
    """What has changed of the files that a stored result was made from."""
    return [edit for each in recorded(path) for edit in _edits(each, own_file)] if own_file else []


def current_name(
    name: str, place: Callable[[str], Path], own_file: str | None, revision: str = ""
) -> str:
    """The first from this one on, or from a revision of it, whose place holds no stale result."""
    revised = f"{name}.{revision}" if revision else name
    while edits := edits_since(place(revised), own_file):
        revised = f"{name}.{digest(revised, edits)}"
    return revised


def current(path: Path, own_file: str | None) -> Path:
    """This path, or the first further one that holds no stale result."""
    return path.with_stem(current_name(path.stem, path.with_stem, own_file))


def recorded(path: Path) -> list[Dependency]:
    """The dependencies that a stored result lists."""
    try:
        return from_json(list[Dependency], json.loads(path.read_bytes()).get("depends_on", []))
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return []  # whoever reads a damaged file names it
