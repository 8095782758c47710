"""From the shards' records to tables of networks, pathways, thresholds and learning times."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from relatum.adaptation.training.records import Measurement
from relatum.adaptation.training.shards import Labels
from relatum.stats.logistic import Threshold, fit_threshold
from relatum.stats.proportions import wilson

PATHWAYS = ("relational", "representational", "excluded")


def course_table(shards: Iterable[tuple[Labels, list[Measurement]]]) -> pd.DataFrame:
    """Every measurement, from each shard's labels and records."""
    parts = []
    for labels, records in shards:
        rows = pd.DataFrame([labels | vars(record) for record in records])
        within = rows.groupby(["network", "phase"])["pairs_trained"].diff()
        rows["pairs_seen"] = within.fillna(rows["pairs_trained"]).groupby(rows["network"]).cumsum()
        parts.append(rows.astype({"pairs_seen": int}))
    table = pd.concat(parts, ignore_index=True)
    return table.assign(diverged=table["theta"].isna())


def phase_ends(course: pd.DataFrame, grid: Sequence[str]) -> pd.DataFrame:
    return course.drop_duplicates(["feature", *grid, "network", "phase"], keep="last")


def classify(networks: pd.DataFrame, cell: Sequence[str]) -> pd.DataFrame:
    """Each network's pathway, from the end of the first phase to the end of the last."""
    keys = [*cell, "network"]
    first = networks.drop_duplicates(keys, keep="first").reset_index(drop=True)
    last = networks.drop_duplicates(keys, keep="last").reset_index(drop=True)
    # +1 for a sign kept and -1 for one changed. Zero and NaN have no sign.
    theta, delta_z = (np.sign(first[name]) * np.sign(last[name]) for name in ("theta", "delta_z"))
    kinds = [(theta < 0) & (delta_z > 0), (theta > 0) & (delta_z < 0)]
    return last[[*keys, "diverged"]].assign(pathway=np.select(kinds, PATHWAYS[:2], PATHWAYS[2]))


def pathway_table(networks: pd.DataFrame, cell: Sequence[str]) -> pd.DataFrame:
    """Counts for each cell. Diverged networks are among the excluded, and also counted apart."""
    classes = classify(networks, cell)
    flags = {f"n_{name}": classes["pathway"] == name for name in PATHWAYS}
    counts = classes[list(cell)].assign(**flags, n_diverged=classes["diverged"])
    table = counts.groupby(list(cell), sort=False).sum().reset_index()
    counted = table["n_relational"] + table["n_representational"]
    low, high = wilson(table["n_relational"], counted)
    return table.assign(
        fraction_relational=table["n_relational"] / counted, ci_low=low, ci_high=high
    )


def threshold_table(pathways: pd.DataFrame, grid: Sequence[str], over: str | None) -> pd.DataFrame:
    others = ["feature", *(name for name in grid if name != over)]
    rows = []
    for values, group in pathways.groupby(others, sort=False):
        relational = group["n_relational"].to_numpy()
        counted = relational + group["n_representational"].to_numpy()
        if over is None:
            fit = Threshold(status="too_few_values", reason="the experiment has no grid")
        else:
            fit = fit_threshold(group[over].to_numpy(), relational, counted)
        rows.append({**dict(zip(others, values, strict=True)), **asdict(fit), "n": counted.sum()})
    return pd.DataFrame(rows)


def learning_times(course: pd.DataFrame, cell: Sequence[str], criterion: float) -> pd.DataFrame:
    """Pairs into each phase at which accuracy first exceeded the criterion; empty if never."""
    reached = course["pairs_trained"].where(course["accuracy"] > criterion)
    groups = course.assign(pairs_to_criterion=reached).groupby(
        [*cell, "network", "phase", "rule"], sort=False
    )
    return groups["pairs_to_criterion"].min().astype("Int64").reset_index()
