"""Whether evidence finds the model that made simulated people, and intervals their values."""

from collections.abc import Iterator, Sequence

import pandas as pd
from scipy import special

from relatum.core.job import Job
from relatum.core.tables import Tables, read_table
from relatum.data.files import write_outputs
from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.estimation.fit_files import Comparing, fittable, read_evidence, read_index
from relatum.modelling.evidence import people
from relatum.modelling.evidence.groups import group_tables
from relatum.modelling.evidence.regression import Design, Variable
from relatum.modelling.evidence.sampling import Member, sample
from relatum.modelling.models.ranges import nearest
from relatum.modelling.selection.verdicts import FEW_UNDECIDED
from relatum.modelling.simulation.records import TOO_FEW
from relatum.modelling.simulation.recovery import grade, interval_words
from relatum.report.section import Verdict
from relatum.stats.proportions import wilson

NOMINAL = 0.95
PASSABLE = 0.75  # a coverage is as stated only if its own interval lies above this
COVERAGE = ("model", "parameter", "n", "covered", "coverage", "ci_low", "ci_high")


def recovery_tables(cohorts: dict[str, list[Evidence]], by_aic: pd.DataFrame, seed: int) -> Tables:
    """The tables of recovery by evidence. `cohorts` is by generating model."""
    evidence = {name: people.evidence_table(own) for name, own in cohorts.items()}
    confusion = pd.concat(
        _shares(name, own, evidence[name], seed) for name, own in cohorts.items()
    ).rename(columns={"condition": "generator", "wins": "count", "share": "group_share"})
    aic = by_aic[["generator", "model", "count", "share"]]
    confusion = confusion.assign(share=confusion["count"] / confusion["n"]).merge(
        aic.rename(columns={"count": "aic_count", "share": "aic_share"})
    )
    columns = ["generator", "model", "n", "n_undecided", "count", "share", "aic_count", "aic_share"]
    confusion = confusion[[*columns, "group_share", "ci_low", "ci_high", "status"]]
    coverage = pd.DataFrame(
        [row for name, own in cohorts.items() for row in _coverage(name, own)],
        columns=[*COVERAGE, "narrowing", "spearman"],
    )
    return {
        "evidence": pd.concat(evidence, names=["generator"]).reset_index(0),
        "evidence_confusion": confusion,
        "coverage": coverage,
        "evidence_verdicts": pd.DataFrame(_verdicts(confusion, coverage), columns=Verdict._fields),
    }


def _shares(name: str, records: list[Evidence], evidence: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A cohort's wins, and its shares as far as the draws of its evidence give them."""
    who, models = people.weighed(evidence), list(evidence["model"].unique())
    design = Design(who, Variable("", [name] if who else [], [0] * len(who)), {}, 0)
    members = [Member([it for it in records if it.model == each], design, {}) for each in models]
    fit = sample(members, seed).fit if who else None
    table = group_tables(fit, design, models, people.winners(evidence))["shares"]
    holds = table["n_undecided"] <= FEW_UNDECIDED * table["n"]
    return table.assign(status=holds.map({True: "ok", False: "unreliable"}))


def _coverage(model: str, records: Sequence[Evidence]) -> Iterator[tuple[object, ...]]:
    rows = [
        (
            name,
            nearest(own.prior, (each.truth.parameters or {})[name]),
            own.mean,
            own.ci_low,
            own.ci_high,
            own.narrowing,
        )
        for each in records
        if each.model == model
        for name, own in each.posteriors.items()
    ]
    table = pd.DataFrame(rows, columns=["parameter", "true", "mean", "low", "high", "narrowing"])
    for name, own in table.groupby("parameter", sort=False):
        covered = int(own["true"].between(own["low"], own["high"]).sum())
        rho = own[["true", "mean"]].corr("spearman").iloc[0, 1]
        ends = map(float, wilson(covered, len(own)))
        yield (
            model,
            name,
            len(own),
            covered,
            covered / len(own),
            *ends,
            own["narrowing"].mean(),
            rho,
        )


def _verdicts(confusion: pd.DataFrame, coverage: pd.DataFrame) -> Iterator[Verdict]:
    for row in confusion[confusion["generator"] == confusion["model"]].itertuples():
        low, high = wilson(row.count, row.n)[0], wilson(row.count + row.n_undecided, row.n)[1]
        detail = (
            f"It wins for {row.count} of its own {row.n} simulated people "
            f"({interval_words(float(low), float(high))}), and for {row.aic_count} by AIC."
        )
        if row.n_undecided:
            detail += f" For {row.n_undecided} no winner is named. Raise `evidence.draws`."
        verdict = grade(float(low), float(high)) if row.status == "ok" else "cannot be judged"
        yield Verdict("recovery by evidence", row.model, verdict, detail)
    for model, rows in coverage.groupby("model", sort=False):
        rare = special.bdtr(rows["covered"], rows["n"], NOMINAL) < 0.05 / len(rows)
        counts = [f"{it.parameter} for {it.covered} of {it.n}" for it in rows.itertuples()]
        detail = f"The 95% intervals hold the true {', '.join(counts)}."
        verdict = "as stated" if (rows["ci_low"] >= PASSABLE).all() else TOO_FEW
        yield Verdict("coverage", model, "too low" if rare.any() else verdict, detail)


def main(job: Job, settings: Comparing) -> None:
    """Compare the evidence and its intervals with what made the simulated people."""
    folder, models = job.outputs[0].parents[1], settings.models
    cohorts = {
        each.model: read_evidence(folder, f"from-{each.model}", models)
        for each in fittable(models, read_index(folder).lacks)
    }
    by_aic = read_table(folder / "recovery/confusion.csv")
    write_outputs(job, recovery_tables(cohorts, by_aic, settings.seed), simulated=True)
