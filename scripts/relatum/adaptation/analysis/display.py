"""An experiment's tables as a reader sees them."""

import pandas as pd

from relatum.adaptation.analysis.pathways import among_learners, reversals
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.design.columns import symbol
from relatum.core.tables import Tables
from relatum.report.display import capital
from relatum.report.section import Table
from relatum.report.tables import Columns, shown

INTERVAL = ("ci_low", "ci_high")
THRESHOLD = ("ml_threshold", "ml_ci_low", "ml_ci_high")
GAP = ("fraction_difference", *INTERVAL)  # between two proportions
COUNTS: Columns = {
    "n_relational": "Changed expectation",
    "n_representational": "Changed representation",
    "n_excluded": "No clear pathway",
    "n_not_learnt": "Did not learn",
    ("fraction_relational", *INTERVAL): "Proportion that changed expectation [95% CI]",
}
AS_PUBLISHED: Columns = {
    "n_relational": "θ changed sign",
    "n_representational": "ΔZ changed sign",
    ("fraction_relational", *INTERVAL): "Proportion in which θ did [95% CI]",
}
THRESHOLDS: Columns = {
    THRESHOLD: "Threshold [95% CI]",
    "ml_slope": "Slope",
    "ml_fit_p": "Goodness of fit, p",
    "ml_n": "Networks",
    "ml_reason": "None found, since",
}
DIFFERENCES: Columns = {
    "at": "At",
    "compared": "Compared",
    ("difference", *INTERVAL): "Difference [95% CI]",
    "statistic": "χ²(1)",
    "p_adjusted": "p",
}
LEAST_SQUARES: Columns = {("threshold", *INTERVAL): "Threshold [±1.96 SE]", "slope": "Slope"}
EXPONENTS: Columns = {
    "at": "At",
    "factor": "Setting",
    "n_thresholds": "Thresholds",
    ("exponent", *INTERVAL): "Exponent [95% CI]",
    "fit_p": "Fit of the power law, p",
}
CONDITIONS: Columns = {
    "other": "Other condition",
    "n": "Networks",
    "fraction_relational": "Changed expectation",
    "other_fraction_relational": "The same, in the other",
    GAP: "Difference [95% CI]",
    "p": "p",
}
BY_LIKELIHOOD = "Quote these. They are fitted by maximum likelihood, to the networks that learnt."
BY_SIGNS = "This is the paper's method, which also classes networks that did not learn."
BY_LEAST_SQUARES = (
    "This is the paper's method, given only for comparing with its numbers, so do not quote it. "
    "It counts networks that did not learn, and takes the curve to be logistic."
)
HOLM = "Likelihood-ratio tests, with Holm's adjustment over all the comparisons of one setting."
SHOWN: dict[str, list[tuple[str, Columns, str]]] = {
    "thresholds": [
        ("Thresholds", THRESHOLDS, BY_LIKELIHOOD),
        ("Thresholds by least squares", LEAST_SQUARES, BY_LEAST_SQUARES),
    ],
    "pathways": [
        ("Networks by pathway", COUNTS, ""),
        ("Networks by signs alone", AS_PUBLISHED, BY_SIGNS),
    ],
    "threshold_differences": [("Differences between thresholds", DIFFERENCES, HOLM)],
    "threshold_exponents": [("The threshold as a power of a setting", EXPONENTS, "")],
    "change_thresholds": [("Thresholds at each reversal", THRESHOLDS, BY_LIKELIHOOD)],
    "change_pathways": [("Networks by pathway at each reversal", COUNTS, "")],
    "change_threshold_differences": [("Differences between those thresholds", DIFFERENCES, HOLM)],
    "conditions": [("Conditions, paired by network", CONDITIONS, "McNemar's exact tests.")],
}


def shown_tables(tables: Tables, grid: Grid) -> list[Table]:
    """Of those that are given, in their order."""
    headings = {name: capital(symbol(name)) for name in grid.columns} | {"phase": "Into phase"}
    found = []
    for name, table in tables.items():
        rows = _prepared(name, table, grid)
        for title, columns, note in SHOWN[name] if len(rows) else ():
            own = rows.dropna(subset="threshold") if columns is LEAST_SQUARES else rows
            own = among_learners(own) if columns is COUNTS else own
            factors = {} if "differences" in name or "exponents" in name else headings
            found.append(Table(title, shown(own, columns, factors), f"{name}.csv", note))
    return found


def with_gap(table: pd.DataFrame) -> pd.DataFrame:
    """With its `difference` under the name that marks it as a proportion."""
    return table.assign(**{GAP[0]: table["difference"]})


def _prepared(name: str, table: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    if table.empty:
        return table
    if name.endswith("thresholds"):
        has_grid = (table["status"] != "too_few_values").any()
        return table[: None if has_grid else 0]
    if name.endswith("differences"):
        levels = ": " + table["level"].astype(str) + " minus " + table["other"].astype(str)
        return table.assign(compared=table["factor"].map(symbol) + levels)
    if name.endswith("exponents"):
        return table.assign(factor=table["factor"].map(symbol))
    if name == "conditions":
        return with_gap(table)
    return reversals(table) if name == "change_pathways" else table
