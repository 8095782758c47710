"""The `alignment` section of the config."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from relatum.alignment import columns as table
from relatum.alignment.plan import BUILT_IN, PAPER_MODELS, SOURCES, is_address
from relatum.errors import listing
from relatum.schema import Distinct, Name, Section, Study


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    """YAML reads a bare `true` as a boolean, but a label in a file is text."""
    return str(value).lower() if isinstance(value, bool) else value


def _as_range(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value, value]


Label = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Name], Distinct]
Ranges = dict[Name, dict[str, Annotated[tuple[float, float], BeforeValidator(_as_range)]]]
Point = tuple[float, float]

# Attentive learners at moderate rates. These illustrate the workflow; no data were fitted.
_NETWORK = {"learning_rate": (0.016, 0.064), "temperature": (0.2, 0.4), "alpha": (0.85, 1.0)}
TYPICAL = {
    "memory": {"rate": (0.15, 0.5), "alpha": (0.85, 1.0)},
    **dict.fromkeys(("classifier", "regression", "aligner"), _NETWORK),
}


class Design(Section):
    items: int = Field(6, ge=2, le=200)
    """Monsters and houses. Six stand where the paper's do; other counts are drawn on a grid."""
    houses: Annotated[list[Point], Distinct, Field(min_length=2, max_length=200)] | None = None
    """House positions as `[x, y]`, in place of `items`."""
    new_houses: tuple[Point, Point] = ((2.5, 3.5), (4.5, 2.5))
    """The two houses of the generalisation trial. The paper does not give its own."""
    blocks: int = Field(5, ge=1, le=table.MOST_BLOCKS)
    """Blocks, each ending in one round of choice trials."""
    observation_rounds: int = Field(2, ge=0, le=100)
    """Rounds of observation trials that open each block."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.houses is not None:
            if "items" in self.model_fields_set and self.items != len(self.houses):
                raise ValueError(f"items is {self.items}, but there are {len(self.houses)} houses")
            self.items = len(self.houses)
        if len(set(self.new_houses) - set(self.houses or [])) < 2:
            raise ValueError("the two new_houses must differ from each other and from the houses")
        return self

    def trials(self) -> int:
        return self.items * self.blocks * (self.observation_rounds + 1) + 1


class Simulate(Section):
    participants: int = Field(ge=1, le=table.MOST_PARTICIPANTS)
    """How many people to simulate, and to write trial lists for."""
    models: dict[Name, Annotated[float, Field(gt=0)]] = Field(
        {"memory": 0.65, "aligner": 0.25, "regression": 0.1}, min_length=1
    )
    """The generating models, with the chance that a person is of each. A list gives equal ones."""
    parameters: Ranges = Field({})
    """Ranges to draw from, in the form of `ranges`. Default: attentive learners at moderate
    rates for the built-in models, and the declared ranges for your own."""

    @field_validator("models", mode="before")
    @classmethod
    def _equal_shares(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else dict.fromkeys(map(str, _as_list(value)), 1)


class Exclusions(Section):
    age_from: float | None = 90
    """Exclude people of this age and over. `null` excludes nobody for age."""
    entropy_fraction: float = Field(0.1, ge=0, lt=1)
    """Exclude this share of people, those with the lowest response entropy. 0 turns it off."""


class Recovery(Section):
    participants: int = Field(40, ge=2, le=2000)
    """Simulated people for each of the data set's models."""
    parameters: Ranges = Field({})
    """Ranges to draw from, in the form of `ranges`. Default: the ranges that are searched."""


class Power(Section):
    models: Names = Field(["regression"], min_length=1)
    """The generating models. Each gets its own curves."""
    parameters: Ranges = Field({})
    """Ranges to draw from, with the same default as `simulate.parameters`."""
    sample_sizes: Annotated[list[Annotated[int, Field(ge=8, le=5000)]], Distinct] = Field(
        [16, 32, 64, 128], min_length=1
    )
    """Total numbers of participants, spread over the four cells."""
    replicates: int = Field(200, ge=2, le=10_000)
    """Simulated experiments at each size."""
    level: float = Field(0.05, gt=0, lt=1)
    """The tests' significance level."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.replicates * max(self.sample_sizes) > 2_000_000:
            raise ValueError("replicates times the largest sample size may be 2,000,000 at most")
        return self


class Dataset(Section):
    trials: str | None = None
    """Source: a CSV, TSV or xlsx file of trials, or a folder of such files."""
    raw_logs: str | None = None
    """Source: a folder with the authors' three raw files."""
    osf: str | None = Field(None, pattern=r"^[A-Za-z0-9]+$")
    """Source: the OSF node that holds those three files. The paper's is `95md4`."""
    fits: str | None = None
    """Source: a table of finished fits, by path or by address."""
    simulate: Simulate | None = None
    """Source: a simulated cohort."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    """The hash of the `fits` file. An address needs one."""
    view_only: str | None = None
    """The view-only key of a private OSF node."""
    osf_api: str = Field("https://api.osf.io/v2", pattern=r"^https?://")
    """The OSF service to ask."""
    columns: dict[str, str | None] = Field({})
    """Your header for each of ours that differs, as `ours: yours`. `null` ignores that column."""
    labels: dict[str, dict[Label, Label]] = Field({})
    """Replacements within a column, as `our column: {your label: our label}`."""
    keep: dict[str, Annotated[list[Label], BeforeValidator(_as_list)]] = Field({})
    """Read only the rows with these values, as `your header: [values]`."""
    sheet: str | None = None
    """The sheet of an xlsx file. Needed only where several hold trials."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where a number such as 1,234 is ambiguous."""
    simulated: bool = False
    """Label a file's participants as simulated. A `simulated` column does the same."""
    replication: bool | None = None
    """These people did the paper's experiment, so judge its claims on them. Default: true for
    the paper's OSF node and its published fits."""
    between: Annotated[list[str], Distinct, Field(max_length=3)] | None = None
    """Up to three between-participant factors. Default: those of `alignment` and `rotation` that
    the data has. Curves and model selection are split by `alignment`, or else by the first."""
    exclusions: Exclusions = Exclusions()
    """Who is left out of the statistics and of model selection."""
    sum_of_squares: int = Field(2, ge=2, le=3)
    """The ANOVA's type of sums of squares, 2 or 3."""
    models: Names = Field(list(PAPER_MODELS))
    """The models to fit: these four, `memory`, and your own. `[]` fits none. With a `fits`
    source the default is all that the file holds."""
    evaluations: int = Field(150, ge=1, le=10_000)
    """TPE evaluations in a fit."""
    fresh_evaluations: int = Field(20, ge=2, le=10_000)
    """Further evaluations of the best parameters, for the luck in a fit and predictive checks."""
    variant: Literal["paper", "authors_code"] = "paper"
    """Follow the paper's text or the authors' program, where they differ."""
    ranges: Ranges = Field({})
    """Search ranges, as `model: {parameter: [low, high]}`. One number fixes a parameter."""
    design: Design = Design()
    """The experiment that `simulate`, `stimuli` and `power` use."""
    recovery: Recovery = Recovery()
    """Settings of the `recovery` target."""
    power: Power = Power()
    """Settings of the `power` target."""
    extras: Annotated[list[Literal["stimuli", "recovery", "power"]], Distinct] = Field([])
    """Targets to make, and to show in the report, as part of the default run."""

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
    def _check(self) -> Self:
        given = [name for name in SOURCES if getattr(self, name) is not None]
        if len(given) != 1:
            raise ValueError(
                f"give one source of {listing(SOURCES)}; this has {listing(given) or 'none'}"
            )
        if self.fits is not None and is_address(self.fits) and not self.sha256:
            raise ValueError("`fits` is an address, so `sha256` must pin its contents")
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
        if self.simulate:
            self._check_simulated(self.simulate)
        elif "stimuli" in self.extras:
            raise ValueError("the `stimuli` extra needs a `simulate` source")
        if "recovery" in self.extras and (self.fits or not self.models):
            raise ValueError("the `recovery` extra needs trials, and models to fit")
        return self

    def _check_simulated(self, simulate: Simulate) -> None:
        if self.replication:
            raise ValueError("simulated people cannot be a replication")
        if other := set(self.between or ()) - set(table.PAPER_FACTORS):
            raise ValueError(f"a simulated cohort has no factor {listing(sorted(other))}")
        if simulate.participants * self.design.trials() > table.MOST_ROWS:
            raise ValueError(
                f"the simulated table would pass the limit of {table.MOST_ROWS:,} rows"
            )

    def ranges_by_key(self) -> dict[str, dict[str, Any]]:
        found = {"ranges": self.ranges}
        for key in ("simulate", "recovery", "power"):
            if section := getattr(self, key):
                found[f"{key}.parameters"] = section.parameters
        return found

    def plain(self) -> dict[str, Any]:
        values = self.model_dump(mode="json")
        for section in filter(None, (values["simulate"], values["power"])):
            section["parameters"] = {
                model: TYPICAL.get(model, {}) | section["parameters"].get(model, {})
                for model in section["models"]
            }
        if self.fits and "models" not in self.model_fields_set:
            values["models"] = None
        return values


class CustomModel(Section):
    file: str
    """The Python file that defines the model."""
    conda: str | None = None
    """A conda environment file for its jobs under `--sdm conda`. It needs numpy and hyperopt."""
    options: dict[str, Any] = Field({})
    """Keyword arguments for its `predict` and `generalise`."""

    @model_validator(mode="before")
    @classmethod
    def _from_file_alone(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value


class Alignment(Study):
    datasets: dict[Name, Dataset] = Field({})
    """Data sets by name. Each gets a folder under `results/alignment/`."""
    custom_models: dict[Name, CustomModel] = Field({})
    """Your own models by name. Each is a file, or has the keys below."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.check_entries(self.datasets)
        known = [*BUILT_IN, *self.custom_models]
        if len({name.lower() for name in known}) < len(known):
            raise ValueError(f"each of custom_models needs a new name; there is {listing(known)}")
        for name, dataset in self.datasets.items():
            uses: dict[str, Any] = {"power.models": dataset.power.models} | dataset.ranges_by_key()
            uses["models"] = [] if dataset.fits else dataset.models
            uses["simulate.models"] = dataset.simulate.models if dataset.simulate else []
            for key, models in uses.items():
                if unknown := [model for model in models if model not in known]:
                    raise ValueError(
                        f"datasets.{name}.{key} names {listing(unknown)}; "
                        f"the models are {listing(known, 50)}"
                    )
        return self

    def selected(self) -> dict[str, dict[str, Any]]:
        """The data sets to run, as plain values."""
        return {name: each.plain() for name, each in self.datasets.items() if self.runs(name)}
