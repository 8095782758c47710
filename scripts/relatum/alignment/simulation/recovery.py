"""Whether refitting finds the model, and the parameters, that simulated people were made with."""

import math
from collections.abc import Sequence

import pandas as pd

from relatum.alignment.estimation import fit_table
from relatum.alignment.estimation.records import Fit
from relatum.alignment.selection.winners import winners
from relatum.core.tables import Tables
from relatum.report.display import beside
from relatum.report.section import Verdict

WELL, PARTLY = 0.7, 0.4  # of people for a model, and of Spearman's correlation for a parameter


def recovery_tables(records: Sequence[Fit]) -> Tables:
    fits = fit_table.from_records(records)
    fits.insert(0, "generator", [each.truth.generator for each in records])
    parameters = pd.DataFrame(
        [
            (each.model, each.participant, name, true, each.parameters.get(name, math.nan))
            for each in records
            if each.model == each.truth.generator
            for name, true in (each.truth.parameters or {}).items()
        ],
        columns=["model", "participant", "parameter", "true", "recovered"],
    )
    confusion, correlations = confusion_table(fits), _correlations(parameters)
    return {
        "fits": fits,
        "confusion": confusion,
        "parameters": parameters,
        "correlations": correlations,
        "verdicts": _verdicts(confusion, correlations),
    }


def confusion_table(fits: pd.DataFrame) -> pd.DataFrame:
    """`share` is P(winner | generator), and `inverse` P(generator | winner) from equal numbers."""
    models = list(fits["model"].unique())
    rows = []
    for generator, own in fits.groupby("generator", sort=False):
        wins = winners(own)["model"].value_counts().reindex(models, fill_value=0)
        rows += [(generator, model, wins.sum(), count) for model, count in wins.items()]
    table = pd.DataFrame(rows, columns=["generator", "model", "n", "count"])
    share = table["count"] / table["n"]
    return table.assign(share=share, inverse=share / share.groupby(table["model"]).transform("sum"))


def _correlations(parameters: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (model, name), own in parameters.groupby(["model", "parameter"], sort=False):
        pairs = own[["true", "recovered"]].dropna()
        rho = pairs.corr("spearman").iloc[0, 1]
        rows.append(
            (model, name, len(pairs), rho, "the values do not vary" if pd.isna(rho) else "")
        )
    return pd.DataFrame(rows, columns=["model", "parameter", "n", "spearman", "reason"])


def grade(value: float) -> str:
    return (
        "recovers"
        if value >= WELL
        else "recovers in part"
        if value >= PARTLY
        else "does not recover"
    )


def _verdicts(confusion: pd.DataFrame, correlations: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for model, own in confusion.groupby("generator", sort=False):
        wins = own.set_index("model")["count"]
        detail = f"It wins for {wins[model]} of its own {wins.sum()} simulated people."
        if (rivals := wins.drop(model)).any():
            detail += f" It is most often taken for {rivals.idxmax()} ({rivals.max()})."
        rows.append(("model recovery", model, grade(wins[model] / wins.sum()), detail))
    for row in correlations.itertuples():
        verdict = "cannot be judged" if row.reason else grade(row.spearman)
        detail = (
            f"Here {row.reason}."
            if row.reason
            else f"Spearman's ρ is {beside(row.spearman, WELL, PARTLY)} (n = {row.n})."
        )
        rows.append(("parameter recovery", f"{row.model}, {row.parameter}", verdict, detail))
    return pd.DataFrame(rows, columns=Verdict._fields)
