"""The list of who was removed from a data set, so that no later download or open tab brings them
back. It holds digests, and no id."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from relatum.collect.records import Start
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.stored import Stored

DIGESTS = Stored(list[str])


def prolific_id(start: Start | None) -> str:
    """It stands for one person for ever, whereas a lab may give its own ids out again."""
    return start.recruitment.get("PROLIFIC_PID", "").casefold() if start else ""


@dataclass(frozen=True)
class Withdrawn:
    """The digests of runs, and of the Prolific ids of people who withdrew."""

    FILE: ClassVar[str] = "withdrawn.json"
    digests: frozenset[str]

    @classmethod
    def read(cls, folder: Path) -> "Withdrawn":
        path = folder / cls.FILE
        try:
            return cls(frozenset(DIGESTS.read(path) if path.exists() else ()))
        except InputError:
            raise InputError(
                f"{path} cannot be read. It keeps out the people who withdrew, so put back a copy "
                "from your backup, or upgrade relatum if a later one wrote it."
            ) from None

    def adding(self, ids: set[str]) -> "Withdrawn":
        return Withdrawn(self.digests | {digest(each) for each in ids if each})

    def write(self, folder: Path) -> None:
        DIGESTS.write(folder / self.FILE, sorted(self.digests))

    def __contains__(self, run_or_prolific_id: str) -> bool:
        return digest(run_or_prolific_id.casefold()) in self.digests

    def names(self, given: str) -> bool:
        """Whether an id, as `relatum people` printed it, was one of theirs."""
        return given.strip().rpartition("-")[2] in self

    def covers(self, run: str, start: Start | None = None) -> bool:
        return run in self or prolific_id(start) in self
