"""The step that fits mixed logistic regressions to single trials."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pandas as pd

from relatum.behaviour.mixed_report import report, shortcomings
from relatum.behaviour.scores import ordered
from relatum.behaviour.settings import USUAL_MODEL, Regressing
from relatum.behaviour.usual_formula import usual_formula
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import Tables
from relatum.data import scoring
from relatum.data.advice import flow
from relatum.data.cells import one_spelling, plain_number, respelt
from relatum.data.files import read_inputs, write_outputs
from relatum.data.import_log import NOTE
from relatum.data.info import DatasetInfo
from relatum.stats.contrasts import is_factor
from relatum.stats.formula import INTERCEPT, Formula, parse, term_name
from relatum.stats.mixed import COLUMNS, Fit, Regression

__all__ = ["main", "report"]  # what a step offers


def regression_trials(
    trials: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> pd.DataFrame:
    """The answerable trials of those who were kept, with `correct`. A column of numbers stays
    numbers, unless it is an id or a between factor. Any other is a factor."""
    kept = people.loc[people["status"] == "kept", "participant"]
    table = trials.drop(columns="correct", errors="ignore")
    if about.has_targets:
        is_correct = pd.Series(scoring.is_correct(trials), trials.index, float)
        table["correct"] = is_correct.where(scoring.is_scored(trials))
    if about.block_names:
        table["block"] = pd.Categorical(table["block_name"], about.block_names)
    table = table[table["participant"].isin(kept) & (table["kind"] != "observe")]
    for name in table.select_dtypes("str"):
        column = table[name]
        if name in about.words:
            column = respelt(column.fillna(""), one_spelling(column)).replace("", None)
        numbers = pd.to_numeric(column.astype("category").map(plain_number, "ignore"), "coerce")
        is_label = name in ("participant", "item", *about.factors)
        is_numbers = numbers.count() == column.count() and not is_label
        table[name] = numbers if is_numbers else pd.Categorical(column, ordered(column))
    return table


@dataclass
class Planned:
    """A model with its trials, or with why it cannot be fitted."""

    name: str
    formula: str = ""
    regression: Regression | None = None
    skipped: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # for its row of models.csv


def plan(name: str, text: str, table: pd.DataFrame) -> Planned:
    """`table` has the formula's columns under its names for them."""
    formula = parse(text)
    rows = table.dropna(subset=formula.columns())
    if rows.empty:
        cause = "no trial has a value in each of its columns" if len(table) else "no trial is left"
        return Planned(name, text, skipped=cause)
    regression = Regression(formula, rows)
    facts = {"outcome": f"{formula.outcome} = {regression.success}", "n_trials": len(rows)}
    facts["n_missing"] = table[formula.outcome.column].count() - len(rows)
    if "participant" in rows:
        facts["n_people"] = rows["participant"].nunique()
        facts["without_slope"] = ", ".join(_without_slope(formula, rows))
    return Planned(name, text, regression, facts=facts)


def _without_slope(formula: Formula, rows: pd.DataFrame) -> Iterator[str]:
    """The terms that are taken to be alike in all people: those that change within people and have
    no random slope, or the intercept if it has no random effect."""
    varies = rows.groupby("participant")[formula.columns()].nunique().max() > 1
    covered = [
        {it.column for it in (*group, *term) if varies[it.column]}
        for group, terms, _ in formula.random
        if rows.groupby([it.column for it in group])["participant"].nunique().max() == 1
        for term in terms
    ]
    if not covered and rows["participant"].nunique() > 1:
        yield INTERCEPT
        return
    for term in formula.fixed:
        if (own := {it.column for it in term if varies[it.column]}) and own not in covered:
            yield term_name(term)


def _named(
    trials: pd.DataFrame, text: str, columns: dict[str, str], about: DatasetInfo
) -> pd.DataFrame:
    """The trials that a formula is about, with its columns under its names. Those of a test
    count only if it names `kind`, or if there are no others."""
    formula = parse(text)
    own = {name: columns.get(name, name) for name in formula.columns()}
    if absent := [name for name, column in own.items() if column not in trials]:
        raise InputError(f"these trials have no column {listing(absent)}. Name it under `columns`")
    if "kind" not in own.values() and (trials["kind"] == "choice").any():
        trials = trials[trials["kind"] == "choice"]
    table = trials[["participant"]].assign(**{name: trials[it] for name, it in own.items()})
    is_personal = table.groupby("participant")[formula.columns()].nunique().max() < 2
    factors = {
        it.column
        for term in chain(formula.fixed, *(each.terms for each in formula.random))
        for it in term
        if is_factor(table[it.column]) or (is_personal[it.column] and "factor(" in str(it))
    }
    for name in factors - {it for it in own if own[it] in (*about.between, *about.within)}:
        # The report is made to be sent, and one person's own level may be their id or their age.
        # The design's factors have their own guard, in `SharedTables`.
        if (table.groupby(name)["participant"].nunique() == 1).any():
            levels = table[name].astype("category").cat
            table[name] = levels.rename_categories(
                [f"level {i + 1}" for i in range(len(levels.categories))]
            )
    return table


def plans(given: Tables, about: DatasetInfo, settings: Regressing) -> Iterator[Planned]:
    """The config's models, or else the design's, which is skipped rather than refused."""
    trials = regression_trials(given["trials"], given["participants"], about)
    for name, text in (settings.formulas or {}).items():
        try:
            yield plan(name, text, _named(trials, text, settings.columns, about))
        except InputError as error:
            raise InputError(f"The mixed model `{text}` cannot be fitted: {error}.") from None
    if settings.formulas is None:
        is_choice, columns = trials["kind"] == "choice", {about.name(it): it for it in about.names}
        try:
            text = usual_formula(trials[is_choice] if is_choice.any() else trials, about)
            yield plan(USUAL_MODEL, text, _named(trials, text, columns, about))
        except (InputError, ValueError) as error:  # the second, for a name that no formula can hold
            yield Planned(USUAL_MODEL, skipped=str(error))


def mixed_tables(planned: list[Planned]) -> Tables:
    """`models` has a row for each. The other tables have only those whose fit holds."""
    fits = [it.regression.fit() if it.regression else Fit("skipped", it.skipped) for it in planned]
    models = pd.DataFrame(
        {"name": it.name, "formula": it.formula, "status": fit.status, "reason": fit.reason}
        | {"log_likelihood": fit.log_likelihood, "aic": fit.aic}
        | it.facts
        for it, fit in zip(planned, fits, strict=True)
    )
    counts = ["n_people", "n_trials", "n_missing"]
    models = models.reindex(columns=[*models.columns[:6], "outcome", *counts, "without_slope"])
    tables = {"models": models.astype(dict.fromkeys(counts, "Int64"))}
    for table, columns in COLUMNS.items():
        rows = [
            {"name": it.name} | row
            for it, fit in zip(planned, fits, strict=True)
            for row in fit.rows.get(table, ())
        ]
        tables[table] = pd.DataFrame(rows, columns=["name", *columns])
    return tables


def formula_lines(planned: Iterable[Planned], settings: Regressing) -> Iterator[str]:
    """For the console. The design's model is given as lines of a config."""
    for it in planned:
        if it.skipped:
            yield f"The mixed model `{it.name}` is skipped, since {it.skipped}."
        elif settings.formulas is None:
            yield "The design's mixed model, to copy into the config and edit:"
            yield from ("    mixed_models:", f"      {it.name}: {flow(it.formula)}")
        else:
            yield f"Mixed model {it.name}, of {it.facts['n_trials']:,} trials: {it.formula}"


def main(job: Job, settings: Regressing) -> None:
    """Write the tables in mixed/, and the console's lines on them."""
    given, about = read_inputs(job)
    tables = mixed_tables(planned := list(plans(given, about, settings)))
    write_outputs(job, tables, about.simulated)
    fitted = tables["models"].query("status != 'skipped'").itertuples()
    notes = [NOTE + each for model in fitted for each in shortcomings(model)]
    write_text(
        job.output("formulas.txt"), "\n".join([*formula_lines(planned, settings), *notes, ""])
    )
