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
from relatum.core.job import edited_during_run
from relatum.core.loading import LIBRARY, activity, is_installed, isolate_numba_cache
from relatum.core.own_code import data_digests, imported_beside, own_digest
from relatum.core.watchdog import timed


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
            with timed(f"{self.subject} {doing}"):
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
        kinds = {path.parent / f"*{path.suffix}" for path in listed}
        searched = sorted(each for each in kinds if each.parent in self.activity.searched)
        folder = self.codes[0].file.parent
        found = [dependency(it, folder) for it in (*self._code(), *listed, *searched)]
        inside = (
            it for each in listed for it in files_below(each, lambda path: path.name[0] == ".")
        )
        touched = any(map(self.activity.has_changed, [*filter(Path.is_file, listed), *inside]))
        for code, data in zip(self.codes, self.data_at_start, strict=True):
            is_named = own_digest(code.file, code.data) == code.digest
            if touched or not is_named or data_digests(code.data) != data:
                raise edited_during_run(f"{code.subject}, or a file that it uses,")
        return found

    def _code(self) -> list[Path]:
        """The user's own, apart from what `own_digest` covers and what the job wrote itself."""
        origins = (str(getattr(it, "__dict__", {}).get("__file__")) for it in sys.modules.values())
        compiled = {Path(each).absolute() for each in origins if each.endswith((".so", ".pyd"))}
        covered = self.activity.written.union(*(imported_beside(it.file) for it in self.codes))
        return [
            path
            for path in sorted((self.activity.code_read | compiled) - covered)
            if path.exists()
            and not (is_installed(real := path.resolve()) or real.is_relative_to(LIBRARY))
        ]
