"""The models' shares in each condition, and whether conditions differ in them."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.seeds import stream
from relatum.core.tables import Tables
from relatum.modelling.evidence.diagnostics import AMPLE
from relatum.modelling.evidence.people import log_evidence
from relatum.modelling.evidence.priors import STEADY
from relatum.modelling.selection.verdicts import FEW_UNDECIDED
from relatum.stats import shares
from relatum.stats.bayesian_selection import posterior_counts

MOVABLE = "depends_on_ranges"
SHARES = (
    *("condition", "model", "n", "n_undecided", "wins", "share", "ci_low", "ci_high"),
    *("exceedance", "protected_exceedance", "worst_exceedance", "status"),
)


def group_tables(evidence: pd.DataFrame, winners: pd.DataFrame, seed: int) -> Tables:
    """`winners` has those who count, with their condition."""
    wide = log_evidence(evidence)
    winners = winners[winners["participant"].isin(wide.index)].set_index("participant")
    found, parts = {}, []
    for condition, own in winners.groupby("condition"):
        values = wide.loc[own.index]
        found[condition] = shares.posterior(values.to_numpy(), stream(seed, "shares", condition))
        parts.append(
            share_rows(values, own["model"], found[condition], seed).assign(condition=condition)
        )
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=SHARES)
    holds = bool((table["status"] == "ok").all())
    return {
        "shares": table[list(SHARES)],
        "share_differences": _differences(found, list(wide.columns)),
        "share_test": _test(wide.loc[winners.index], winners["condition"], holds, seed),
    }


def withhold(tables: Tables, prior_check: pd.DataFrame) -> Tables:
    """The tables of `group_tables`, with no number for shares that can be far off: where the
    evidence does not hold, or where other ranges would move them."""
    table, differences = tables["shares"].copy(), tables["share_differences"].copy()
    moved = prior_check.loc[prior_check["moved_by"].abs() > STEADY, "condition"]
    table.loc[table["condition"].isin(moved) & (table["status"] == "ok"), "status"] = MOVABLE
    doubted = table[table["status"] != "ok"]
    table.loc[doubted.index, ["share", "ci_low", "ci_high"]] = np.nan
    involved = differences[["condition", "other"]].isin(set(doubted["condition"])).any(axis=1)
    differences.loc[involved, ["difference", "ci_low", "ci_high", "probability_higher"]] = np.nan
    test = tables["share_test"]
    if len(doubted):
        test = test.assign(status=test["status"].replace("ok", MOVABLE))
    if (test["status"] != "ok").any():
        test = test.assign(log_bayes_factor=np.nan, probability_differ=np.nan)
    return {"shares": table, "share_differences": differences, "share_test": test}


def share_rows(
    values: pd.DataFrame, won: pd.Series, found: shares.Shares, seed: int
) -> pd.DataFrame:
    """One condition's rows in the table of model frequencies."""
    undecided = won.isna().to_numpy()
    holds = undecided.mean() <= FEW_UNDECIDED and found.ess >= AMPLE
    low, high = shares.interval(found.draws)
    return pd.DataFrame(
        {
            "model": values.columns,
            "n": len(values),
            "n_undecided": undecided.sum(),
            "wins": won.value_counts().reindex(values.columns, fill_value=0).to_numpy(),
            "share": found.mean,
            "ci_low": low,
            "ci_high": high,
            "exceedance": found.exceedance,
            "protected_exceedance": found.protected_exceedance,
            "worst_exceedance": _at_worst(values.to_numpy(), undecided, found, seed),
            "status": "ok" if holds else "unreliable",
        }
    )


def _at_worst(
    values: np.ndarray, undecided: np.ndarray, found: shares.Shares, seed: int
) -> np.ndarray:
    """For the leader alone: its protected exceedance if all the undecided follow its runner-up."""
    leader, *others = np.argsort(-found.protected_exceedance - 1e-9 * found.mean)
    if others and undecided.any():
        values, runner_up = values.copy(), max(others, key=found.mean.__getitem__)
        values[undecided] = np.where(np.arange(values.shape[1]) == runner_up, 0, -np.inf)
        found = shares.posterior(values, stream(seed, "shares at worst"))
    return np.where(np.arange(values.shape[1]) == leader, found.protected_exceedance, np.nan)


def _differences(found: dict[str, shares.Shares], models: list[str]) -> pd.DataFrame:
    rows = []
    for first, second in combinations(found, 2):
        draws = found[first].draws - found[second].draws
        columns = (models, draws.mean(0), *shares.interval(draws), (draws > 0).mean(0))
        rows += [(first, second, *each) for each in zip(*columns, strict=True)]
    names = ["condition", "other", "model", "difference", "ci_low", "ci_high", "probability_higher"]
    return pd.DataFrame(rows, columns=names).astype({"other": "str"})


def _test(values: pd.DataFrame, conditions: pd.Series, holds: bool, seed: int) -> pd.DataFrame:
    """Shares of each condition's own, against the same for all (Rigoux et al. 2014). A model that
    nobody follows is left out, or it would count as one more thing that the conditions share."""
    rows = []
    if conditions.nunique() > 1 and values.shape[1] > 1:
        followers = posterior_counts(values.to_numpy())[1].sum(0)
        values = values.loc[:, followers >= min(0.5, np.sort(followers)[-2])]
        pooled, *own = (
            shares.posterior(each.to_numpy(), stream(seed, "share test", number))
            for number, each in enumerate([values, *(it for _, it in values.groupby(conditions))])
        )
        factor = sum(each.log_evidence for each in own) - pooled.log_evidence
        status = "ok" if holds and min(it.ess for it in (pooled, *own)) >= AMPLE else "unreliable"
        rows = [(len(values), values.shape[1], factor, special.expit(factor), status)]
    names = ["n", "n_models", "log_bayes_factor", "probability_differ", "status"]
    return pd.DataFrame(rows, columns=names)
