"""All that a job needs to load a model, and what a model's source shows it to read."""

import ast
import symtable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from relatum.core.errors import InputError
from relatum.core.loading import source_of
from relatum.core.own_code import assigned, imported_beside, modules_named, names_used
from relatum.core.records import Json, from_json, optional, to_json

Values = dict[str, float]  # by parameter
Ranges = dict[str, tuple[Json, ...]]  # low, high, and perhaps a scale: "log" or "linear"
# The parts of a task that a model is given only if its code names them.
ON_REQUEST = ("rt", "rewards", "factors", "columns")
BUILT_IN = f"{__package__}.built_in."


def _defines(file: Path, name: str) -> bool:
    """Whether a file defines, assigns or imports this name at its top level."""
    table = symtable.symtable(source_of(file).decode(), str(file), "exec")
    return name in table.get_identifiers() and table.lookup(name).is_local()


@dataclass(frozen=True)
class ModelSpec:
    """A model's source, with the options and ranges that the config gives it."""

    name: str
    module: str | None  # of a built-in model
    file: str | None = None  # of the user's own
    options: dict[str, Json] = field(default_factory=dict)
    ranges: Ranges = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    code: str = ""  # stands for its mathematics, and for `data`
    conda: str | None = optional(None)  # the file that defines its environment

    @property
    def path(self) -> Path | None:
        return Path(self.file).expanduser().resolve() if self.file else None

    def identity(self) -> Json:
        """What its results are named by. Where its files lie is no part of that."""
        kept = {name: to_json(getattr(self, name)) for name in ("options", "ranges", "code")}
        return {"name": self.name, "file": None, **kept}

    def attributes(self) -> set[str]:
        """The attributes that a user's model names in its code, such as those of its task."""
        return {it[1:] for it in names_used(self.path) if it[0] == "."} if self.path else set()

    def is_step_model(self) -> bool:
        """Whether a user's model is written with `start`, `choose` and `learn`."""
        if not self.path or _defines(self.path, "predict"):
            return False
        files = imported_beside(self.path) if ".*" in names_used(self.path) else [self.path]
        if any(_defines(each, "predict") for each in files):
            return False
        return any(_defines(each, "choose") for each in files) or bool(self.built_on())

    def built_on(self) -> list[str]:
        """The built-in step models from which a user's model imports."""
        modules = modules_named(imported_beside(self.path)) if self.path else ()
        inside = (it.removeprefix(BUILT_IN) for it in modules if it.startswith(BUILT_IN))
        return sorted({each.partition(".")[0] for each in inside})

    def columns(self) -> list[str]:
        """Its `COLUMNS`, read from the source, since a model may need an environment of its own."""
        if not self.path or not ("columns" in self.attributes() or self.is_step_model()):
            return []
        if not (listed := assigned(self.path, "COLUMNS")):
            return []
        with suppress(ValueError, TypeError):
            return from_json(list[str], to_json(ast.literal_eval(listed)))
        raise InputError(
            f"The model `{self.name}` must write its COLUMNS out as a list of headers, such as "
            '`COLUMNS = ["delay"]`.'
        )
