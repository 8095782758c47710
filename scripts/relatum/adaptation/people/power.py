"""How many people a threshold needs, by simulated studies."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.pathways import BOTH
from relatum.adaptation.dataset import POWER_TESTS
from relatum.adaptation.people.classes import class_table, phase_ends
from relatum.adaptation.people.networks import read_runs
from relatum.adaptation.people.settings import Planning
from relatum.adaptation.people.trials import answered, draw_guesses, simulated_lists
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.tables import Tables
from relatum.data.files import write_outputs
from relatum.modelling.simulation.power import power_table, power_verdicts
from relatum.stats import midpoints
from relatum.stats.crossing import find_crossing
from relatum.stats.midpoints import Midpoint

REPEATS = 10  # of each network's answers, with new lapses


class Population(NamedTuple):
    """By α: the chance that someone whose rule is reversed is counted, and then as relational."""

    x: np.ndarray
    counted: np.ndarray
    relational: np.ndarray

    def study(self, people: int, rng: np.random.Generator) -> Midpoint | None:
        """The threshold that so many people give, if they give one."""
        sizes = people // len(self.x) + (rng.permutation(len(self.x)) < people % len(self.x))
        n = rng.binomial(sizes, self.counted)
        return find_crossing(self.x, rng.binomial(n, self.relational), n).midpoint


def outcomes(job: Job, plan: Planning) -> pd.DataFrame:
    """Each network's pathway by its probes as it is (`clean`), and several times with guesses."""
    lists, keys, runs = plan.lists, plan.keys, read_runs(job)
    trials, rng = simulated_lists(lists), stream(lists.seed, "power lapses")

    def classes(lapse: float, guessers: float) -> pd.DataFrame:
        guesses = np.hstack([draw_guesses(lists.design.trials, lapse, guessers, rng) for _ in runs])
        own = answered(trials, runs, guesses)
        return class_table(phase_ends(own, plan.classing), own)[["alpha", "pathway"]]

    clean = classes(0, 0)["pathway"]
    return pd.concat(classes(keys.lapse, keys.guessers).assign(clean=clean) for _ in range(REPEATS))


def power_tables(found: pd.DataFrame, plan: Planning) -> Tables:
    """People follow a curve in α. Lapses and guessing leave some uncounted, and put a few
    in the other pathway, as often as they do that to the networks."""
    keys, design = plan.keys, plan.lists.design
    x = thresholds.realised(design.feature, np.array(design.alpha))
    both = found[found[["pathway", "clean"]].isin(BOTH).all(axis=1)]
    misclassed = (both["pathway"] != both["clean"]).mean() if len(both) else 0.0
    counted, clean, relational = (
        each.groupby(found["alpha"]).mean().to_numpy()
        for each in (
            found["pathway"].isin(BOTH),
            found["clean"].isin(BOTH),
            found["clean"] == BOTH[0],
        )
    )
    shares = (np.round(each * keys.networks) for each in (relational, clean))
    fit = find_crossing(x, *shares).midpoint
    threshold, slope = keys.threshold or (fit and fit.value), keys.slope or (fit and fit.slope)
    if not (threshold and slope):
        raise InputError(
            "The networks show no threshold at these values of `design.alpha`, so power has no "
            "curve to start from. Widen those, or give the curve that you expect of people, as in "
            "`power: {threshold: 0.35, slope: 15}`."
        )

    if threshold + keys.difference <= 0:
        raise InputError(f"`power.difference` would put a threshold of {threshold:.2f} below 0.")
    of_networks = (fit.slope, threshold, fit.power) if fit else (slope, threshold, 1)

    def people(centre: float) -> Population:
        p = midpoints.curve(x, slope, centre, 1 if keys.slope else of_networks[2])
        return Population(x, counted, p + misclassed * (1 - 2 * p))

    alike, shifted = people(threshold), people(threshold + keys.difference)
    twins = Population(x, clean, midpoints.curve(x, *of_networks))
    estimates = []

    def tests(replicate: int, size: int) -> dict[str, float]:
        """A threshold that is as precise as was asked has a "p" of 0."""
        rng, count = stream(plan.lists.seed, "power", replicate, size), size * plan.reversed_share
        own, first, second = (it.study(round(count), rng) for it in (alike, shifted, twins))
        low, high = own.interval() if own else (np.nan, np.nan)
        estimates.append((size, own.value if own else np.nan, low, high))
        p = midpoints.difference(first, second).p if first and second else np.nan
        is_precise = high - low <= 2 * keys.precision
        return dict(zip(POWER_TESTS, (float(not is_precise) if own else np.nan, p), strict=True))

    studies = (("networks", each) for each in range(keys.replicates))
    table = power_table(studies, tests, keys.sample_sizes, keys.level)
    assumed = {"true_threshold": threshold, "slope": slope, "misclassed": misclassed}
    return {
        "power": table,
        "verdicts": power_verdicts(table),
        "precision": _precision(estimates, threshold).assign(counted=counted.mean(), **assumed),
    }


def _precision(estimates: list[tuple[int, float, float, float]], truth: float) -> pd.DataFrame:
    """An interval that lacks a limit is infinitely wide, and covers all on that side."""
    rows = pd.DataFrame(estimates, columns=["sample_size", "threshold", "low", "high"])
    is_found = rows["threshold"].notna()
    rows = rows.assign(
        found=is_found,
        half_width=((rows["high"] - rows["low"]) / 2).fillna(np.inf),
        coverage=(~((rows["low"] > truth) | (rows["high"] < truth)))[is_found].astype(float),
    )
    summary = {"found": "mean", "threshold": "mean", "half_width": "median", "coverage": "mean"}
    return rows.groupby("sample_size").agg(summary).replace(np.inf, np.nan).reset_index()


def main(job: Job, plan: Planning) -> None:
    """Write the power at each sample size, and how precise the threshold then is."""
    write_outputs(job, power_tables(outcomes(job, plan), plan), simulated=True)
