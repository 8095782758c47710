"""Read a data set, and analyse its behaviour."""

import os
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from relatum.behaviour.analysis import analyse
from relatum.behaviour.exclusions import exclusion_lines, screen
from relatum.core.errors import InputError
from relatum.core.tables import Tables
from relatum.data.description import describe_trials
from relatum.data.import_log import ImportLog
from relatum.data.info import DatasetInfo
from relatum.data.overview import overview
from relatum.data.trials import read_trials
from relatum.notebook.arguments import Plan, named
from relatum.notebook.frames import as_document, as_stored
from relatum.notebook.messages import FRAME, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Trials(NamedTuple):
    """A trial table, with all that is known of it."""

    table: pd.DataFrame
    about: DatasetInfo
    account: ImportLog
    truths: pd.DataFrame | None = None  # what simulated people were made with


class Data:
    """A data set that has been read and checked, as `read` and `simulate` return it."""

    def __init__(self, plan: Plan, make: Callable[[tuple[str, ...]], Trials]) -> None:
        """`make` gives the trials, with the further columns that some models list."""
        self._plan, self._with_columns = plan, cache(make)
        self._trials = self._with_columns(plan.further())
        table, self._about = self._trials[:2]
        screened = screen(table, self._about, plan.dataset.screening())
        self._tables = {"trials": table} | self._stored(screened)

    @property
    def trials(self) -> pd.DataFrame:
        """The trial table, as in trials.csv."""
        return self._tables["trials"].copy()

    @property
    def participants(self) -> pd.DataFrame:
        """Each person's scores and whether they are kept, as in participants.csv."""
        return self._tables["participants"].copy()

    @property
    def generating_parameters(self) -> pd.DataFrame | None:
        """The true parameters of the people that `simulate` gave."""
        return None if self._trials.truths is None else self._trials.truths.copy()

    @plain
    def plot(self, name: str = "learning_curves") -> "Figure":
        """The report's figure `learning_curves`, `cell_means` or `curves`."""
        from relatum.notebook import plots  # whoever plots nothing is spared matplotlib

        tables = self._tables | self._analysed
        return plots.of_behaviour(name, tables, self._about, self._plan.dataset.rt_trim)

    def __repr__(self) -> str:
        read = overview(self._trials.table, self._about, self._trials.account).splitlines()
        lines = [each for each in read if each != "Files: 1 read for trials"]
        return "\n".join([*lines, *exclusion_lines(self._tables["participants"])])

    def _stored(self, tables: Tables) -> Tables:
        return {name: as_stored(each, self._about) for name, each in tables.items()}

    @cached_property
    def _analysed(self) -> Tables:
        return self._stored(analyse(self._tables, self._about, self._plan.dataset.analysing()))


def checked_data(given: object) -> Data:
    """The first argument of a function that takes a data set."""
    if not isinstance(given, Data):
        raise InputError(
            f"The data must come from `relatum.read`, and this is a {type(given).__name__}."
        )
    return given


@plain
def read(trials: pd.DataFrame | str | os.PathLike[str], **keys: Any) -> Data:
    """Read a DataFrame, or a file, folder or archive. `keys` are those of a data set in a config,
    such as `columns`, `between` and `exclusions`. A DataFrame is read as a CSV file of it would
    be, and the named levels of its index count as columns."""
    if not isinstance(trials, pd.DataFrame | str | os.PathLike):
        raise InputError(f"Give a DataFrame or a path to read, not a {type(trials).__name__}.")
    if "simulate" in keys:
        raise InputError("Leave out `simulate`, and give the data to `relatum.simulate`.")
    is_frame = isinstance(trials, pd.DataFrame)
    custom: dict[str, Any] = {}
    source = as_document(trials) if is_frame else Path(trials).expanduser().absolute()
    if keys.get("models") is not None:
        keys["models"], custom = named(keys["models"])
    given = {"trials": FRAME, "decimal": "."} if is_frame else {"trials": str(source)}
    plan = Plan(given | keys, custom)

    def make(further: tuple[str, ...]) -> Trials:
        reading = plan.dataset.reading().model_copy(update={"further": list(further)})
        table, account = read_trials(source, reading)
        about = describe_trials(table, reading, account)
        return Trials(as_stored(table, about), about, account)

    return Data(plan, make)


@plain
def anova(data: Data) -> pd.DataFrame:
    """The mixed ANOVA of each measure, for those who were kept, as anova.csv."""
    return checked_data(data)._analysed["anova"].copy()
