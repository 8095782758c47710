"""The pathways and thresholds of people and of the networks that took their lists, compared."""

import numpy as np
import pandas as pd
from statsmodels.stats.contingency_tables import StratifiedTable

from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.changes import RELATIONAL
from relatum.adaptation.analysis.pathways import BOTH, pathway_table
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.dataset import Classing
from relatum.adaptation.design.trial_lists import CONTROL, COUNTERBALANCED, ORDER, REVERSAL, WATCH
from relatum.adaptation.people.classes import by_own_signs, class_table, phase_ends
from relatum.adaptation.people.networks import read_runs
from relatum.adaptation.people.trials import answered, own_signs, people_trials
from relatum.core.job import Job
from relatum.core.tables import Tables, read_table, write_table
from relatum.data.files import write_outputs
from relatum.data.info import INFO
from relatum.stats import proportions
from relatum.stats.classical import holm
from relatum.stats.intervals import SHARE, mean_intervals

GRID = Grid(["alpha"], "alpha", ["alpha"], independent=True, rounded=True)
PREFIXES = {"people": "", "networks": "network_"}  # of their tables


def counts_of(ends: pd.DataFrame) -> pd.DataFrame:
    """`pathways.csv`, of those whose rule was reversed."""
    ends = ends.sort_values("alpha")
    if (is_reversed := ends["group"] == REVERSAL).any():
        return pathway_table(ends[is_reversed], GRID.columns)
    return pathway_table(ends, GRID.columns)[:0]


def accuracy_table(trials: pd.DataFrame) -> pd.DataFrame:
    """The mean over people, for each α that was reversed and for all controls together."""
    seen = (trials["question"] == WATCH).groupby(trials["participant"]).cumsum()
    choices = trials.assign(
        pairs_seen=seen,
        alpha=trials["alpha"].where(trials["group"] == REVERSAL),
        accuracy=trials["response_x"] == trials["target_x"],
    )[trials["question"] == ORDER]
    keys = ["alpha", "group", "phase", "pairs_seen"]
    own = choices.groupby([*keys, "participant"], dropna=False)["accuracy"].mean().reset_index()
    table = mean_intervals(own.fillna({"alpha": 0}), keys, "accuracy", SHARE)
    return table.assign(alpha=table["alpha"].replace(0, np.nan))


def control_table(classes: pd.DataFrame) -> dict[str, float]:
    """Nothing was reversed for a control, so any pathway of theirs is a false one."""
    controls = classes[classes["group"] == CONTROL]
    learnt = controls["by_signs"][controls["learnt"]]
    low, high = proportions.wilson(changed := learnt.isin(BOTH).sum(), len(learnt))
    return {
        "n": len(controls),
        "n_learnt": len(learnt),
        **{f"n_{name}": (learnt == name).sum() for name in BOTH},
        "fraction_false": changed / len(learnt) if len(learnt) else np.nan,
        "ci_low": float(low),
        "ci_high": float(high),
    }


def _with_holm(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(p_adjusted=holm(table["p"]))


def paired_table(people: pd.DataFrame, networks: pd.DataFrame) -> pd.DataFrame:
    """At each α, people's share by expectation less that of their own networks. Unlike the test of
    thresholds, it needs no curve to cross one half."""
    both = people.assign(other=networks["pathway"])
    rows = []
    for alpha, own in both[both[["pathway", "other"]].isin(BOTH).all(axis=1)].groupby("alpha"):
        first, second = (own[name] == RELATIONAL for name in ("pathway", "other"))
        counts = [int((a & b).sum()) for a in (first, ~first) for b in (second, ~second)]
        rows.append((alpha, len(own), first.mean(), second.mean(), *proportions.paired(*counts)))
    names = ["alpha", "n", "fraction_relational", "network_fraction_relational", "difference"]
    return _with_holm(pd.DataFrame(rows, columns=[*names, "ci_low", "ci_high", "p"]))


def counterbalancing_table(classes: pd.DataFrame) -> pd.DataFrame:
    """Whether what was counterbalanced decides the pathway: Cochran, Mantel and Haenszel's test,
    with α as the strata."""
    counted, rows = classes[classes["pathway"].isin(BOTH)], []
    is_relational = counted["pathway"] == RELATIONAL
    for factor in counted.columns.intersection(list(COUNTERBALANCED)):
        level, other = COUNTERBALANCED[factor]
        sides = [counted[factor] == it for it in (level, other)]
        strata = [
            pd.crosstab(sides[0][own], is_relational[own]).to_numpy()
            for own in counted.groupby("alpha").groups.values()
        ]
        test: tuple[float, float] = np.nan, np.nan
        if strata := [each for each in strata if each.shape == (2, 2)]:
            found = StratifiedTable(np.dstack(strata)).test_null_odds()
            test = found.statistic, found.pvalue
        shares = (is_relational[each].mean() for each in sides)
        rows.append((factor, level, other, len(counted), *shares, *test))
    names = ["factor", "level", "other", "n", "fraction_relational", "other_fraction_relational"]
    return _with_holm(pd.DataFrame(rows, columns=[*names, "statistic", "p"]))


def compare(trials: dict[str, pd.DataFrame], classing: Classing) -> Tables:
    """From the trial tables of the `people` and of the `networks`."""
    tables, curves, accuracy, controls = {}, [], [], []
    for who, own in trials.items():
        prefix, ends = PREFIXES[who], phase_ends(own, classing)
        classes = tables[f"{prefix}classes"] = class_table(ends, own)
        counts = tables[f"{prefix}pathways"] = counts_of(ends)
        found = thresholds.curves(counts, GRID)
        tables[f"{prefix}thresholds"] = thresholds.threshold_table(found, GRID)
        curves += [each._replace(labels=each.labels | {"learner": who}) for each in found]
        accuracy.append(accuracy_table(own).assign(learner=who))
        controls.append({"learner": who} | control_table(classes))
    return tables | {
        "threshold_differences": thresholds.difference_table(curves),
        "pathway_differences": paired_table(tables["classes"], tables["network_classes"]),
        "counterbalancing": counterbalancing_table(tables["classes"]),
        "controls": pd.DataFrame(controls),
        "accuracy": pd.concat(accuracy),
    }


def main(job: Job, classing: Classing) -> None:
    """Class the people who were kept, and the networks that took their lists."""
    about, runs, trials = INFO.read(job.input("about.json")), read_runs(job), people_trials(job)
    personal = ["age", "gender", "rt", "correct", *about.covariates]
    twins = answered(trials, runs).drop(columns=personal, errors="ignore").assign(simulated=True)
    write_table(job.output("network_trials.csv"), twins.convert_dtypes())
    people = read_table(job.input("participants.csv"))
    is_kept = trials["participant"].isin(people["participant"][people["status"] == "kept"])
    chosen = is_kept | ~is_kept.any()  # if nobody was kept, only for the tables' columns
    tables = compare({"people": trials[chosen], "networks": twins[chosen]}, classing)
    tables = {name: each if is_kept.any() else each[:0].copy() for name, each in tables.items()}
    truths = {"network_classes": own_signs(runs)}
    for path in (it for it in job.inputs if it.name == "generating_parameters.csv"):
        truths["classes"] = read_table(path)
    for name, signs in truths.items():
        tables[name]["by_own_signs"] = by_own_signs(tables[name], signs)
    write_outputs(job, tables, about.simulated)
