"""The keys of a data set that say how to read its files, and what the readers' jobs are told."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from relatum.alignment.data import columns as table
from relatum.core.schema import Distinct, Section, as_list


def _as_text(value: Any) -> Any:
    """YAML reads a bare `true` as a boolean, but a label in a file is text."""
    return str(value).lower() if isinstance(value, bool) else value


Label = Annotated[str, BeforeValidator(_as_text)]


class Reading(Section):
    columns: dict[str, str | None] = Field({})
    """Your header for each of ours that differs, as `ours: yours`. `null` ignores that column."""
    labels: dict[str, dict[Label, Label]] = Field({})
    """Replacements within a column, as `our column: {your label: our label}`."""
    keep: dict[str, Annotated[list[Label], BeforeValidator(as_list)]] = Field({})
    """Read only the rows with these values, as `your header: [values]`."""
    sheet: str | None = None
    """The sheet of an xlsx file. Needed only where several hold trials."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where a number such as 1,234 is ambiguous."""
    simulated: bool = False
    """Label a file's participants as simulated. A `simulated` column does the same."""
    between: Annotated[list[str], Distinct, Field(max_length=3)] | None = None
    """Up to three between-participant factors. Default: those of `alignment` and `rotation` that
    the data has. Curves and model selection are split by `alignment`, or else by the first."""

    @field_validator("between", mode="after")
    @classmethod
    def _check_factors(cls, names: list[str] | None) -> list[str] | None:
        for name in names or []:
            plain = table.canonical(name)
            taken = plain in table.KNOWN + table.RESULTS or table.FEATURE.fullmatch(plain)
            allowed = plain in (*table.PAPER_FACTORS, "gender")
            if not plain or ":" in plain or (taken and not allowed):
                raise ValueError(
                    f"`{name}` cannot name a factor. Use another name, and map it under `columns`"
                )
        known = {name: table.canonical(name) for name in names or []}
        return names and [plain if plain in table.KNOWN else name for name, plain in known.items()]

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        for key in ("columns", "labels"):
            for name in getattr(self, key):
                if name not in (
                    *table.KNOWN,
                    *(self.between or ()),
                ) and not table.FEATURE.fullmatch(name):
                    raise ValueError(
                        f"{key}.{name} is neither a column of the trial table nor listed in "
                        "`between`. Ours goes on the left and yours on the right"
                    )
        return self

    def reading(self) -> "Reading":
        """These keys alone."""
        return Reading(**{key: getattr(self, key) for key in Reading.model_fields})


@dataclass(frozen=True)
class Source:
    path: str
    digest: str | None  # of the user's own files
    reading: Reading
    models: list[str] | None = None  # to take from a table of fits


@dataclass(frozen=True)
class Node:
    api: str
    node: str
    view_only: str | None


@dataclass(frozen=True)
class Address:
    address: str
    sha256: str
