"""All that a job needs to load a model."""

from dataclasses import dataclass, field
from pathlib import Path

from relatum.core.records import Json, optional, to_json

Values = dict[str, float]  # by parameter
Ranges = dict[str, tuple[Json, ...]]  # low, high, and perhaps a scale: "log" or "linear"
NETWORKS = "relatum.alignment.networks"


def built_in_module(name: str) -> str:
    is_network = name in ("aligner", "classifier", "regression", "replay")
    return f"{NETWORKS}.{name}" if is_network else f"{__package__}.built_in.{name}"


@dataclass(frozen=True)
class ModelSpec:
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
