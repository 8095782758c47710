"""Counts of pathways, and paired comparisons of conditions."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from relatum.adaptation.analysis import changes
from relatum.adaptation.analysis.changes import (
    EXCLUDED,
    NO_REVERSAL,
    NOT_LEARNT,
    RELATIONAL,
    REPRESENTATIONAL,
)
from relatum.adaptation.analysis.settings import Grid
from relatum.core.job import Job
from relatum.core.tables import read_table, write_table
from relatum.stats import proportions

BOTH = (RELATIONAL, REPRESENTATIONAL)
# By each column of the paper's count, the same among the networks that learnt.
LEARNT = {
    name: f"{name}_learnt"
    for name in ("n_relational", "n_representational", "fraction_relational", "ci_low", "ci_high")
}


def _counted(rows: pd.DataFrame, by: Sequence[str], flags: dict[str, pd.Series]) -> pd.DataFrame:
    named = {f"n_{name}": each.to_numpy() for name, each in flags.items()}
    table = rows[list(by)].assign(**named).groupby(list(by), sort=False).sum().reset_index()
    counted = table["n_relational"] + table["n_representational"]
    low, high = proportions.wilson(table["n_relational"], counted)
    return table.assign(
        fraction_relational=table["n_relational"] / counted, ci_low=low, ci_high=high
    )


def pathway_table(networks: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """The paper's counts, which ask only for signs, and then those of the networks that learnt.
    Diverged networks are among the excluded."""
    rows = changes.first_to_last(networks, keys)
    flags = {name: rows["by_signs"] == name for name in (*BOTH, EXCLUDED)}
    flags["diverged"] = rows["diverged"]
    flags[NOT_LEARNT] = ~flags[EXCLUDED] & ~rows["learnt"]
    flags[NO_REVERSAL] = flags[EXCLUDED] & ~rows["diverged"] & (rows["pathway"] == NO_REVERSAL)
    learnt = _counted(rows, keys, {name: rows["pathway"] == name for name in BOTH})
    return _counted(rows, keys, flags).join(learnt[list(LEARNT)].rename(columns=LEARNT))


def among_learners(counts: pd.DataFrame) -> pd.DataFrame:
    """With the networks that learnt under the plain names. The counts at each change have no
    others."""
    plain = {own: name for name, own in LEARNT.items() if own in counts}
    return counts.drop(columns=list(plain.values()), errors="ignore").rename(columns=plain)


def counted_networks(networks: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Those that learnt and took a `pathway`."""
    rows = changes.first_to_last(networks, keys).reset_index(drop=True)
    return rows[rows["pathway"].isin(BOTH)]


def change_pathway_table(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """From `changes.csv`. Here a network that did not learn has no pathway."""
    flags = {name: rows["pathway"] == name for name in (*BOTH, EXCLUDED, NOT_LEARNT, NO_REVERSAL)}
    flags["diverged"] = rows["diverged"]
    return _counted(rows, [*keys, "phase", "from_phase", "earlier_rule", "rule"], flags)


def reversals(counts: pd.DataFrame) -> pd.DataFrame:
    """The rows of changes that reversed something for some network."""
    return counts[counts[[f"n_{name}" for name in (*BOTH, EXCLUDED, NOT_LEARNT)]].any(axis=1)]


def condition_table(networks: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    """Each two conditions, over the networks that took a pathway in both. Rows with no value of
    `threshold_over` pool all of them, which is done only if each has networks of its own."""
    rows = changes.since_branching(networks, grid.columns)
    keys = [name for name in grid.columns if name != "condition"]
    groupings = [keys]
    if grid.independent:
        groupings.append([name for name in keys if name != grid.threshold_over])
    found = []
    for by in groupings:
        for values, group in rows.groupby(by, sort=False):
            sides = dict(list(group.groupby("condition", sort=False)))
            for (name, first), (other, second) in combinations(sides.items(), 2):
                labels = dict(zip(by, values, strict=True)) | {"condition": name, "other": other}
                found.append(labels | _paired(first.merge(second, on=[*keys, "network"])))
    return pd.DataFrame(found)


def _paired(pairs: pd.DataFrame) -> dict[str, float]:
    """A trunk that was trained again on other hardware may have left other networks."""
    is_twin = pairs["theta_x"].eq(pairs["theta_y"]) | pairs["theta_x"].isna()
    used = pairs[is_twin & pairs["pathway_x"].isin(BOTH) & pairs["pathway_y"].isin(BOTH)]
    first, second = (used[name] == RELATIONAL for name in ("pathway_x", "pathway_y"))
    counts = [int((a & b).sum()) for a in (first, ~first) for b in (second, ~second)]
    estimates = zip(
        ("difference", "ci_low", "ci_high", "p"), proportions.paired(*counts), strict=True
    )
    return {
        "n": len(used),
        "n_left_out": len(pairs) - len(used),
        "n_unpaired": int((~is_twin).sum()),
        "fraction_relational": first.mean(),
        "other_fraction_relational": second.mean(),
        "n_only_condition": counts[1],
        "n_only_other": counts[2],
        **dict(estimates),
    }


def count_pathways(job: Job, settings: Grid) -> None:
    """Count the networks of each cell by the pathway that they took, from first phase to last."""
    networks = read_table(job.input("networks.csv"), *settings.kinds)
    write_table(job.outputs[0], pathway_table(networks, settings.columns))


def compare_conditions(job: Job, settings: Grid) -> None:
    """Compare conditions that branch from the same networks, network by network."""
    networks = read_table(job.input("networks.csv"), *settings.kinds)
    write_table(job.outputs[0], condition_table(networks, settings))
