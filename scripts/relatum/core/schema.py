"""The building blocks of the config's definition."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from relatum.core.errors import listing
from relatum.core.loading import LOADED


class Section(BaseModel):
    """A part of the config. It refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,  # most jobs check few of the sections that they import
        use_attribute_docstrings=not LOADED,  # for the manual. Runs and jobs are spared the search
        validate_default=True,
    )


T = TypeVar("T")


def distinct(values: list[T]) -> list[T]:
    """A validator that refuses a repeated value."""
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"lists {listing(repeated)} twice")
    return values


def as_list(value: object) -> Sequence[object]:
    """A validator that takes a lone value for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"


def _check_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError(f"{name!r} becomes a folder name, so use only letters, digits, _ and -")
    return name


Name = Annotated[str, Field(max_length=80), AfterValidator(_check_name)]
# Left out of what jobs are told, so that a new title only writes the page again.
Title = Annotated[str | None, Field(max_length=200, exclude=True)]
Distinct = AfterValidator(distinct)
HIDDEN = "(hidden)"  # stands for a value of the config that may be secret or personal


class Seeded(Section):
    """A config with a seed."""

    seed: int = Field(0, ge=0)
    """Every random stream derives from this."""


def shorthand(key: str) -> Any:
    """A validator that takes a lone value for the section with only this key."""

    def expand(value: Any) -> Any:
        return value if isinstance(value, dict | BaseModel) else {key: value}

    return model_validator(mode="before")(staticmethod(expand))


class Study(Section):
    """The keys that choose which entries run, and on what."""

    run: Annotated[list[Name], Distinct] | None = None
    """Which of the study's entries to run. Default: all. `[]` runs none."""
    engine: Literal["compiled", "torch"] = "compiled"
    """`torch` is the plain definition and the GPU path. On a CPU it is far slower."""
    device: Literal["cpu", "cuda"] = "cpu"
    """`cuda` puts your own encoders and stimuli, and the evidence of network models, on a GPU. With
    `engine: torch` it takes all other networks too."""

    @model_validator(mode="after")
    def _cuda_needs_torch(self) -> Self:
        if self.device == "cuda" and not self.uses_torch():
            raise ValueError("`device: cuda` needs `engine: torch`")
        return self

    def uses_torch(self) -> bool:
        return self.engine == "torch"

    def check_entries(self, names: Iterable[str]) -> None:
        known = list(names)
        distinct([name.lower() for name in known])  # some disks ignore letter case
        if unknown := [name for name in self.run or [] if name not in known]:
            raise ValueError(f"`run` names {listing(unknown)}; there is {listing(known) or 'none'}")

    def runs(self, name: str) -> bool:
        return self.run is None or name in self.run
