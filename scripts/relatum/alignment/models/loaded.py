"""What a user's model really loaded while a job ran it."""

import sys
from pathlib import Path

from relatum.alignment.models.own_files import data_digests, imported_beside, own_digest
from relatum.alignment.models.spec import ModelSpec
from relatum.core.dependencies import Dependency, dependency
from relatum.core.digests import files_below
from relatum.core.job import edited_during_run
from relatum.core.loading import LIBRARY, activity, is_installed, isolate_numba_cache


class Loaded:
    """Made before the model is imported."""

    def __init__(self, spec: ModelSpec, file: Path) -> None:
        isolate_numba_cache()
        self.spec, self.file = spec, file
        self.data_at_start = data_digests(spec.data)  # an edit may be undone by the end
        self.activity = activity()

    def dependencies(self, listed: list[Path]) -> list[Dependency]:
        """Those that the result's name cannot hold. Refuses if the model is not the one named."""
        kinds = {path.parent / f"*{path.suffix}" for path in listed}
        searched = sorted(each for each in kinds if each.parent in self.activity.searched)
        found = [dependency(it, self.file.parent) for it in (*self._code(), *listed, *searched)]
        inside = (
            it for each in listed for it in files_below(each, lambda path: path.name[0] == ".")
        )
        if (
            own_digest(self.file, self.spec.data) != self.spec.code
            or data_digests(self.spec.data) != self.data_at_start
            or any(map(self.activity.has_changed, [*filter(Path.is_file, listed), *inside]))
        ):
            raise edited_during_run(f"The model `{self.spec.name}`, or a file that it uses,")
        return found

    def _code(self) -> list[Path]:
        """The user's own, apart from what `own_digest` covers and what the job wrote itself."""
        origins = (str(getattr(it, "__dict__", {}).get("__file__")) for it in sys.modules.values())
        compiled = {Path(each).absolute() for each in origins if each.endswith((".so", ".pyd"))}
        covered = imported_beside(self.file) | self.activity.written
        return [
            path
            for path in sorted((self.activity.code_read | compiled) - covered)
            if path.exists()
            and not (is_installed(real := path.resolve()) or real.is_relative_to(LIBRARY))
        ]
