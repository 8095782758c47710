"""How well each model predicts: choices that it was not given, and the cohort's curves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from relatum.data.info import DatasetInfo
from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.evidence.diagnostics import diagnosed
from relatum.modelling.selection.verdicts import FEW_UNDECIDED
from relatum.stats.intervals import Z, mean_intervals

HELD_OUT = ("participant", "model", "trials", "n_choices", "log_score", "se", "guessing")
KEYS = ["condition", "trials", "model"]


def held_out_table(records: Sequence[Evidence], evidence: pd.DataFrame) -> pd.DataFrame:
    """A score of a model that is outclassed for that person may be imprecise too."""
    rows = []
    for each, status in zip(records, evidence["status"], strict=True):
        for trials in ("last_block", "generalisation"):
            if own := getattr(each, trials):
                scores = (own.n_choices, own.estimate.value, own.estimate.se, own.guessing)
                keys = (each.participant, each.model, trials)
                rows.append(dict(zip(HELD_OUT, (*keys, *scores), strict=True)))
                rows[-1] |= diagnosed(own.estimate, each.draws)
                if status == "outclassed" and rows[-1]["status"] != "ok":
                    rows[-1]["status"] = status
    table = pd.DataFrame(rows, columns=[*HELD_OUT, "status", "ess", "pareto_k", "reason"])
    return table.astype({"participant": "str", "log_score": float, "guessing": float})


def _doubts(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """By these keys, which end in the model. A person who lacks a model's row counts against it."""
    people = rows.groupby(keys[:-1])["participant"].transform("nunique")
    held = rows.assign(people=people, ok=rows["status"] == "ok", far=rows["status"] == "outclassed")
    groups = held.drop_duplicates([*keys, "participant"]).groupby(keys)
    people, ok, far = groups["people"].max(), groups["ok"].sum(), groups["far"].sum()
    few = [people - ok <= FEW_UNDECIDED * people, people - ok - far <= FEW_UNDECIDED * people]
    status = np.select(few, ["ok", "outclassed"], "unreliable")
    return pd.DataFrame({"n_unreliable": people - ok, "status": status}).reset_index()


def prediction_table(held_out: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Each model's mean gain over guessing, and how far it is behind the best, person by person."""
    rows = people.merge(held_out)
    rows["gain"] = (rows["log_score"] - rows["guessing"]).round(9) + 0
    table = mean_intervals(rows, KEYS, "gain").drop(columns="sd")
    best = table.sort_values("mean", ascending=False, kind="stable").drop_duplicates(KEYS[:2])
    theirs = rows.merge(best[KEYS])[["participant", "trials", "gain"]].rename(
        columns={"gain": "best"}
    )
    paired = rows.merge(theirs)
    behind = mean_intervals(paired.assign(gap=paired["best"] - paired["gain"]), KEYS, "gap")
    names = {"mean": "behind", "ci_low": "behind_low", "ci_high": "behind_high"}
    table = table.merge(behind[[*KEYS, *names]].rename(columns=names)).merge(_doubts(rows, KEYS))
    return table.rename(columns={"mean": "gain"}).sort_values(KEYS[:2], kind="stable")


def predictive_table(
    records: Sequence[Evidence],
    evidence: pd.DataFrame,
    people: pd.DataFrame,
    scores: pd.DataFrame,
    about: DatasetInfo,
) -> pd.DataFrame:
    """Where a cohort's mean would fall if its people did the task again as each model's learners.
    People are independent, so the band is a normal one from the sum of their variances."""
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
    table = paired.groupby(["condition", "model", "measure", "block"], sort=False).agg(
        n=("mean", "size"),
        observed=("observed", "mean"),
        mean=("mean", "mean"),
        sd=("variance", "sum"),
    )
    table = table.assign(sd=np.sqrt(table["sd"]) / table["n"]).reset_index()
    table = table.merge(_doubts(people.merge(evidence), ["condition", "model"]))
    most = np.where(table["measure"] == "accuracy", 1, np.inf)
    least = np.where(table["measure"] == "reward", -np.inf, 0)
    return table.assign(
        ci_low=np.maximum(table["mean"] - Z * table["sd"], least),
        ci_high=np.minimum(table["mean"] + Z * table["sd"], most),
    ).sort_values(["condition", "measure", "block"], kind="stable")
