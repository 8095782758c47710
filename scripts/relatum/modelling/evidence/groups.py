"""The models' shares in each condition, and whether conditions differ in them."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.tables import Tables
from relatum.modelling.evidence.population import REASONS
from relatum.modelling.evidence.regression import Design
from relatum.stats.hierarchy import shares
from relatum.stats.hierarchy.fitting import Fit
from relatum.stats.intervals import posterior_summary

SHARE = ("share", "ci_low", "ci_high")
COLUMNS = {
    "shares": (
        *("condition", "model", "n", "n_undecided", "wins", *SHARE),
        *("exceedance", "protected_exceedance", "worst_exceedance"),
        *("n_poor", "ess", "r_hat", "status", "reason"),
    ),
    "share_differences": (
        *("condition", "other", "model", "difference", "ci_low", "ci_high", "probability_higher"),
    ),
    "share_test": ("n", "n_models", "log_bayes_factor", "probability_differ", "status"),
}


def group_tables(fit: Fit | None, design: Design, models: list[str], won: pd.DataFrame) -> Tables:
    """`won` has each person's winner by her own evidence. A fit that does not hold gives no
    number."""
    rows: dict[str, list[dict[str, object]]] = {name: [] for name in COLUMNS}
    winners = won.set_index("participant")["model"].reindex(design.participants)
    for number, condition in enumerate(design.condition.levels):
        assert fit
        own = design.conditions == number
        found = _shares(fit, number, fit.is_poor[own].sum()).assign(
            condition=condition,
            model=models,
            n=own.sum(),
            n_undecided=winners[own].isna().sum(),
            wins=winners[own].value_counts().reindex(models, fill_value=0).to_numpy(),
        )
        rows["shares"] += found.to_dict("records")
    if fit and len(design.condition.levels) > 1 and len(models) > 1:
        rows["share_differences"] = _differences(fit, design.condition.levels, models)
        rows["share_test"] = [{"n": len(winners)} | _test(fit)]
    return {name: pd.DataFrame(rows[name], columns=each) for name, each in COLUMNS.items()}


def _shares(fit: Fit, condition: int, poor: int) -> pd.DataFrame:
    counts = fit.counts[:, condition]
    table = pd.DataFrame({"n_poor": poor, "status": "ok"}, range(counts.shape[1]))
    table[["ess", "r_hat"]] = (fit.ess, fit.r_hat) if np.isfinite(fit.ess) else np.nan
    if fit.status != "ok":
        return table.assign(status="unreliable", reason=REASONS[fit.status])
    table[list(SHARE)] = posterior_summary(fit.shares[:, condition]).T
    table["exceedance"] = shares.exceedance(counts)
    table["protected_exceedance"] = shares.protected_exceedance(counts)
    leader, *others = np.argsort(-table["exceedance"].to_numpy())
    if others and poor:  # as if those whose draws are too few had followed the runner-up instead
        counts, moved = counts.copy(), np.minimum(counts[:, leader], poor)
        counts[:, leader] -= moved
        counts[:, others[0]] += moved
    table.loc[leader, "worst_exceedance"] = shares.protected_exceedance(counts)[leader]
    return table


def _differences(fit: Fit, conditions: list[str], models: list[str]) -> list[dict[str, object]]:
    rows = []
    for (i, first), (j, second) in combinations(enumerate(conditions), 2):
        for model, draws in zip(models, (fit.shares[:, i] - fit.shares[:, j]).T, strict=True):
            found = (*posterior_summary(draws), (draws > 0).mean()) if fit.status == "ok" else ()
            values = first, second, model, *found
            rows.append(dict(zip(COLUMNS["share_differences"], values, strict=False)))
    return rows


def _test(fit: Fit) -> dict[str, object]:
    """A model that nobody follows is left out, or it would count as one more thing that the
    conditions share."""
    if fit.status != "ok":
        return {"status": "unreliable"}
    followers = np.median(fit.counts.sum(1), axis=0)
    counts = fit.counts[..., followers >= min(1, np.sort(followers)[-2])]
    factor = shares.log_bayes_factor(counts)
    found = counts.shape[2], factor, special.expit(factor), "ok"
    return dict(zip(COLUMNS["share_test"][1:], found, strict=True))
