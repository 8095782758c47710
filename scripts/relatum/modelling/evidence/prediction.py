"""How well each model predicts choices that it was not given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.evidence.diagnostics import diagnosed
from relatum.modelling.selection.verdicts import FEW_UNDECIDED
from relatum.stats.intervals import mean_intervals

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


def doubts(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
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
    table = table.merge(behind[[*KEYS, *names]].rename(columns=names)).merge(doubts(rows, KEYS))
    return table.rename(columns={"mean": "gain"}).sort_values(KEYS[:2], kind="stable")
