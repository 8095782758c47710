"""Who is left out of the statistics, and why."""

import math

import pandas as pd

from relatum.alignment.behaviour.completeness import cut_short, without_answers
from relatum.alignment.behaviour.scores import scored_choices, scores_by
from relatum.alignment.behaviour.settings import STATUSES, Exclusions, Screening
from relatum.alignment.data.about import About
from relatum.alignment.data.cells import whole
from relatum.alignment.data.columns import PAPER_FACTORS
from relatum.alignment.data.rows.labels import unmatched
from relatum.core.errors import InputError, listing
from relatum.core.tables import Tables


def screen(trials: pd.DataFrame, about: About, settings: Screening) -> Tables:
    if not about.has_times:
        rules = settings.exclusions
        if rules.rt_below or rules.rt_above or any(dict(settings.trim).values()):
            raise InputError(
                "`exclusions` or `rt_trim` needs response times, and none were read. Name their "
                "header under `columns`, as in\n      rt: YOUR HEADER"
            )
    scored = scored_choices(trials, about, settings.trim)
    if about.has_times and scored["trimmed"].sum() > scored["rt"].count():
        raise InputError(
            f"`rt_trim` leaves out most response times, whose median is {trials['rt'].median():g}. "
            "Give its limits in the unit of the file."
        )
    scores = scores_by(scored, ["block"], about)
    cells = scores if list(about.within) == ["block"] else scores_by(scored, about.within, about)
    people = participant_table(trials, scores, cells, about, settings.exclusions)
    return {
        "scores": scores,
        "cell_scores": cells,
        "participants": people,
        "exclusions": summary(people),
    }


def participant_table(
    trials: pd.DataFrame, scores: pd.DataFrame, cells: pd.DataFrame, about: About, rules: Exclusions
) -> pd.DataFrame:
    """Each rule applies to those whom the earlier ones have left."""
    people = _described(trials, scores, about)
    people["status"], people["reason"] = "kept", ""

    def exclude(who: pd.Series, status: str, reason: str | pd.Series) -> None:
        who = who & (people["status"] == "kept")
        people["status"] = people["status"].mask(who, status)
        people["reason"] = people["reason"].mask(who, reason)

    exclude(_listed(people.index, rules.participants), "listed", "named in the config")
    if "age" in people and rules.age_from is not None:
        exclude(people["age"] >= rules.age_from, "age", f"aged {rules.age_from:g} or over")
    for name in about.factors:
        exclude(people[name].isna(), "incomplete", f"no value of {about.name(name)}")
    for reasons in (
        without_answers(scores, ["block"], people.index, about),
        without_answers(cells, about.within, people.index, about),
        cut_short(scores, people, about, rules.completeness),
    ):
        exclude(reasons != "", "incomplete", reasons)
    if least := rules.accuracy_below:
        exclude(people["mean_accuracy"].round(10) < least, "accuracy", f"accuracy below {least:g}")
    if least := rules.rt_below:
        exclude(people["median_rt"] < least, "rt", f"median response time below {least:g}")
    if most := rules.rt_above:
        exclude(people["median_rt"] > most, "rt", f"median response time above {most:g}")
    entropy = people["entropy"].round(10)  # or rounding noise would split ties
    if len(left := entropy[people["status"] == "kept"].sort_values()):
        cut = left.iloc[math.floor(round(len(left) * rules.entropy_fraction, 9))]
        exclude(entropy < cut, "entropy", f"response entropy below {cut:.3f}")
    last = ["mean_accuracy", "n_trials", *["median_rt"] * about.has_times]
    return people[[*people.columns.drop(last), *last]].reset_index()


def _described(trials: pd.DataFrame, scores: pd.DataFrame, about: About) -> pd.DataFrame:
    names = dict.fromkeys([*PAPER_FACTORS, *about.factors, "age", "gender"])
    personal = [name for name in names if name in trials and name not in about.within]
    people = trials.groupby("participant")[["trial", *personal]].first().drop(columns="trial")
    by_block = scores.pivot(index="participant", columns="block", values=["entropy", "accuracy"])
    by_block = by_block.reindex(people.index)
    totals = scores.groupby("participant")[["n_correct", "n_trials"]].sum()
    people["entropy"] = by_block["entropy"].mean(axis=1)
    people["final_accuracy"] = by_block["accuracy"].iloc[:, -1]
    people["mean_accuracy"] = totals["n_correct"] / totals["n_trials"]
    people["n_trials"] = totals["n_trials"].reindex(people.index, fill_value=0)
    if about.has_times:
        people["median_rt"] = (
            trials[trials["kind"] == "choice"].groupby("participant")["rt"].median()
        )
    return people


def _listed(ids: pd.Index, listed: list[str]) -> pd.Series:
    """Ids keep their letter case."""
    own = ids.map(whole)
    if absent := [each for each in listed if whole(each) not in own]:
        fault = unmatched(absent, list(ids)) or f"{listing(absent)}, whose letter case differs."
        raise InputError(f"`exclusions.participants` lists {fault}")
    return pd.Series(own.isin(list(map(whole, listed))), ids)


def summary(people: pd.DataFrame) -> pd.DataFrame:
    kept = people.loc[people["status"] == "kept", "entropy"].round(10)
    counts = {f"n_{status}": (people["status"] == status).sum() for status in STATUSES}
    cut = {"entropy_cut": kept.min(), "n_at_cut": (kept == kept.min()).sum()}
    return pd.DataFrame([{"n_total": len(people)} | counts | cut])
