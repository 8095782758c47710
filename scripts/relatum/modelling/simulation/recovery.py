"""Whether refitting finds the model, and the parameters, that simulated people were made with."""

import math
from collections.abc import Sequence

import pandas as pd

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.tables import Tables
from relatum.data.files import write_outputs
from relatum.modelling.estimation import fit_table
from relatum.modelling.estimation.fit_files import Fitted, fittable, read_fits, read_index
from relatum.modelling.estimation.records import Fit
from relatum.modelling.selection.winners import winners
from relatum.modelling.simulation.records import TOO_FEW
from relatum.report.display import beside
from relatum.report.section import Verdict
from relatum.stats.proportions import wilson
from relatum.stats.ranks import spearman_interval

WELL, PARTLY = 0.7, 0.4  # of people for a model, and of Spearman's correlation for a parameter


def recovery_tables(records: Sequence[Fit]) -> Tables:
    """The tables of model and parameter recovery, from the fits to simulated people."""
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
    inverse = share / share.groupby(table["model"]).transform("sum")
    low, high = wilson(table["count"], table["n"])
    return table.assign(share=share, inverse=inverse, ci_low=low, ci_high=high)


def _correlations(parameters: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (model, name), own in parameters.groupby(["model", "parameter"], sort=False):
        pairs = own[["true", "recovered"]].dropna()
        rho = pairs.corr("spearman").iloc[0, 1]
        reason = "the values do not vary" if pd.isna(rho) else ""
        rows.append((model, name, len(pairs), rho, *spearman_interval(rho, len(pairs)), reason))
    columns = ["model", "parameter", "n", "spearman", "ci_low", "ci_high", "reason"]
    return pd.DataFrame(rows, columns=columns)


def grade(low: float, high: float) -> str:
    """The verdict that holds for the whole of a 95% interval."""
    if low >= WELL:
        return "recovers"
    if high < PARTLY:
        return "does not recover"
    if high < WELL:
        return "recovers in part" if low >= PARTLY else "does not recover well"
    return TOO_FEW


def interval_words(low: float, high: float) -> str:
    """An interval, with enough places to tell it from the limits of a grade."""
    return f"95% interval {beside(low, WELL, PARTLY)} to {beside(high, WELL, PARTLY)}"


def _verdicts(confusion: pd.DataFrame, correlations: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for model, own in confusion.groupby("generator", sort=False):
        own = own.set_index("model")
        wins, ends = own["count"], own.loc[model, ["ci_low", "ci_high"]].tolist()
        detail = (
            f"It wins for {wins[model]} of its own {wins.sum()} simulated people "
            f"({interval_words(*ends)})."
        )
        if (rivals := wins.drop(model)).any():
            detail += f" It is most often taken for {rivals.idxmax()} ({rivals.max()})."
        rows.append(("model recovery", model, grade(*ends), detail))
    for row in correlations.itertuples():
        verdict, detail = "cannot be judged", f"Here {row.reason}."
        if not row.reason:
            verdict, interval = (
                grade(row.ci_low, row.ci_high),
                interval_words(row.ci_low, row.ci_high),
            )
            detail = f"Spearman's ρ is {row.spearman:z.2f} ({interval}, n = {row.n})."
        rows.append(("parameter recovery", f"{row.model}, {row.parameter}", verdict, detail))
    return pd.DataFrame(rows, columns=Verdict._fields)


def main(job: Job, models: list[Fitted]) -> None:
    """Compare the refitted models and parameters with those that made the simulated people."""
    folder = job.outputs[0].parents[1]
    generators = fittable(models, read_index(folder).lacks)
    if not generators:
        raise InputError(f"Recovery needs a model that can be fitted to {folder.name}.")
    fits = [fit for each in generators for fit in read_fits(folder, f"from-{each.model}", models)]
    write_outputs(job, recovery_tables(fits), simulated=True)
