"""The source that a job really loaded. An edit during a run can make that differ from the disk."""

import atexit
import hashlib
import inspect
import marshal
import os
import shutil
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from relatum.core.version import NUMERIC

LIBRARY = Path(__file__).resolve().parents[1]
STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
LOADED: dict[Path, bytes] = {}
PACKAGE_FOLDERS = ("site-packages", "dist-packages")
GIVEN_NUMBA_CACHE = os.environ.get("NUMBA_CACHE_DIR")


def cache_folder() -> Path:
    """Where compiled code is kept, for all of a user's projects."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "relatum"
    return Path(GIVEN_NUMBA_CACHE or usual)


def kept_by_content(make: Callable[[], Any], *contents: bytes) -> Any:
    """What `make` gives, from the disk if a process has made it from the same bytes before."""
    key = hashlib.sha256(b"\0".join([sys.version.encode(), *contents])).hexdigest()
    file = cache_folder() / "sources" / f"{key}.pyc"
    with suppress(OSError, EOFError, ValueError, TypeError):
        return marshal.loads(file.read_bytes())
    made, draft = make(), file.with_name(f"{os.urandom(8).hex()}.pyc")
    with suppress(OSError):  # a run does not need it
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(marshal.dumps(made))
        draft.replace(file)
    return made


def is_installed(path: Path) -> bool:
    """Whether a file is part of Python or of an installed package other than relatum."""
    if path.is_relative_to(LIBRARY):
        return False
    packaged = not set(PACKAGE_FOLDERS).isdisjoint(path.parts)
    return packaged or path.is_relative_to(STANDARD)


def package_of(path: Path) -> Path | None:
    """The installed package's folder, or the installed module, that a file belongs to."""
    for place in (path, *path.parents):
        if place.parent.name in PACKAGE_FOLDERS:
            is_compiled = place.name == "__pycache__"
            return place.with_name(f"{path.name.partition('.')[0]}.py") if is_compiled else place
    return None


def watch() -> None:
    """From now on, keep the bytes of all other modules, and run exactly those. Python itself
    would trust a `.pyc` by its source's size and time."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if f"{os.sep}site-packages{os.sep}" in loader.path and not name.startswith("relatum"):
            return usual(loader, name)  # nearly every import, so spared the look at the disk
        if is_installed(path := Path(loader.path).resolve()):
            return usual(loader, name)
        # It is read under the name that `activity` is to see.
        source = LOADED.setdefault(path, Path(loader.path).read_bytes())
        compiled = partial(loader.source_to_code, source, loader.path)
        if sys.flags.optimize or not path.is_relative_to(LIBRARY):
            return compiled()
        return kept_by_content(compiled, os.fsencode(loader.path), source)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


_resolved = cache(Path.resolve)


def source_of(path: Path) -> bytes:
    """A file's bytes as this job loaded them, or else as they are on the disk."""
    loaded = LOADED.get(_resolved(path)) if LOADED else None
    return path.read_bytes() if loaded is None else loaded


@dataclass
class Activity:
    """What this process has done with files since it was asked. Links are not followed."""

    started: int = field(default_factory=time.time_ns)
    code_read: set[Path] = field(default_factory=set)  # by an import, `runpy` or `exec`
    written: set[Path] = field(default_factory=set)
    searched: set[Path] = field(default_factory=set)  # folders
    # The rest is noted only while the user's own code runs.
    data_read: set[Path] = field(default_factory=set)  # or looked for in vain
    packages: set[Path] = field(default_factory=set)  # installed ones
    ran_program: bool = False

    def has_changed(self, path: Path) -> bool:
        """Whether something other than this process has written the file meanwhile."""
        return path not in self.written and self.started < path.stat().st_ctime_ns <= time.time_ns()


_ACTIVITIES: list[Activity] = []
_OWN_CALLS: list[None] = []  # those under way
_PROGRAMS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn"))
_OPENINGS = frozenset(("open", "import", "sqlite3.connect", "ctypes.dlopen"))
_EVENTS = _PROGRAMS | _OPENINGS | {"os.scandir", "os.listdir", "os.rename"}


@contextmanager
def own_code_running() -> Iterator[None]:
    """Whatever is read meanwhile counts as read by the user's code."""
    _OWN_CALLS.append(None)
    try:
        yield
    finally:
        _OWN_CALLS.pop()


def activity() -> Activity:
    """Starts afresh. An audit hook slows the process and cannot be removed, so there is one."""
    is_first, _ACTIVITIES[:] = not _ACTIVITIES, [Activity()]
    if is_first:
        sys.addaudithook(_note)
    return _ACTIVITIES[0]


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    seen = _ACTIVITIES[0]
    if event in _PROGRAMS:
        seen.ran_program |= bool(_OWN_CALLS) and not _calling_packages()
        return
    name = arguments[1] if event in ("import", "os.rename") else arguments[0]
    if not isinstance(name, str | bytes | os.PathLike):
        return
    if not _OWN_CALLS and "site-packages" in str(name):
        return
    if event == "sqlite3.connect":
        name = os.fsdecode(name).removeprefix("file:").partition("?")[0]
    path = Path(os.fsdecode(name)).absolute()
    if event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)):
        seen.written.add(path)
    elif event in _OPENINGS:
        _note_read(path, seen)
    elif "importlib" not in next(_calling_files(), ""):
        seen.searched.add(path)


def _note_read(path: Path, seen: Activity) -> None:
    if path in seen.code_read or path in seen.data_read:
        return
    if package := package_of(path):
        if _OWN_CALLS and package not in seen.packages and _calling_packages().isdisjoint(NUMERIC):
            seen.packages.add(package)
    elif path.suffix == ".py" and path.is_file():
        seen.code_read.add(path)
        if LOADED and not is_installed(resolved := path.resolve()):  # in a job
            LOADED.setdefault(resolved, path.read_bytes())
    elif _OWN_CALLS:
        seen.data_read.add(path)


def _calling_files() -> Iterator[str]:
    """The files of the calls that led to this module, the latest first."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code.co_filename != __file__:
            yield frame.f_code.co_filename


def _calling_packages() -> set[str]:
    """The installed packages through which the user's code has got here."""
    found = set()
    for file in _calling_files():
        if file.startswith("<"):
            continue
        if not is_installed(Path(file).resolve()):
            break
        if package := package_of(Path(file)):
            found.add(package.name)
    return found


@cache
def isolate_numba_cache() -> None:
    """numba would serve a user's function from its cache after an edit to what that calls."""
    folder = tempfile.mkdtemp(prefix="relatum-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = folder
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()
