"""A recipe is the mathematics behind one kind of stored result, and its id goes into their names.

A package's `recipes.json` gives the id of each recipe's released source. So the id outlives a
refactoring, and source that the lock does not know gets an id of its own.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from relatum.core.loading import LIBRARY
from relatum.core.records import from_json, to_json
from relatum.core.sources import library_digest
from relatum.core.stored import write_text

Modules = tuple[str, ...]  # those that a recipe starts from; what they import counts too
EDITED = "this copy of relatum has edits to the mathematics behind them"


@dataclass
class Locked:
    """A recipe's id, and the digest of the source that has it."""

    id: str
    source: str
    corrected: dict[str, str] = field(default_factory=dict)  # what was wrong under each earlier id


@cache
def is_mathematics(path: Path) -> bool:
    """Whether a file of the library can decide a result. In `core` only the seeds do."""
    return path.parent not in (LIBRARY, LIBRARY / "core") or path.name == "seeds.py"


@cache
def source_digest(modules: Modules) -> str:
    """The digest of the mathematics in these modules, and in all that they import."""
    return library_digest(modules, is_mathematics)


def lock_file(package: str) -> Path:
    """Where a package's recipes are locked."""
    return LIBRARY / package / "recipes.json"


def read_lock(package: str) -> dict[str, Locked]:
    """A package's locked recipes, by name."""
    path = lock_file(package)
    return from_json(dict[str, Locked], json.loads(path.read_bytes())) if path.exists() else {}


def write_lock(package: str, lock: dict[str, Locked]) -> None:
    """Store a package's locked recipes."""
    write_text(lock_file(package), json.dumps(to_json(lock), indent=2) + "\n")


class Recipes:
    """The ids of one package's recipes. `instead` sets some, to ask what they named before."""

    def __init__(
        self, package: str, modules: Mapping[str, Modules], instead: Mapping[str, str] | None = None
    ) -> None:
        self.package, self.modules, self.lock = package, modules, read_lock(package)
        self.ids = dict(instead or {})

    def __getitem__(self, name: str) -> str:
        if name not in self.ids:
            source, locked = source_digest(self.modules[name]), self.lock.get(name)
            self.ids[name] = locked.id if locked and locked.source == source else source
        return self.ids[name]

    def earlier(self) -> dict[str, dict[str, str]]:
        """Ids that the recipes have had, by why they no longer hold."""
        found: dict[str, dict[str, str]] = {}
        for name in self.modules:
            if locked := self.lock.get(name):
                for before, reason in (locked.corrected | {locked.id: EDITED}).items():
                    if before != self[name]:
                        found.setdefault(reason, {})[name] = before
        return found
