"""The source that a job really loaded. An edit during a run can make that differ from the disk."""

import os
import sys
import sysconfig
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

LIBRARY = Path(__file__).resolve().parents[1]
STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
LOADED: dict[Path, bytes] = {}


def is_installed(path: Path) -> bool:
    """Whether a file is part of Python or of an installed package other than relatum."""
    if path.is_relative_to(LIBRARY):
        return False
    packaged = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return packaged or path.is_relative_to(STANDARD)


def watch() -> None:
    """From now on, compile all other modules from bytes that are kept, never from a `.pyc`."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if f"{os.sep}site-packages{os.sep}" in loader.path and not name.startswith("relatum"):
            return usual(loader, name)  # nearly every import, so spared the look at the disk
        if is_installed(path := Path(loader.path).resolve()):
            return usual(loader, name)
        return loader.source_to_code(LOADED.setdefault(path, path.read_bytes()), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def source_of(path: Path) -> bytes:
    loaded = LOADED.get(path.resolve()) if LOADED else None
    return path.read_bytes() if loaded is None else loaded


def files_written() -> set[Path]:
    """A set that gains each Python file that this process writes from now on."""
    _watching_writes().append(written := set[Path]())
    return written


@cache
def _watching_writes() -> list[set[Path]]:
    """One hook serves them all, since each slows the whole process and none can be removed."""
    sets: list[set[Path]] = []

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            writing = isinstance(flags, int) and flags & (os.O_WRONLY | os.O_RDWR)
            if writing and str(path).endswith(".py"):
                for written in sets:
                    written.add(Path(str(path)).resolve())

    sys.addaudithook(note)
    return sets
