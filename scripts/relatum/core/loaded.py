"""Run a user's own code: import it, blame its faults, and know what it really loaded."""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import util
from pathlib import Path
from types import ModuleType

from relatum.core.dependencies import Dependency, dependency
from relatum.core.digests import files_below
from relatum.core.errors import InputError, listing
from relatum.core.importing import is_in_conda_job, locate
from relatum.core.job import edited_during_run
from relatum.core.loading import (
    LIBRARY,
    activity,
    is_installed,
    isolate_numba_cache,
    own_code_running,
    package_of,
    source_of,
)
from relatum.core.own_code import (
    OPAQUE_READERS,
    data_digests,
    imported_beside,
    own_digest,
    packages_named,
)
from relatum.core.version import NUMERIC
from relatum.core.watchdog import timed

SYSTEM = ("/proc", "/sys", "/etc")  # libraries read these to learn about the machine
CACHES = (".pyc", ".nbi", ".nbc")  # Python's and numba's


@dataclass(frozen=True)
class OwnCode:
    kind: str  # such as "model"
    name: str
    file: Path
    data: Sequence[str]
    digest: str  # as the results are named

    @property
    def subject(self) -> str:
        return f"The {self.kind} `{self.name}`"

    def fault(self, text: str) -> InputError:
        return InputError(f"{self.subject} {text}.")

    def load(self) -> ModuleType:
        sys.path.append(str(self.file.parent))  # for the files that it imports from beside it
        spec = util.spec_from_file_location(f"relatum_{self.kind}_{self.name}", self.file)
        if not (spec and spec.loader):
            raise self.fault(f"needs a file that ends in .py, not {self.file.name}")
        module = sys.modules[spec.name] = util.module_from_spec(spec)
        with self.blame("(on being imported)"):
            spec.loader.exec_module(module)
        return module

    @contextmanager
    def blame(self, doing: str = "") -> Iterator[None]:
        """An exception in the user's file becomes a message with its line, and so does a call that
        never returns. The log has the rest."""
        try:
            with timed(f"{self.subject} {doing}"), own_code_running():
                yield
        except InputError:
            raise
        except Exception as error:
            traceback.print_exc()
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.filename == str(self.file)]
            where = f" at line {own[-1].lineno}" if own else ""
            text = f"failed in {self.file.name}{where}: {type(error).__name__}: {error}"
            raise self.fault(text) from None

    def listed_data(self, module: ModuleType) -> list[Path]:
        """The files of `DATA_FILES`, whose paths start at the code's folder."""
        listed = getattr(module, "DATA_FILES", [])
        if not isinstance(listed, list | tuple):
            listed = [listed]
        if not all(isinstance(each, str | Path) for each in listed):
            raise self.fault("has a DATA_FILES that is no list of paths")
        paths = [self.file.parent / Path(each).expanduser() for each in listed]
        if absent := [path for path in paths if not path.exists()]:
            raise self.fault(f"lists {listing(absent)} in DATA_FILES, and there is no such file")
        return paths


class Loaded:
    """Made before the code is imported. Dependencies are placed by the first file's folder."""

    def __init__(self, *codes: OwnCode) -> None:
        isolate_numba_cache()
        self.codes = codes
        self.data_at_start = [data_digests(it.data) for it in codes]  # an edit may be undone
        self.activity = activity()

    def dependencies(self, listed: list[Path]) -> list[Dependency]:
        """Those that the result's name cannot hold. Refuses if the code is not the one named."""
        code_files = self._code()
        named = packages_named([*code_files, *self._beside()])
        self._refuse_unseen_reading(named)
        data_files = sorted({*listed, *self._data()})
        watched = [*data_files, *self._packages(named)]
        kinds = {path.parent / f"*{path.suffix}" for path in data_files}
        searched = sorted(each for each in kinds if each.parent in self.activity.searched)
        folder, modules = self.codes[0].file.parent, _modules_of([*code_files, *watched])
        found = [
            dependency(it, folder, modules.get(it, "")) for it in (*code_files, *watched, *searched)
        ]
        inside = (it for each in watched for it in files_below(each, _is_hidden))
        touched = any(map(self.activity.has_changed, [*filter(Path.is_file, watched), *inside]))
        for code, data in zip(self.codes, self.data_at_start, strict=True):
            is_named = own_digest(code.file, code.data) == code.digest
            if touched or not is_named or data_digests(code.data) != data:
                raise edited_during_run(f"{code.subject}, or a file that it uses,")
        return found

    def _beside(self) -> set[Path]:
        return {path for each in self.codes for path in imported_beside(each.file)}

    def _code(self) -> list[Path]:
        """The user's own, apart from what `own_digest` covers and what the job wrote itself."""
        origins = (_file_of(each) for each in list(sys.modules.values()))
        compiled = {each for each in origins if each and each.suffix in (".so", ".pyd")}
        covered = self.activity.written | self._beside()
        return [
            path
            for path in sorted((self.activity.code_read | compiled) - covered)
            if path.exists() and _is_users(path)
        ]

    def _data(self) -> list[Path]:
        """What the code opened, apart from what `own_digest` covers and what it wrote itself."""
        named = [Path(it).expanduser().absolute() for each in self.codes for it in each.data]
        covered = [*named, *map(Path, SYSTEM)]
        return [
            path
            for path in self.activity.data_read - self.activity.written
            if (path.is_file() or not path.exists())
            and path.suffix not in CACHES
            and not any(map(path.is_relative_to, covered))
            and _is_users(path)
        ]

    def _packages(self, named: set[str]) -> list[Path]:
        """The installed ones that the code uses, apart from the numeric libraries."""
        imported = (_file_of(sys.modules.get(name)) for name in named)
        found = self.activity.packages | {package_of(file) for file in imported if file}
        return sorted(
            each
            for each in found
            if each and each.exists() and each.name not in (*NUMERIC, LIBRARY.name)
            if not each.name.endswith("-info")  # the records of what is installed
        )

    def _refuse_unseen_reading(self, named: set[str]) -> None:
        readers = [f"`{name}`" for name in sorted(named & OPAQUE_READERS)]
        if self.activity.ran_program:
            readers.append("another program")
        is_listed = any(it.data or b"DATA_FILES" in source_of(it.file) for it in self.codes)
        if readers and not is_listed:
            code = self.codes[0]
            raise InputError(
                f"{code.subject} uses {listing(readers)}, so the files that it reads cannot be "
                f"seen, and its results could go stale. Add this line to {code.file.name}, with "
                "those files or folders between the brackets, if there are any:\n"
                "      DATA_FILES = []"
            )


def _is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "__pycache__"))


def _is_users(path: Path) -> bool:
    return not (is_installed(real := path.resolve()) or real.is_relative_to(LIBRARY))


def _file_of(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return Path(file).absolute() if isinstance(file, str) else None


def _modules_of(paths: list[Path]) -> dict[Path, str]:
    """The paths from an imported name to those of these files that Python found by that name.
    A later run seeks them the same way, so it notices another copy in their place."""
    places = {place for path in paths for place in (path, *path.parents)}
    found: dict[Path, str] = {}
    for name, module in list(sys.modules.items()):
        if "." in name or not (file := _file_of(module)):
            continue
        place = file.parent if file.stem == "__init__" else file
        is_beyond_reach = is_installed(place) and is_in_conda_job()  # of the run that plans jobs
        if place in places and not is_beyond_reach and locate(name) == place:
            inside = (path for path in paths if path.is_relative_to(place))
            found |= {path: (name / path.relative_to(place)).as_posix() for path in inside}
    return found
