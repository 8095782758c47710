"""Plain verdicts on what the evidence says, and on how far that can be trusted."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.core.tables import Tables
from relatum.modelling.checks import bands
from relatum.modelling.evidence.diagnostics import advice
from relatum.modelling.selection.verdicts import DECISIVE, FEW_UNDECIDED, NO_WINNER, exceedance
from relatum.report.display import beside, people, percent, words
from relatum.report.section import Verdict

MODERATE = math.log(3)  # a Bayes factor
ALIKE = 0.3  # the widest gap in a share that conditions which are called alike may have
Bounded = Mapping[tuple[str, str], str]  # as `held_by_bounds` gives


def verdict_table(
    evidence: pd.DataFrame, tables: Tables, bounded: Bounded, lacks: Collection[str] = ()
) -> pd.DataFrame:
    """The verdicts on the `evidence` of those who were kept. `lacks` is what the data lack."""
    shares, checks = tables["shares"], tables["prior_check"]
    leaders = shares.dropna(subset="worst_exceedance")
    judged = leaders.loc[
        [key not in bounded for key in zip(leaders["condition"], leaders["model"], strict=True)]
    ]
    rows = [
        *_precision(evidence),
        *_leaders(shares, checks, bounded),
        *_conditions(tables["share_test"], tables["share_differences"]),
        *_priors(checks[checks["condition"].isin(judged["condition"])], judged),
        *_held_out(tables["prediction"], bounded),
        *bands.verdicts(tables, evidence, lacks),
    ]
    return pd.DataFrame(rows, columns=Verdict._fields)


def _remedy(evidence: pd.DataFrame) -> str:
    doubted = evidence[evidence["status"] == "unreliable"]
    if doubted.empty:
        return "See `reason` in evidence.csv."
    return f"{advice(doubted['draws'].max(), doubted['ess'].median())}."


def _precision(evidence: pd.DataFrame) -> Iterator[Verdict]:
    if evidence.empty:
        return
    holds, parts = evidence["status"] == "ok", []
    if holds.any():
        parts.append(
            f"{holds.sum():,} of {len(holds):,} estimates are reliable, with a Monte Carlo error "
            f"of {evidence.loc[holds, 'se'].max():.2f} at most."
        )
    for status, text in {
        "outclassed": "Imprecise, but too far behind to win",
        "unreliable": "Unreliable",
        "failed": "NaN in every run",
    }.items():
        if len(counts := evidence.loc[evidence["status"] == status, "model"].value_counts()):
            parts.append(f"{text}: {listing([f'{m} ({n})' for m, n in counts.items()], 20)}.")
    if doubts := evidence["status"].isin(["unreliable", "failed"]).any():
        parts.append(_remedy(evidence))
    verdict = "some do not hold" if doubts else "precise enough"
    yield Verdict("evidence", "estimates", verdict, " ".join(parts))


def _leaders(shares: pd.DataFrame, checks: pd.DataFrame, bounded: Bounded) -> Iterator[Verdict]:
    for condition, rows in shares.groupby("condition", sort=False):
        if len(rows) < 2:
            continue
        if (rows["status"] != "ok").any():
            detail = (
                f"With {people(rows['n'].iloc[0])} there are no reliable model frequencies, since "
                f"{rows['reason'].iloc[0]}."
            )
            yield Verdict("evidence", condition, NO_WINNER, detail)
            continue
        top = rows.dropna(subset="worst_exceedance").iloc[0]
        if reason := bounded.get((condition, top["model"])):
            yield Verdict("evidence", condition, NO_WINNER, reason)
            continue
        is_clear = top["protected_exceedance"] >= DECISIVE
        detail = (
            f"With {people(top['n'])}, the model frequency of {top['model']} is "
            f"{percent(top['share'])}, 95% CrI [{percent(top['ci_low'])}, "
            f"{percent(top['ci_high'])}], with a protected exceedance probability of "
            f"{exceedance(top['protected_exceedance'])}."
        )
        if top["n_undecided"] <= FEW_UNDECIDED * top["n"]:
            detail += f" Taking each person alone, it wins for {top['wins']} of them."
        if is_clear and checks.loc[checks["condition"] == condition, "changes_leader"].any():
            is_clear, detail = False, f"{detail} Another model leads under other ranges."
        if is_clear and top["n_poor"] > 1 and top["worst_exceedance"] < DECISIVE:
            is_clear = False
            detail += f" The {top['n_poor']} people whose draws are too few could change that."
        verdict = f"{top['model']} is the commonest" if is_clear else "no clear winner"
        yield Verdict("evidence", condition, verdict, detail)


def _conditions(test: pd.DataFrame, differences: pd.DataFrame) -> Iterator[Verdict]:
    """One clear gap is enough to differ, allowing for the number of gaps."""
    for row in test[test["status"] == "ok"].itertuples():
        size, higher = abs(row.log_bayes_factor), differences["probability_higher"]
        doubt = 2 * np.minimum(higher, 1 - higher).min()
        gaps = differences.groupby(["condition", "other"]).ngroups * (row.n_models - 1)
        ends = differences[["ci_low", "ci_high"]].abs().max(axis=None)
        verdict = "the data do not say"
        if row.log_bayes_factor >= MODERATE or doubt < 0.05 / gaps:
            verdict = "the shares differ"
        elif row.log_bayes_factor <= -MODERATE and doubt > 0.05 and ends < ALIKE:
            verdict = "the shares are alike"
        factor = "over 1,000" if size > math.log(1000) else beside(math.exp(size), 3, places=1)
        widest = differences.loc[differences["difference"].abs().idxmax()]
        detail = (
            f"With {people(row.n)}, the widest gap in model frequency is for {widest['model']}, "
            f"{widest['condition']} minus {widest['other']}: {percent(widest['difference'])}, 95% "
            f"CrI [{percent(widest['ci_low'])}, {percent(widest['ci_high'])}]. The Bayes factor "
            f"for {'separate' if row.log_bayes_factor > 0 else 'common'} frequencies is {factor}."
        )
        yield Verdict("evidence", "between conditions", verdict, detail)


def _priors(checks: pd.DataFrame, leaders: pd.DataFrame) -> Iterator[Verdict]:
    for condition, rows in checks.groupby("condition", sort=False):
        if len(rows) < 2:
            continue
        leader, changed = rows["leader"].iloc[0], rows[rows["changes_leader"]]
        verdict = "the leader stays"
        detail = f"{leader} leads under all {len(rows) - 1} halvings of the ranges."
        if len(changed):
            cases = [f"{it.leader} with {_change(it)}" for it in changed.itertuples()]
            verdict = "the leader depends on the ranges"
            detail = f"{leader} leads as declared, but {listing(cases, 4)}."
        most = max(rows.itertuples(), key=lambda it: abs(it.moved_by))
        detail += (
            f" With {people(leaders.loc[leaders['condition'] == condition, 'n'].iloc[0])}, no "
            f"model frequency moves by more than {percent(abs(most.moved_by))}."
        )
        yield Verdict("prior ranges", condition, verdict, detail)


def _change(row: Any) -> str:
    return {
        "halved": f"the range of {row.model}'s {row.parameter} halved",
        "all halved": f"all of {row.model}'s ranges halved",
    }[row.change]


def _held_out(prediction: pd.DataFrame, bounded: Bounded) -> Iterator[Verdict]:
    for (condition, trials), rows in prediction.groupby(["condition", "trials"], sort=False):
        best, *others = rows.sort_values("behind", kind="stable").itertuples()
        close = [each for each in others if not each.behind_low > 0]
        subject = f"{words(trials)}, {condition}"
        if doubted := [it.model for it in (best, *others) if it.status == "unreliable"]:
            detail = (
                f"With {people(best.n)}, too many scores of {listing(doubted)} are unreliable: "
                "see `evidence/held_out.csv`."
            )
            yield Verdict("held out", subject, NO_WINNER, detail)
            continue
        detail = (
            f"With {people(best.n)}, the mean gain in log probability of {best.model} over "
            f"guessing is {best.gain:z.2f}"
        )
        detail += f" [{best.ci_low:z.2f}, {best.ci_high:z.2f}]." if best.n > 1 else "."
        if close:
            detail += f" Not clearly behind it: {listing([each.model for each in close], 20)}."
        verdict = "no clear best" if close else f"{best.model} predicts best"
        if not (rows["ci_low"] > 0).any():
            verdict = "none clearly beats guessing"
            if best.gain == 0:
                detail = f"With {people(best.n)}, no model does better on average than guessing."
        elif not close and (reason := bounded.get((condition, best.model))):
            verdict, detail = NO_WINNER, reason
        yield Verdict("held out", subject, verdict, detail)
