"""Mixed logistic regression."""

import pandas as pd

from relatum.behaviour.mixed_models import mixed_tables, plan, plans
from relatum.behaviour.mixed_report import shortcomings
from relatum.core.errors import InputError, listing
from relatum.core.tables import Tables
from relatum.notebook.data import Data, checked_data
from relatum.notebook.messages import plain
from relatum.stats.formula import parse

NAME = "model"


class MixedModel:
    """A fitted regression, with its `formula`, `log_likelihood` and `aic`. `coefficients`, `tests`
    and `random` are the tables of those names in `mixed/`. `status` is `ok` or `singular`, or else
    the tables are empty and `reason` says why."""

    def __init__(self, tables: Tables) -> None:
        self._row = next(tables["models"].itertuples())
        self.coefficients, self.tests = tables["coefficients"], tables["tests"]
        self.random, self.formula = tables["random"], self._row.formula
        self.status, self.reason = self._row.status, self._row.reason
        self.log_likelihood, self.aic = self._row.log_likelihood, self._row.aic

    def __repr__(self) -> str:
        lines = [self.formula + ("  (simulated people)" if "simulated" in self.tests else "")]
        shown = self.coefficients.loc[:, "term":"p"], self.tests.loc[:, "effect":"p"]
        lines += (
            it.to_string(index=False, float_format="{:.3g}".format) for it in shown if len(it)
        )
        return "\n\n".join([*lines, *shortcomings(self._row)])


@plain
def mixed_model(data: Data | pd.DataFrame, formula: str | None = None) -> MixedModel:
    """A mixed logistic regression by a formula of lme4's, or else the design's own. Of `Data` it
    takes the trials of those who were kept. A DataFrame is taken as it stands."""
    if isinstance(data, pd.DataFrame):
        if formula is None:
            raise InputError("Give a formula, or read the DataFrame with `relatum.read` first.")
        levels = [it for it in data.index.names if it and it not in data]
        return MixedModel(_of_frame(data.reset_index(levels) if levels else data, str(formula)))
    given = None if formula is None else {NAME: formula}
    own = checked_data(data)._plan.changed(mixed_models=given)
    settings, about = own.dataset.regressing(), data._about
    if len(settings.formulas or ()) > 1:
        raise InputError("Give one formula.")
    trials, about = data._with_columns((*own.further(), *own.dataset.regressed_columns()))[:2]
    tables = mixed_tables(list(plans(data._tables | {"trials": trials}, about, settings)))
    return MixedModel(
        {k: it.assign(simulated=True) if about.simulated else it for k, it in tables.items()}
    )


def _of_frame(frame: pd.DataFrame, formula: str) -> Tables:
    try:
        if absent := [it for it in parse(formula).columns() if it not in frame]:
            raise InputError(f"the DataFrame has no column {listing(absent)}")
        planned = plan(NAME, formula, frame.reset_index(drop=True))
    except (InputError, ValueError) as error:
        raise InputError(f"The mixed model `{formula}` cannot be fitted: {error}.") from None
    return mixed_tables([planned])
