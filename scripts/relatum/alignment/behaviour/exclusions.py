"""Each participant's scores by block, and who is left out."""

import math

import numpy as np
import pandas as pd
from scipy import special
from scipy.spatial.distance import cdist

from relatum.alignment.behaviour.settings import Exclusions
from relatum.alignment.data.columns import PAPER_FACTORS, axes_of
from relatum.core.errors import listing

MEASURES = ("accuracy", "distance_error")
STATUSES = ("age", "incomplete", "entropy", "kept")


def is_correct(trials: pd.DataFrame) -> np.ndarray:
    """A missing answer is wrong."""
    targets, responses = (trials[axes_of(name, trials)] for name in ("target", "response"))
    return (targets.to_numpy(float) == responses.to_numpy(float)).all(1)


def block_scores(trials: pd.DataFrame, widest_axis: float) -> pd.DataFrame:
    """Accuracy, distance error and entropy, with what guessing would score."""
    targets, responses = axes_of("target", trials), axes_of("response", trials)
    learning = trials[trials["kind"] != "generalise"]
    places = learning[targets].to_numpy(float)
    chance = np.empty((len(learning), 2))
    for rows in learning.groupby("participant").indices.values():
        options, which = np.unique(places[rows], axis=0, return_inverse=True)
        chance[rows, 0] = 1 / len(options)
        chance[rows, 1] = cdist(options, options).mean(1)[which.ravel()] / widest_axis
    errors = np.linalg.norm(places - learning[responses].to_numpy(float), axis=1)
    scored = learning[["participant", "block", *responses]].assign(
        accuracy=is_correct(learning),
        distance_error=errors / widest_axis,
        chance_accuracy=chance[:, 0],
        chance_distance_error=chance[:, 1],
    )[learning["kind"] == "choice"]
    keys = ["participant", "block"]
    counts = scored.groupby([*keys, *responses]).size()
    entropy = special.entr(counts / counts.groupby(keys).transform("sum")).groupby(keys).sum()
    means = scored.drop(columns=responses).groupby(keys).mean()
    return means.assign(entropy=entropy).reset_index().astype({"block": int})


def participant_table(
    trials: pd.DataFrame, scores: pd.DataFrame, factors: list[str], rules: Exclusions
) -> pd.DataFrame:
    """Exclude for age, then for a missing block, then for low entropy among those left."""
    personal = [
        n for n in dict.fromkeys([*PAPER_FACTORS, *factors, "age", "gender"]) if n in trials
    ]
    people = trials.groupby("participant")[["trial", *personal]].first().drop(columns="trial")
    by_block = scores.pivot(index="participant", columns="block").reindex(people.index)
    people["entropy"] = by_block["entropy"].mean(axis=1)
    people["final_accuracy"] = by_block["accuracy"].iloc[:, -1]
    people["status"], people["reason"] = "kept", ""

    def exclude(who: pd.Series, status: str, reason: str | pd.Series) -> None:
        who = who & (people["status"] == "kept")
        people["status"] = people["status"].mask(who, status)
        people["reason"] = people["reason"].mask(who, reason)

    if "age" in people and rules.age_from is not None:
        exclude(people["age"] >= rules.age_from, "age", f"aged {rules.age_from:g} or over")
    lacks = by_block["distance_error"].isna()
    named = [f"no answer in block {listing(lacks.columns[row])}" for row in lacks.to_numpy()]
    exclude(lacks.any(axis=1), "incomplete", pd.Series(named, people.index))
    entropy = people["entropy"].round(10)  # or rounding noise would split ties
    if len(left := entropy[people["status"] == "kept"].sort_values()):
        cut = left.iloc[math.floor(round(len(left) * rules.entropy_fraction, 9))]
        exclude(entropy < cut, "entropy", f"response entropy below {cut:.3f}")
    return people.reset_index()


def summary(people: pd.DataFrame) -> pd.DataFrame:
    kept = people.loc[people["status"] == "kept", "entropy"].round(10)
    counts = {f"n_{status}": (people["status"] == status).sum() for status in STATUSES}
    cut = {"entropy_cut": kept.min(), "n_at_cut": (kept == kept.min()).sum()}
    return pd.DataFrame([{"n_total": len(people)} | counts | cut])
