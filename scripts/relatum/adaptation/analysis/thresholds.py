"""The threshold of each curve, and how the thresholds of several curves compare."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relatum.adaptation.analysis import pathways
from relatum.adaptation.analysis.changes import RELATIONAL, change_table
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.design.columns import symbol
from relatum.adaptation.stimuli.pairs import RANGES, realised_step
from relatum.core.job import Job
from relatum.core.tables import Tables, read_table, write_table
from relatum.report.display import label
from relatum.stats import midpoints, placement
from relatum.stats.classical import holm
from relatum.stats.crossing import Crossing, find_crossing
from relatum.stats.logistic import Threshold, least_squares
from relatum.stats.midpoints import Difference, Midpoint, PowerLaw

MOST_LEVELS = 24  # of which each two are compared; past that, only neighbours are


class Curve(NamedTuple):
    """The share of networks that changed their expectation, fitted along one grid name."""

    labels: dict[str, Any]  # its feature, and its value of each name but `threshold_over`
    fit: Threshold
    midpoint: Midpoint | None
    n: int  # as the paper counts
    widening: float = 1.0


def realised(feature: str, rules: np.ndarray) -> np.ndarray:
    """The rules that the paper's shapes show. For `number` they move by whole shapes."""
    return realised_step(feature, rules) / np.ptp(RANGES[feature]) if feature == "number" else rules


def _binomial(counts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    relational = counts["n_relational"].to_numpy()
    return relational, relational + counts["n_representational"].to_numpy()


def curves(counts: pd.DataFrame, grid: Grid, outcomes: pd.DataFrame | None = None) -> list[Curve]:
    """Least squares takes the paper's counts, and the likelihood only networks that learnt.

    `outcomes` has each such network's `pathway`. It is needed where the values along a curve have
    the same seeds, and so are not independent.
    """
    over, found = grid.threshold_over, []
    others = [name for name in grid.columns if name != over]
    by_curve = {} if outcomes is None else dict(list(outcomes.groupby(others, sort=False)))
    for values, group in counts.groupby(others, sort=False):
        labels = dict(zip(others, values, strict=True))
        papers, learners = _binomial(group), _binomial(pathways.among_learners(group))
        if over is None:
            reason = "the experiment has no grid"
            fit = Threshold(status="too_few_values", reason=reason)
            fit = fit.with_crossing(Crossing(None, reason, n=learners[1].sum()))
            found.append(Curve(labels, fit, None, papers[1].sum()))
            continue
        x, widening = group[over].to_numpy(), placement.WIDENING if grid.searched else 1.0
        if not grid.independent and (own := by_curve.get(values)) is not None:
            columns = (own[over], (own["pathway"] == RELATIONAL).astype(float), own["network"])
            widening *= midpoints.widening_for_repeats(*(each.to_numpy() for each in columns))
        seen = realised(str(labels["feature"]), x) if grid.rounded else x
        crossing = find_crossing(seen, *learners, widening)
        fit = least_squares(x, *papers).with_crossing(crossing)
        found.append(Curve(labels, fit, crossing.midpoint, papers[1].sum(), widening))
    return found


def threshold_table(found: Sequence[Curve], grid: Grid) -> pd.DataFrame:
    """A row for each curve."""
    others = [name for name in grid.columns if name != grid.threshold_over]
    rows = [each.labels | asdict(each.fit) | {"n": each.n} for each in found]
    return pd.DataFrame(rows, columns=[*others, *asdict(Threshold()), "n"])


def place(labels: dict[str, Any]) -> str:
    """As in "size, β = 0.1"."""
    shown = {name: label(value) for name, value in labels.items() if pd.notna(value)}
    return ", ".join(
        it if name == "feature" else f"{symbol(name)} = {it}" for name, it in shown.items()
    )


def _families(found: Sequence[Curve]) -> Iterator[tuple[str, str, list[tuple[Any, Midpoint]]]]:
    """The thresholds that differ in one name alone: their place, that name, and each by level."""
    families: dict[Any, list[Any]] = defaultdict(list)
    for each in found:
        for name, level in each.labels.items() if each.midpoint else ():
            rest = {other: value for other, value in each.labels.items() if other != name}
            families[name, tuple(rest.items())].append((level, each.midpoint))
    for (name, shared), members in families.items():
        if len(members) > 1:
            yield place(dict(shared)), name, members


def difference_table(found: Sequence[Curve]) -> pd.DataFrame:
    """Likelihood-ratio tests between thresholds, with Holm's adjustment by name."""
    rows = []
    for at, name, members in _families(found):
        pairs = combinations(members, 2) if len(members) <= MOST_LEVELS else pairwise(members)
        for (level, first), (other, second) in pairs:
            rows.append(
                (at, name, label(level), label(other), *midpoints.difference(first, second))
            )
    table = pd.DataFrame(rows, columns=["at", "factor", "level", "other", *Difference._fields])
    return table.assign(p_adjusted=table.groupby("factor")["p"].transform(holm))


def exponent_table(found: Sequence[Curve], grid: Grid) -> pd.DataFrame:
    """For each swept number that is positive wherever it has a threshold, as those are too."""
    rows = []
    for at, name, members in _families(found):
        levels, own = zip(*members, strict=True)
        if name in grid.numbers and min(*levels, *(each.value for each in own)) > 0:
            rows.append((at, name, len(own), *midpoints.power_law(np.array(levels), list(own))))
    return pd.DataFrame(rows, columns=["at", "factor", "n_thresholds", *PowerLaw._fields])


def tables(counts: pd.DataFrame, grid: Grid, outcomes: pd.DataFrame | None = None) -> Tables:
    """The thresholds, their differences and their exponents."""
    found = curves(counts, grid, outcomes)
    return {
        "thresholds": threshold_table(found, grid),
        "threshold_differences": difference_table(found),
        "threshold_exponents": exponent_table(found, grid),
    }


def fit_thresholds(job: Job, settings: Grid) -> None:
    """Find where the majority changes from one pathway to the other, and compare those places."""
    outcomes = None
    if settings.threshold_over and not settings.independent:
        networks = read_table(job.input("networks.csv"), *settings.kinds)
        outcomes = pathways.counted_networks(networks, settings.columns)
    counts = read_table(job.input("pathways.csv"), *settings.kinds)
    for name, table in tables(counts, settings, outcomes).items():
        write_table(job.output(f"{name}.csv"), table)


def trace_changes(job: Job, settings: Grid) -> None:
    """Give each network a pathway at every change of rule, and each change its thresholds."""
    changes = change_table(read_table(job.input("networks.csv"), *settings.kinds), settings.columns)
    counts = pathways.change_pathway_table(changes, settings.columns)
    by_phase = replace(settings, names=[*settings.names, "phase"])
    found = curves(
        pathways.reversals(counts), by_phase, changes[changes["pathway"].isin(pathways.BOTH)]
    )
    write_table(job.output("changes.csv"), changes)
    write_table(job.output("change_pathways.csv"), counts)
    write_table(job.output("change_thresholds.csv"), threshold_table(found, by_phase))
    write_table(job.output("change_threshold_differences.csv"), difference_table(found))
