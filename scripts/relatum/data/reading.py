"""The keys of a data set that say how to read its files, and what the readers' jobs are told."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from relatum.core.errors import listing
from relatum.core.schema import Distinct, Section, as_list, shorthand
from relatum.data import columns as table
from relatum.data.parsing.headers import canonical

# What users call a column of the trial table. The first three say that options have no position.
ALIASES = {
    **{"target": "target_x", "response": "response_x", "foil": "foil_x"},
    **{"feedback": "feedback_x", "buttons": table.OFFERED},
}
OURS = (*table.KNOWN, *table.BY_TRIAL, "session", "correct")
NEEDED = "NEEDED"  # in a draft or in advice, what only the user knows
Doubt = Literal[
    "accuracy",
    "changing_targets",
    "dropped_answers",
    "dropped_misses",
    "dropped_people",
    "extra_runs",
    "practice",
    "times",
    "unscored_trials",
]


def _as_text(value: Any) -> Any:
    """YAML reads a bare `true` as a boolean and 2024-03-04 as a date, but a label is text."""
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    return value.isoformat() if hasattr(value, "isoformat") else value


Label = Annotated[str, BeforeValidator(_as_text)]
Labels = Annotated[list[Label], BeforeValidator(as_list)]
Names = Annotated[list[str], BeforeValidator(as_list), Distinct]
Synonyms = dict[str, dict[str, str]]  # by factor, its level for each spelling
Choices = Annotated[list[Label | tuple[float, float]], Distinct, Field(min_length=2)]
Factors = Annotated[list[str], BeforeValidator(as_list), Distinct, Field(max_length=3)]


def unsettled(value: object, key: str = "") -> list[str]:
    """The keys that still say NEEDED."""
    if not isinstance(value, dict):
        return [key] if NEEDED in as_list(value) else []
    inner = (unsettled(each, f"{key}.{name}".lstrip(".")) for name, each in value.items())
    return [each for keys in inner for each in keys]


def factor_column(name: str) -> str:
    """A factor's column in the results, which must not be one of ours."""
    plain = canonical(name)
    taken = plain in (*OURS, *table.RESULTS, *table.SUMMARIES) or table.FEATURE.fullmatch(plain)
    if plain in ("gender", "condition", "session"):
        return plain
    return f"{plain}_factor" if taken else name.replace(":", "")


class Joined(Section):
    file: str
    """A CSV, xlsx or JSON table with one row for each of them."""
    by: str | None = None
    """Its header that names them. Default: the same as in the trials."""
    sheet: str | None = None
    """The sheet of an xlsx file."""

    _from_file_alone = shorthand("file")

    @property
    def path(self) -> Path:
        return Path(self.file).expanduser()


class ReadingKeys(Section):
    """The keys of a data set that say how to read its files."""

    PRESET_FACTORS: ClassVar[Synonyms] = {}

    columns: dict[str, str | Annotated[list[str], Field(min_length=1)] | None] = Field({})
    """Your header for each of ours that differs, as `ours: yours`. `null` ignores that column.
    Several headers make one `item`, or have one option each: `buttons`, `option_rewards` and
    `reward_probabilities`. Elsewhere the first with a value counts."""
    header: Annotated[list[str], Distinct] = Field([])
    """The names of the columns in their order, for tables that have no header."""
    labels: dict[str, dict[Label, Label]] = Field({})
    """Replacements within a column, as `our column: {your label: our label}`."""
    keep: dict[str, Labels] = Field({})
    """Read only the trials with these values, as `your header: [values]`."""
    between: Factors | None = None
    """Up to three between-participant factors. Curves and model selection are split by
    `condition`, or else by the first. A paper's own factors are the default where it has any."""
    within: Factors = Field(["block"])
    """Up to three within-participant factors. Without `block`, the ANOVA pools the blocks."""
    curves: Names = Field([])
    """Further columns to draw learning curves along, such as a count of an item's showings."""
    covariates: Names = Field([])
    """Columns of numbers that describe a person, such as a questionnaire's score."""
    reset: str | None = None
    """A column, such as `block`. Whenever it changes, items are new and a model starts afresh."""
    block_size: int | None = Field(None, ge=1)
    """Start a block after every so many choice trials, in place of a `block` column."""
    sessions: Annotated[Labels, Distinct] | None = None
    """Words in the names of files or folders, such as `[pre, post]`, in the order of the sessions.
    Needed only where the files hold no session or date. `[]` says that no name has one."""
    runs: Literal["people", "parts"] | None = None
    """Whether runs that follow each other in a file with no ids are separate people, or parts of
    one person's data. Default: people, in a JATOS file."""
    people: Joined | None = None
    """A table of participants, whose columns are joined on: a file, or the keys below."""
    items: Joined | None = None
    """A table of items, joined on in the same way. It may hold their right answers, features and
    factors."""
    options: Literal["open"] | Choices | None = None
    """All that can be chosen, lures too, in the order of the buttons. Default: the targets. With
    `open`, answers are typed, and any other is wrong."""
    response_is: Literal["option", "button_from_0", "button_from_1"] | None = None
    """Whether a response is the option itself or its button's number. Needed only where the
    file cannot tell."""
    click: Literal["first", "last"] | None = None
    """Which counts, where a trial has several clicks or attempts."""
    unanswered: Literal["wrong", "drop"] | None = None
    """Whether rows with no response are missed trials or no trials at all. Default: they are
    wrong answers, unless the file shows them to be other screens."""
    repeats: Literal["drop", "keep"] | None = None
    """What becomes of rows that were plainly saved twice, and of an aborted run beside a whole
    one. Default: the first are dropped, and the second is asked about."""
    confirmed: Annotated[list[Doubt], BeforeValidator(as_list)] = Field([])
    """What looks wrong in the files, and you have found to be right. A refusal gives the word."""
    generalisation_chance: float | None = Field(None, gt=0, lt=1)
    """Default: one over the number of options that a generalisation trial had."""
    rt_unit: Literal["ms", "s"] | None = None
    """The unit of `rt`, for labels."""
    rt_seconds_below: float | None = Field(None, gt=0)
    """Where times mix units, those below this are seconds, and are turned into milliseconds."""
    ignore: Labels = Field([])
    """Files or folders to leave unread, by name or by a pattern such as `pilot*`."""
    subfolders: bool | None = None
    """Whether to read subfolders and archives. Default: unless trials lie in the folder itself."""
    sheet: str | None = None
    """The sheet of an xlsx file. Needed only where several hold trials."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where a number such as 1,234 is ambiguous."""
    simulated: bool = False
    """Label a file's participants as simulated. A `simulated` column does the same."""

    @model_validator(mode="before")
    @classmethod
    def _check_settled(cls, given: Any) -> Any:
        if keys := unsettled(given):
            raise ValueError(
                f"replace {NEEDED} in {listing(keys)}. The files do not tell what it is"
            )
        return given

    @field_validator("between", "within", mode="after")
    @classmethod
    def _check_factors(cls, names: list[str] | None) -> list[str] | None:
        known = {name: canonical(name) for name in names or []}
        if not all(plain.strip(":") for plain in known.values()):
            raise ValueError("a factor needs a name")
        ours = (*OURS, *cls.PRESET_FACTORS)
        return names and [plain if plain in ours else name for name, plain in known.items()]

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        factors = [*(self.between or ()), *self.within]
        if len({canonical(factor_column(name)) for name in factors}) < len(factors):
            raise ValueError(f"`between` and `within` name a factor twice: {listing(factors)}")
        known = (*OURS, *ALIASES, *factors, *self.usual_factors(), *self.further_names().values())
        for key in ("columns", "labels"):
            for name in getattr(self, key):
                if name not in known and not table.FEATURE.fullmatch(name):
                    raise ValueError(
                        f"{key}.{name} is neither a column of the trial table nor listed in "
                        "`between` or `within`. Ours goes on the left and yours on the right"
                    )
            if len({self.column(name) for name in getattr(self, key)}) < len(getattr(self, key)):
                raise ValueError(f"`{key}` has a name both with `_x` and without. Keep one")
        if self.block_size and self.columns.get("block"):
            raise ValueError("give `block_size` or a `block` column, not both")
        if self.rt_seconds_below and self.rt_unit == "s":
            raise ValueError("`rt_seconds_below` gives milliseconds, so `rt_unit` must be `ms`")
        return self

    @property
    def listed_options(self) -> Choices:
        return [] if self.options in (None, "open") else list(self.options)

    def reading(self) -> "Reading":
        """These keys alone."""
        keys = {key: getattr(self, key) for key in ReadingKeys.model_fields}
        return Reading(
            **keys, preset_factors=self.PRESET_FACTORS, regressed=self.regressed_columns()
        )

    def regressed_columns(self) -> list[str]:
        """The further columns that formulas name."""
        return []

    def usual_factors(self) -> Synonyms:
        """The between factors that are read and used unasked."""
        return self.PRESET_FACTORS

    def columns_of(self, names: list[str]) -> list[str]:
        """The columns of the trial table that names in `curves`, `reset` or a model stand for."""
        factors = {canonical(name): column for column, name in self.factor_names().items()}
        ours = {canonical(name): factor_column(name) for name in [*self.curves, *self.covariates]}
        ours |= {name: name for name in (*OURS, *self.usual_factors())} | ALIASES | factors
        return [
            plain if table.FEATURE.fullmatch(plain) else ours.get(plain) or factor_column(name)
            for name in names
            for plain in [canonical(name)]
        ]

    def further_names(self) -> dict[str, str]:
        """By its column, each of those names that is neither a factor nor one of ours."""
        named = self.named_columns()
        ours = (*OURS, *self.usual_factors(), *self.factor_names())
        pairs = zip(self.columns_of(named), named, strict=True)
        return {
            it: name for it, name in pairs if it not in ours and not table.FEATURE.fullmatch(it)
        }

    def named_columns(self) -> list[str]:
        named = [*self.regressed_columns(), *self.curves, *self.covariates]
        return [*named, *filter(None, [self.reset])]

    def between_columns(self) -> list[str] | None:
        return self.between and [factor_column(name) for name in self.between]

    def within_columns(self) -> list[str]:
        return [name if name == "block" else factor_column(name) for name in self.within]

    def factor_names(self) -> dict[str, str]:
        """The config's name for each factor other than `block`, by its column."""
        names = [*(self.between or ()), *(name for name in self.within if name != "block")]
        return {factor_column(name): name for name in names}

    def column(self, name: str) -> str:
        """The column that a key of `columns` or `labels` stands for."""
        if name in (*self.factor_names().values(), *self.further_names().values()):
            return factor_column(name)
        return ALIASES.get(name, name)

    def key(self, column: str) -> str:
        """What to call a column in a line that the user is to add."""
        given = {self.column(name): name for name in [*self.columns, *self.labels]}
        placed = any(name.endswith(("_x", "_y")) for name in self.columns)
        usual = {} if placed else {"target_x": "target", "response_x": "response"}
        return (usual | self.factor_names() | self.further_names() | given).get(column, column)

    def joined(self) -> list[Joined]:
        return [each for each in (self.people, self.items) if each]


class Reading(ReadingKeys):
    """What a reader is told: a data set's keys, and what its preset and its models add."""

    preset_factors: Synonyms = Field({})
    further: list[str] = Field([])
    regressed: list[str] = Field([])

    def regressed_columns(self) -> list[str]:
        return self.regressed

    def usual_factors(self) -> Synonyms:
        return self.preset_factors

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *self.further]


@dataclass(frozen=True)
class Source:
    """A data set's files, and how to read them."""

    path: str
    digest: str | None  # of the user's own files
    reading: Reading
    models: list[str] | None = None  # to take from a table of fits
    further: list[str] = field(default_factory=list)  # the columns that models list


@dataclass(frozen=True)
class Node:
    api_variable: str  # the environment variable with the address, which may be secret
    node: str
    key_variable: str  # the environment variable with the view-only key, if there is one


@dataclass(frozen=True)
class Address:
    address_variable: str
    sha256: str
    key_variable: str
