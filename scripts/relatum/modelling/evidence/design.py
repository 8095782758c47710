"""Who counts in the hierarchical model, with the factors and covariates that `effects` names."""

import numpy as np
import pandas as pd

from relatum.behaviour.scores import ordered
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.data.files import kept_people, read_inputs
from relatum.data.info import DatasetInfo
from relatum.modelling.evidence.people import weighed
from relatum.modelling.evidence.regression import DESIGN, Design, Variable

MOST_LEVELS = 12


def _factor(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each value's number, and the levels in order."""
    levels = ordered(column)
    return column.map({it: i for i, it in enumerate(levels)}).to_numpy(), levels


def _within(column: str, trials: pd.DataFrame, people: pd.Series, about: DatasetInfo) -> Variable:
    """A trial with no level, such as a study trial, has that of the next one that has."""
    trials = trials[(trials["kind"] != "generalise") & trials["participant"].isin(people)]
    owners, given = trials["participant"], trials[column].mask(trials[column] == "")
    numbers, levels = _factor(given.groupby(owners).bfill().groupby(owners).ffill())
    rows, numbers = owners.groupby(owners).indices, np.nan_to_num(numbers.astype(float))
    labels = [about.label(column, int(it) if column == "block" else it) for it in levels]
    by_trial = [numbers[rows[each]].astype(int).tolist() for each in people]
    return Variable(about.name(column), labels, by_trial=by_trial)


def _between(column: str, people: pd.DataFrame, about: DatasetInfo) -> Variable:
    name, values = about.name(column), people[column]
    if column not in about.covariates:
        numbers, levels = _factor(values)
        return Variable(name, list(map(str, levels)), numbers.tolist())
    sd = float(np.nan_to_num(values.std()))
    return Variable(name, [], ((values - values.mean()) / (sd or 1)).tolist(), sd=sd)


def design_of(
    people: pd.DataFrame, trials: pd.DataFrame, about: DatasetInfo, columns: dict[str, str]
) -> Design:
    """`people` are those who count, each with a `condition`. `columns` is by name in a formula."""
    known = [*about.factors, *about.covariates, *about.within]
    if unknown := [name for name, column in columns.items() if column not in known]:
        raise InputError(
            f"`effects` names `{unknown[0]}`, which is not among `between`, `covariates` or "
            f"`within`. These have {listing(map(about.name, known)) or 'nothing'}."
        )
    lacks = pd.Series(False, people.index)
    for name, column in columns.items():
        rows = trials if column in about.within else people
        has = rows.loc[rows[column].notna() & (rows[column] != ""), "participant"]
        lacks |= (own := ~people["participant"].isin(has))
        if own.groupby(people["condition"]).all().any():
            who = "in a whole condition" if about.condition else "who was kept"
            raise InputError(f"Nobody {who} has a value of `{name}`. Take it out of `effects`.")
    people = people[~lacks]
    variables = {
        name: _within(column, trials, people["participant"], about)
        if column in about.within
        else _between(column, people, about)
        for name, column in columns.items()
    }
    for name, each in variables.items():
        if len(each.levels) > MOST_LEVELS:
            raise InputError(
                f"`effects` takes factors of up to {MOST_LEVELS} levels, and `{name}` has "
                f"{len(each.levels)}. Merge some under `labels`."
            )
    condition = _between("condition", people, about)
    return Design(people["participant"].tolist(), condition, variables, int(lacks.sum()))


def main(job: Job, columns: dict[str, str]) -> None:
    """Write the design, for the kept people who have evidence."""
    given, about = read_inputs(job)
    people = kept_people(given["participants"], about)
    people = people[people["participant"].isin(weighed(given["evidence"]))]
    DESIGN.write(job.outputs[0], design_of(people, given["trials"], about, columns))
