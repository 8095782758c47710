"""Each parameter's mean in the population that follows its model, by condition."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.tables import read_table
from relatum.data.files import read_kept, write_outputs
from relatum.data.info import INFO
from relatum.modelling.estimation.evidence_records import MILLION, Evidence
from relatum.modelling.estimation.fit_files import Comparing, read_evidence
from relatum.modelling.evidence.diagnostics import AMPLE
from relatum.modelling.evidence.people import evidence_table, log_evidence
from relatum.modelling.interface import Parameter
from relatum.modelling.models.ranges import value_of_quantile
from relatum.modelling.selection.verdicts import FEW_UNDECIDED
from relatum.stats import hierarchy
from relatum.stats.shares import interval

BINS = 400  # of a range, to take a beta distribution's mean in the parameter's own units
NOISE, WEAK = 0.08, 0.2  # of `hierarchy.information`, where the draws alone give about 0.05
REASONS = {
    "too_few": "hardly anyone here follows this model",
    "uninformed": "nobody's data say anything of it",
    "weak": "each person's data say too little of it",
    "no_shares": "who follows it is not known, since the shares are withheld",
    "doubted": "its followers' evidence does not hold: see evidence.csv",
    "unsettled": "the sampler did not settle: fix a parameter in `ranges`",
}
FEWEST = 1  # expected followers
COLUMNS = (
    *("condition", "model", "parameter", "n", "followers", "mean", "ci_low", "ci_high", "sd"),
    *("prior_low", "prior_high", "information", "status", "reason"),
)


def places(record: Evidence) -> np.ndarray:
    """By posterior draw and parameter, the quantile of the prior."""
    return (np.array([each.quantiles for each in record.posteriors.values()]).T + 0.5) / MILLION


def population_table(
    records: Sequence[Evidence], people: pd.DataFrame, shares: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Each parameter's population mean, by condition and model."""
    evidence = evidence_table(records)
    wide, status = log_evidence(evidence), evidence.set_index(["model", "participant"])["status"]
    by_key = {(each.model, each.participant): each for each in records if each.posteriors}
    rows = []
    for condition, own in people[people["participant"].isin(wide.index)].groupby("condition"):
        prior = shares[shares["condition"] == condition].set_index("model")["share"]
        values = wide.loc[own["participant"]]
        has_shares = bool(prior.notna().all())
        membership = special.softmax(values + np.log(prior[wide.columns].fillna(1)), axis=1)
        for model, follows in zip(wide.columns, membership.T.clip(0, 1), strict=True):
            keys = [(model, each) for each in values.index]
            if (has := np.array([key in by_key for key in keys])).any():
                doubted = float(follows @ (status.loc[keys] != "ok").to_numpy())
                theirs = [by_key[key] for key in keys if key in by_key]
                found = _rows(theirs, follows[has], doubted, has_shares, seed)
                rows += [
                    {"condition": condition, "model": model, "n": len(own)} | it for it in found
                ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows(
    records: list[Evidence], membership: np.ndarray, doubted: float, has_shares: bool, seed: int
) -> Iterator[dict[str, object]]:
    """An uninformed parameter keeps its uniform prior, since it would only add noise."""
    drawn, followers = np.array(list(map(places, records))), membership.sum()
    known = hierarchy.information(drawn, membership + 1e-300)
    is_fitted = (known > NOISE) & (followers >= FEWEST) & has_shares
    if is_fitted.any():
        rng = stream(seed, "population", records[0].model)
        found = hierarchy.posterior(drawn[..., is_fitted], membership, rng)
    for i, (name, own) in enumerate(records[0].posteriors.items()):
        row = {
            "parameter": name,
            "followers": followers if has_shares else np.nan,
            "information": known[i],
        }
        row |= {"prior_low": own.prior.low, "prior_high": own.prior.high}
        faults = {
            "too_few": followers < FEWEST,
            "doubted": doubted > FEW_UNDECIDED * followers,
            "no_shares": not has_shares,
            "uninformed": not is_fitted[i],
            "unsettled": is_fitted[i] and found.ess < AMPLE,
            "weak": known[i] < WEAK,
        }
        status = next((fault for fault, holds in faults.items() if holds), "ok")
        if status == "ok":
            column = is_fitted[:i].sum()
            row |= _in_own_units(own.prior, found.a[:, column], found.b[:, column])
        yield row | {"status": status, "reason": REASONS.get(status, "")}


def _in_own_units(prior: Parameter, a: np.ndarray, b: np.ndarray) -> dict[str, float]:
    edges = np.linspace(0, 1, BINS + 1)
    values = value_of_quantile(prior, (edges[1:] + edges[:-1]) / 2)
    mass = np.diff(special.betainc(a[:, None], b[:, None], edges))
    means = mass @ values
    sd = np.sqrt((mass * (values - means[:, None]) ** 2).sum(1))
    low, high = interval(means)
    return {"mean": means.mean(), "ci_low": low, "ci_high": high, "sd": sd.mean()}


def main(job: Job, settings: Comparing) -> None:
    """Estimate each parameter's population mean, by condition."""
    folder = job.outputs[0].parents[1]
    about, shares = INFO.read(folder / "about.json"), read_table(folder / "evidence/shares.csv")
    records = read_evidence(folder, "data", settings.models)
    table = population_table(records, read_kept(folder, about), shares, settings.seed)
    write_outputs(job, {"population": table}, about.simulated)
