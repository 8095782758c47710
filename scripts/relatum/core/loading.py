"""The source that a job really loaded. An edit during a run can make that differ from the disk."""

import atexit
import os
import shutil
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

LIBRARY = Path(__file__).resolve().parents[1]
STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
LOADED: dict[Path, bytes] = {}
GIVEN_NUMBA_CACHE = os.environ.get("NUMBA_CACHE_DIR")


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
        source = Path(loader.path).read_bytes()  # under the name that `activity` is to see
        return loader.source_to_code(LOADED.setdefault(path, source), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def source_of(path: Path) -> bytes:
    loaded = LOADED.get(path.resolve()) if LOADED else None
    return path.read_bytes() if loaded is None else loaded


@dataclass
class Activity:
    """What this process has done with files since it was asked. Links are not followed."""

    started: int = field(default_factory=time.time_ns)
    code_read: set[Path] = field(default_factory=set)  # by an import, `runpy` or `exec`
    written: set[Path] = field(default_factory=set)
    searched: set[Path] = field(default_factory=set)  # folders

    def has_changed(self, path: Path) -> bool:
        return path not in self.written and self.started < path.stat().st_ctime_ns <= time.time_ns()


_ACTIVITIES: list[Activity] = []


def activity() -> Activity:
    """Starts afresh. An audit hook slows the process and cannot be removed, so there is one."""
    is_first, _ACTIVITIES[:] = not _ACTIVITIES, [Activity()]
    if is_first:
        sys.addaudithook(_note)
    return _ACTIVITIES[0]


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.scandir", "os.listdir"):
        return
    if not isinstance(name := arguments[0], str | Path) or "site-packages" in str(name):
        return
    path, seen = Path(name).absolute(), _ACTIVITIES[0]
    if event != "open":
        if "importlib" not in sys._getframe(1).f_code.co_filename:
            seen.searched.add(path)
    elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
        seen.written.add(path)
    elif path.suffix == ".py" and path not in seen.code_read and path.is_file():
        seen.code_read.add(path)
        if LOADED and not is_installed(resolved := path.resolve()):  # in a job
            LOADED.setdefault(resolved, path.read_bytes())


@cache
def isolate_numba_cache() -> None:
    """numba would serve a user's function from its cache after an edit to what that calls."""
    folder = tempfile.mkdtemp(prefix="relatum-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = folder
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()
