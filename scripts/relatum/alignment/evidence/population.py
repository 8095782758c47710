"""Each parameter's mean in the population that follows its model, by condition."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from relatum.alignment.estimation.evidence_records import MILLION, Evidence
from relatum.alignment.evidence.diagnostics import AMPLE, FEW_UNDECIDED
from relatum.alignment.evidence.people import evidence_table, log_evidence
from relatum.alignment.interface import Parameter
from relatum.alignment.models.ranges import value_of_quantile
from relatum.core.seeds import stream
from relatum.stats import hierarchy
from relatum.stats.shares import interval

BINS = 400  # of a range, to take a beta distribution's mean in the parameter's own units
FEWEST = 1  # expected followers
COLUMNS = (
    *("condition", "model", "parameter", "n", "followers", "mean", "ci_low", "ci_high", "sd"),
    *("prior_low", "prior_high", "status", "reason"),
)


def places(record: Evidence) -> np.ndarray:
    """By posterior draw and parameter, the quantile of the prior."""
    return (np.array([each.quantiles for each in record.posteriors.values()]).T + 0.5) / MILLION


def population_table(
    records: Sequence[Evidence], people: pd.DataFrame, shares: pd.DataFrame, seed: int
) -> pd.DataFrame:
    evidence = evidence_table(records)
    wide, status = log_evidence(evidence), evidence.set_index(["model", "participant"])["status"]
    by_key = {(each.model, each.participant): each for each in records if each.posteriors}
    rows = []
    for condition, own in people[people["participant"].isin(wide.index)].groupby("condition"):
        prior = shares[shares["condition"] == condition].set_index("model")["share"]
        values = wide.loc[own["participant"]]
        membership = special.softmax(values + np.log(prior[wide.columns]), axis=1)
        for model, follows in zip(wide.columns, membership.T.clip(0, 1), strict=True):
            keys = [(model, each) for each in values.index]
            if (has := np.array([key in by_key for key in keys])).any():
                doubted = float(follows @ (status.loc[keys] != "ok").to_numpy())
                found = _rows([by_key[k] for k in keys if k in by_key], follows[has], doubted, seed)
                rows += [
                    {"condition": condition, "model": model, "n": len(own)} | it for it in found
                ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows(
    records: list[Evidence], membership: np.ndarray, doubted: float, seed: int
) -> Iterator[dict[str, object]]:
    priors = {name: each.prior for name, each in records[0].posteriors.items()}
    followers, status, reason = membership.sum(), "ok", ""
    if followers < FEWEST:
        found, status, reason = None, "too_few", "hardly anyone here follows this model"
    else:
        rng = stream(seed, "population", records[0].model)
        found = hierarchy.posterior(np.array(list(map(places, records))), membership, rng)
        if doubted > FEW_UNDECIDED * followers:
            status, reason = "unreliable", "its followers' evidence does not hold: see evidence.csv"
        elif found.ess < AMPLE:
            status, reason = "unreliable", "the sampler did not settle: fix a parameter in `ranges`"
    for i, (name, prior) in enumerate(priors.items()):
        row = {"parameter": name, "followers": followers, "status": status, "reason": reason}
        row |= {"prior_low": prior.low, "prior_high": prior.high}
        yield row | (_in_own_units(prior, found.a[:, i], found.b[:, i]) if found else {})


def _in_own_units(prior: Parameter, a: np.ndarray, b: np.ndarray) -> dict[str, float]:
    edges = np.linspace(0, 1, BINS + 1)
    values = value_of_quantile(prior, (edges[1:] + edges[:-1]) / 2)
    mass = np.diff(special.betainc(a[:, None], b[:, None], edges))
    means = mass @ values
    sd = np.sqrt((mass * (values - means[:, None]) ** 2).sum(1))
    low, high = interval(means)
    return {"mean": means.mean(), "ci_low": low, "ci_high": high, "sd": sd.mean()}
