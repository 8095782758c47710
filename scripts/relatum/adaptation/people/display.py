"""The tables of pathways as a reader sees them, on the page and in a manuscript."""

from collections.abc import Callable, Iterator

import pandas as pd

from relatum.adaptation.analysis.display import (
    COUNTS,
    DIFFERENCES,
    GAP,
    INTERVAL,
    THRESHOLDS,
    with_gap,
)
from relatum.adaptation.analysis.pathways import among_learners
from relatum.core.job import Job
from relatum.modelling.export_tables import export
from relatum.report.display import capital
from relatum.report.section import Table
from relatum.report.tables import Columns, shown

Lookup = Callable[[str], pd.DataFrame]  # a data set's table, by its name
ALPHA = {"alpha": "α"}
PAIRED: Columns = {
    "n": "Lists",
    "fraction_relational": "People who changed expectation",
    "network_fraction_relational": "Networks that did",
    GAP: "Difference [95% CI]",
    "p_adjusted": "p",
}
CONTROLS: Columns = {
    "n": "Controls",
    "n_learnt": "Learnt",
    "n_relational": "Only θ changed",
    "n_representational": "Only ΔZ changed",
    ("fraction_false", *INTERVAL): "Proportion with a false pathway [95% CI]",
}
BALANCE: Columns = {
    "level": "Level",
    "fraction_relational": "Changed expectation",
    "other": "Other level",
    "other_fraction_relational": "The same, in the other",
    "statistic": "χ²(1)",
    "p_adjusted": "p",
}


def pathway_tables(table: Lookup, people: str) -> Iterator[Table]:
    """`people` is what they are called."""
    for who, prefix in ((people, ""), ("networks", "network_")):
        if len(counts := among_learners(table(f"{prefix}pathways"))):
            by_pathway = shown(counts, COUNTS, ALPHA)
            yield Table(f"{capital(who)} by pathway", by_pathway, f"{prefix}pathways.csv")
            fits = shown(table(f"{prefix}thresholds"), {**THRESHOLDS, "ml_n": capital(who)})
            yield Table(f"Threshold of the {who}", fits, f"{prefix}thresholds.csv")
    if len(differences := table("threshold_differences")):
        title = f"Threshold of the {people} minus that of the networks"
        found = shown(differences.drop(columns="at"), DIFFERENCES)
        yield Table(title, found, "threshold_differences.csv", "A likelihood-ratio test.")
    if len(paired := table("pathway_differences")):
        note = "McNemar's exact tests, with Holm's adjustment."
        yield Table(
            "Paired by list",
            shown(with_gap(paired), PAIRED, ALPHA),
            "pathway_differences.csv",
            note,
        )


def check_tables(table: Lookup) -> Iterator[Table]:
    """Those that say whether the probes tell the pathway."""
    if (controls := table("controls"))["n_learnt"][:1].any():
        yield Table("The control group", shown(controls, CONTROLS, ["learner"]), "controls.csv")
    if (balance := table("counterbalancing"))["p"].notna().any():
        note = "Cochran-Mantel-Haenszel tests within α, with Holm's adjustment."
        found = shown(balance, BALANCE, ["factor"])
        yield Table("What was counterbalanced", found, "counterbalancing.csv", note)


def export_tables(job: Job) -> None:
    """Write what any data set has, with these tables first in tables.tex."""
    export(job, lambda table: [*pathway_tables(table, "people"), *check_tables(table)])
