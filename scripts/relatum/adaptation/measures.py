"""What a run says about each of the paper's claims. Only cells at the paper's settings count."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.adaptation.analysis.thresholds import realised
from relatum.adaptation.config import Adaptation, SimplifiedModel
from relatum.adaptation.design.cells import CRITERION, PAIRS, rules_as_in_paper
from relatum.core.tables import read_table
from relatum.stats import estimates, placement
from relatum.stats.crossing import find_crossing
from relatum.stats.estimates import Estimate
from relatum.stats.logistic import fit_threshold

RULES = ["first", "second", "third"]  # NaN past a schedule's end
CELL = ["feature", *RULES]
COUNTS = ["n_relational", "n_representational", "n_excluded"]  # as the paper counts
LEARNERS = ["n_relational_learnt", "n_representational_learnt"]
DIAGRAM = ("ring_weight", "rate_ratio", "grid_points")  # the settings of the phase diagram
FEWEST_RULES = 6  # behind a threshold
REVERSAL = "second == -first and third != third"
# The paper's Figure 5 is of its runs with an intermediate rule, where that is negative.
SWITCH = "second <= -0.1 and second != -first and (third != third or third == -first)"


class Measures:
    """Each method gives the value of one kind of claim in `claims`, for one feature."""

    def __init__(self, folder: Path, study: Adaptation, feature: str = "size") -> None:
        self.folder, self.study, self.feature = folder, study, feature

    def _rows(self, table: str, columns: list[str]) -> pd.DataFrame:
        """Of every experiment, by the rules of their cells."""
        parts = []
        for name, experiment in self.study.experiments.items():
            if table in ("course", "learning_times") and not experiment.course:
                continue
            if table == "learning_times" and experiment.criterion != CRITERION:
                continue
            if experiment.stimuli or experiment.conditions:
                continue
            kinds = (experiment.text_columns, experiment.number_columns)
            rows = read_table(self.folder / name / f"{table}.csv", *kinds)
            for values, own in rows.groupby(["feature", *experiment.grid], sort=False):
                labels = dict(zip(["feature", *experiment.grid], values, strict=True))
                if rules := rules_as_in_paper(experiment, labels):
                    place = dict(zip(CELL, [labels["feature"], *rules], strict=False))
                    origin = {"experiment": name, "searched": bool(experiment.search)}
                    parts.append(own.reindex(columns=columns).assign(**place, **origin))
        pooled = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        return pooled.reindex(columns=[*CELL, "experiment", "searched", *columns])

    def _networks(self, table: str, within: list[str], values: list[str]) -> pd.DataFrame:
        """Experiments that share a cell share its seeded networks, which count once."""
        rows = self._rows(table, ["network", *within, *values])
        return rows[rows["feature"] == self.feature].drop_duplicates([*CELL, "network", *within])

    @cached_property
    def counts(self) -> pd.DataFrame:
        """`k` of the `n` networks that learnt changed their expectation."""
        rows = self._rows("pathways", [*COUNTS, *LEARNERS])
        return rows.assign(k=rows[LEARNERS[0]].fillna(0), n=rows[LEARNERS].sum(axis=1))

    @cached_property
    def ends(self) -> pd.DataFrame:
        return self._networks("networks", ["phase"], ["theta", "accuracy"]).query("phase == 1")

    @cached_property
    def times(self) -> pd.DataFrame:
        return self._networks("learning_times", ["phase"], ["pairs_to_criterion"]).query(REVERSAL)

    def _cells(self, which: str) -> pd.DataFrame:
        """The largest of the same cells has the networks of the others."""
        rows = self.counts[self.counts["feature"] == self.feature].query(which)
        return rows.sort_values("n", kind="stable").drop_duplicates(CELL, keep="last")

    def _largest(self, feature: str, which: str) -> pd.DataFrame:
        """One experiment alone, so that the scorecard gives the number that its section does."""
        rows = self.counts[self.counts["feature"] == feature].query(which)
        rows = rows.drop_duplicates(["experiment", *CELL])  # as of a setting that SGD ignores
        sizes = rows.groupby("experiment").agg(rules=("first", "size"), n=("n", "sum"))
        ranked = sizes.assign(rules=sizes["rules"].clip(upper=FEWEST_RULES)).sort_values(
            ["rules", "n"]
        )
        return rows[rows["experiment"].isin(ranked.index[-1:])]

    def threshold(self, feature: str, least_squares: bool = False) -> Estimate:
        rows = self._largest(feature, REVERSAL)
        if least_squares:
            return _as_published(rows)
        return _threshold(realised(feature, rows["first"].to_numpy(float)), rows)

    def two_rule_threshold(self) -> Estimate:
        rows = self._largest(self.feature, SWITCH)
        first, second = (realised(self.feature, rows[it].to_numpy(float)) for it in RULES[:2])
        return _threshold(np.sqrt(-first * second), rows)

    def fraction_relational(self, smallest: float, largest: float) -> Estimate:
        rows = self._cells(REVERSAL)
        return _relational(rows[rows["first"].between(smallest, largest)])

    def fraction_representational(self, smallest: float, largest: float) -> Estimate:
        other = self.fraction_relational(smallest, largest)
        return Estimate(1 - other.value, 1 - other.high, 1 - other.low, other.n)

    def fraction_excluded(self) -> Estimate:
        sums = self._cells(REVERSAL)[COUNTS].sum()
        return estimates.share(sums["n_excluded"], sums.sum())

    def intermediate_effect(self) -> Estimate:
        """Small β against large, at the same α on both sides. A search has no such grid."""
        rows = self._cells("third == -first and searched == False")
        sizes = rows["second"].abs()
        small, large = rows[sizes.between(0.1, 0.25)], rows[sizes >= 0.6]
        both = pd.concat([small, large])
        shared = (set(small["first"]) & set(large["first"])) - set(both["first"][both["n"] == 0])
        sides = (side[side["first"].isin(shared)] for side in (small, large))
        return estimates.difference(*map(_relational, sides))

    def accuracy_after_learning(self) -> Estimate:
        found = estimates.mean(self.ends["accuracy"], most=1)
        is_varied = self.ends["first"].nunique() >= FEWEST_RULES
        return found if is_varied else Estimate(found.value, n=found.n)

    def early_accuracy(self) -> Estimate:
        rows = self._networks("course", ["phase", "pairs_trained"], ["accuracy"])
        early = rows.query("first == 0.5 and phase == 1 and pairs_trained == 40")
        return estimates.mean(early["accuracy"], most=1)

    def settled_expectation(self) -> Estimate:
        return estimates.mean(self.ends.query("first == 0.5")["theta"].abs())

    def _pairs_needed(self, rules: list[float], phase: int) -> np.ndarray:
        """A network that never reached the criterion counts with the whole phase."""
        rows = self.times[self.times["first"].isin(rules) & (self.times["phase"] == phase)]
        return rows["pairs_to_criterion"].astype(float).fillna(PAIRS).to_numpy()

    def reversal_delay(self) -> Estimate:
        return estimates.mean(self._pairs_needed([0.2, 0.8], 2) - self._pairs_needed([0.2, 0.8], 1))

    def small_reversal_delay(self) -> Estimate:
        small, large = (estimates.mean(self._pairs_needed([rule], 2)) for rule in (0.2, 0.8))
        return estimates.difference(small, large)

    def phase_diagram_agreement(self) -> Estimate:
        """The flow is deterministic, so there is no sampling error."""
        model, paper = self.study.simplified_model, SimplifiedModel()
        if not model or any(getattr(model, key) != getattr(paper, key) for key in DIAGRAM):
            return Estimate()
        table = read_table(self.folder / "simplified_model" / "phase_diagram.csv")
        share = (table["pathway"] == table["predicted"]).mean()
        return Estimate(share, share, share, len(table))


def _relational(rows: pd.DataFrame) -> Estimate:
    return estimates.share(rows["k"].sum(), rows["n"].sum())


def _as_published(rows: pd.DataFrame) -> Estimate:
    """Least squares on the paper's counts. Its own interval is too narrow with few networks."""
    counts = rows.groupby("first")[COUNTS[:2]].sum()
    k, n = counts["n_relational"].to_numpy(), counts.sum(axis=1).to_numpy()
    if np.count_nonzero(n) < FEWEST_RULES or rows["searched"].any():
        return Estimate(n=int(n.sum()))
    fit = fit_threshold(counts.index.to_numpy(), k, n)
    half = np.fmax(fit.ci_high - fit.ci_low, fit.ml_ci_high - fit.ml_ci_low) / 2
    return Estimate(fit.threshold, fit.threshold - half, fit.threshold + half, int(n.sum()))


def _threshold(rules: np.ndarray, rows: pd.DataFrame) -> Estimate:
    counts, n = rows[["k", "n"]].groupby(rules).sum().query("n > 0"), int(rows["n"].sum())
    if len(counts) < FEWEST_RULES:
        return Estimate(n=n)
    widening = placement.WIDENING if rows["searched"].any() else 1
    k, trials = counts.to_numpy(float).T
    found = find_crossing(counts.index.to_numpy(), k, trials, widening)
    if found.midpoint:
        return Estimate(found.midpoint.value, *found.midpoint.interval(), found.n)
    # With no fit, cells whose majority is certain still bound a falling curve's threshold.
    shares = {rule: estimates.share(*row) for rule, row in counts.iterrows()}
    low = max((rule for rule, share in shares.items() if share.low > 0.5), default=0.0)
    high = min((rule for rule, share in shares.items() if share.high < 0.5), default=1.0)
    return Estimate(np.nan, low, high, n)
