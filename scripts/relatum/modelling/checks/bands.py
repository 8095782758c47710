"""Where a cohort's mean would fall if its people did the task again as each model's learners."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.errors import listing
from relatum.core.tables import Tables
from relatum.data.info import DatasetInfo
from relatum.modelling.checks.replicates import are_led
from relatum.modelling.checks.tables import CELL, STAYS, every_band
from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.evidence.prediction import doubts
from relatum.modelling.person import LACKING
from relatum.modelling.selection.verdicts import CANNOT_BE_MADE, CLOSE
from relatum.report.display import counted, words
from relatum.report.section import Verdict
from relatum.stats.intervals import Z

CHECK = "posterior predictive"
SHARES = ("accuracy", *STAYS)


def _bands(
    paired: pd.DataFrame, keys: list[str], evidence: pd.DataFrame, people: pd.DataFrame
) -> pd.DataFrame:
    """People are independent, so the band is a normal one from the sum of their variances."""
    counted = {"n_trials": ("n_trials", "sum")} if "n_trials" in paired else {}
    table = paired.groupby(["condition", "model", "measure", *keys], sort=False).agg(
        n=("mean", "size"),
        **counted,
        observed=("observed", "mean"),
        mean=("mean", "mean"),
        sd=("variance", "sum"),
    )
    table = table.assign(sd=np.sqrt(table["sd"]) / table["n"]).reset_index()
    table = table.merge(doubts(people.merge(evidence), ["condition", "model"]))
    most = np.where(table["measure"].isin(SHARES), 1, np.inf)
    least = np.where(table["measure"] == "reward", -np.inf, 0)
    return table.assign(
        ci_low=np.maximum(table["mean"] - Z * table["sd"], least),
        ci_high=np.minimum(table["mean"] + Z * table["sd"], most),
    )


def by_block(
    records: Sequence[Evidence],
    evidence: pd.DataFrame,
    people: pd.DataFrame,
    scores: pd.DataFrame,
    about: DatasetInfo,
) -> pd.DataFrame:
    """predictive.csv, from what the evidence has stored."""
    scales = {"accuracy": 1, "distance_error": about.widest_axis, "reward": 1}
    measures = [name for name in scales if name in about.measures]
    rows = [
        (each.participant, each.model, own.block, name, it[0] / scale, it[1] / scale**2)
        for each in records
        for own in each.predicted
        for (name, scale), it in zip(
            scales.items(), (own.accuracy, own.distance, own.reward), strict=True
        )
        if it
    ]
    keys = ["participant", "block", "measure"]
    kinds = {"participant": "str", "block": int, "measure": "str", "mean": float, "variance": float}
    predicted = pd.DataFrame(rows, columns=[keys[0], "model", *keys[1:], "mean", "variance"])
    observed = scores.melt(keys[:2], measures, "measure", "observed").dropna()
    paired = people.merge(predicted.astype(kinds)).merge(observed, on=keys)
    table = _bands(paired, ["block"], evidence, people)
    return table.sort_values(["condition", "measure", "block"], kind="stable")


def by_curve(scores: pd.DataFrame, people: pd.DataFrame, lacks: Collection[str]) -> pd.DataFrame:
    """predictive_curves.csv, from what `person_scores` gives. Whoever has no scores is doubted."""
    held = scores[["participant", "model"]].drop_duplicates().assign(status="ok")
    every = (
        people[["participant"]]
        .merge(held[["model"]].drop_duplicates(), "cross")
        .merge(held, "left")
    )
    table = _bands(scores.merge(people), CELL, every, people).assign(led=are_led(lacks))
    return table.sort_values("condition", kind="stable")


def _where(row: Any) -> str:
    if not row.along:
        return ""
    place = f" {'in' if row.along == 'block' else 'at'} {row.along} {row['at']}"
    return place + (f" with {row.within}" if row.within else "")


def _limits(rows: pd.DataFrame) -> pd.Series:
    """A miss is a gap that is both large and outside the band, allowing for the number of bands.
    A share of few trials is far from normal near 0 or 1, so its SD is at least the binomial one
    halfway to the data."""
    halfway = (rows["mean"] + rows["observed"]).where(rows["measure"].isin(SHARES)) / 2
    sd = np.fmax(rows["sd"], (halfway * (1 - halfway) / rows["n_trials"].astype(float)) ** 0.5)
    large = np.where(rows["measure"] == "reward", 1e-6, CLOSE)  # its unit is the user's
    return np.maximum(special.ndtri(1 - 0.025 / len(rows)) * sd, large)


def verdicts(tables: Tables, evidence: pd.DataFrame, lacks: Collection[str]) -> Iterator[Verdict]:
    """Which models match the people of each condition, and which cannot be checked in full."""
    for condition, every in every_band(tables).groupby("condition", sort=False):
        following, misses = [], []
        doubted = list(every.loc[every["status"] != "ok", "model"].unique())
        for model, rows in every[every["status"] == "ok"].groupby("model", sort=False):
            gaps = (rows["mean"] - rows["observed"]).abs() / _limits(rows)
            if gaps.max() <= 1:
                following.append(model)
                continue
            worst = rows.loc[gaps.idxmax()]
            misses.append(
                f"{model} has {words(worst['measure'])} {worst['mean']:.2f}{_where(worst)}, "
                f"against {worst['observed']:.2f} in the data"
            )
        verdict = "cannot be judged" if doubted else "every model misses"
        parts = [f"{'; '.join(misses)}."] if misses else []
        if following:
            verdict = f"matched by {listing(following, 20)}"
            parts = parts or ["No mean lies far outside its band."]
        if doubted:
            parts.append(f"The posteriors of {listing(doubted, 20)} are unreliable.")
        if are_led(lacks):
            parts.append("Each choice was predicted from the person's own choices before it.")
        parts.append(f"This rests on {counted(every['n'].max(), 'person', 'people')}.")
        yield Verdict(CHECK, condition, verdict, " ".join(parts))
    estimated = evidence.loc[evidence["status"] != "failed", "model"].unique()
    unchecked = [each for each in estimated if each not in set(tables["predictive"]["model"])]
    if unchecked and (causes := [LACKING[it] for it in ("targets", "outcomes") if it in lacks]):
        detail = f"Its own choices cannot be scored, since {' and '.join(causes)}."
        yield from (Verdict(CHECK, it, CANNOT_BE_MADE, detail) for it in unchecked)
