"""The step that scores each person, and says who is left out of the statistics, and why."""

import math
from collections.abc import Iterator

import pandas as pd

from relatum.behaviour.scores import curve_factors, in_order, scored_choices, scores_by
from relatum.behaviour.settings import STATUSES, Exclusions, Screening
from relatum.behaviour.usual_run import (
    UsualRun,
    cut_short,
    is_due,
    usual_runs,
    why_not_dropouts,
    without_answers,
)
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.tables import Tables
from relatum.data.advice import added, line
from relatum.data.cells import whole
from relatum.data.files import read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.data.rows.labels import unmatched
from relatum.report.labels import with_labels


def screen(trials: pd.DataFrame, about: DatasetInfo, settings: Screening) -> Tables:
    """Each person's scores, and whether they are kept.

    The scores that are `in_means` are those of a person's usual run, or with a `completeness` of 0
    all that have an answer. The cells that are `in_anova` are in the usual run of every group.
    """
    _check_settings(trials, about, settings)
    scored = scored_choices(trials, about, settings.trim)
    if about.has_times and scored["trimmed"].sum() > scored["rt"].count():
        raise InputError(
            f"`rt_trim` leaves out most response times, whose median is {trials['rt'].median():g}. "
            "Give its limits in the unit of the file."
        )
    people = _personal(trials, about)
    runs = usual_runs(scored, people, about, settings)

    def scores_of(factors: list[str]) -> pd.DataFrame:
        table = scores_by(scored, factors, about, settings.with_entropy)
        if not settings.exclusions.completeness:
            return table.assign(in_means=table["n_answered"] > 0)
        return table.assign(in_means=is_due(table, runs, factors))

    scores = scores_of(["block"])
    cells = scores if about.within == ["block"] else scores_of(about.within)
    curves = scores if curve_factors(about) == ["block"] else scores_of(curve_factors(about))
    if settings.with_entropy:
        people["entropy"] = scores[scores["in_means"]].groupby("participant")["entropy"].mean()
    if about.has_targets:
        people["final_accuracy"] = _final_accuracy(curves, runs, about, settings.exclusions)
    people = _with_totals(people.assign(status="kept", reason=""), scored, about)
    if about.has_times:
        people["median_rt"] = _median_times(trials)
    people = participant_table(people, scores[scores["in_means"]], cells, runs, about, settings)
    kept = people.loc[people["status"] == "kept", "participant"]
    return {
        "scores": scores,
        "cell_scores": cells.assign(in_anova=_is_shared(cells, runs, kept, about)),
        "participants": people,
        "exclusions": summary(people),
    }


def _check_settings(trials: pd.DataFrame, about: DatasetInfo, settings: Screening) -> None:
    rules = settings.exclusions
    if settings.needs_responses and not about.has_responses:
        raise InputError(
            "Models are fitted to responses, and these files say only whether each answer was "
            f"right. Map `target` and `response` under `columns`, or write{line('models', [])}"
        )
    if rules.entropy_fraction and not about.has_options:
        raise InputError(
            "The entropy rule needs responses from a fixed set of options, which these trials do "
            f"not have. Write{added('exclusions', settings.written, {'entropy_fraction': 0})}"
        )
    if rules.accuracy_below and not about.has_targets:
        raise InputError(
            "`exclusions.accuracy_below` needs right answers, and these trials have none. Remove "
            "it, or name their header under `columns`, as in\n      target: NEEDED"
        )
    if not about.has_times:
        if rules.rt_below or rules.rt_above or any(dict(settings.trim).values()):
            raise InputError(
                "`exclusions` or `rt_trim` needs response times, and none were read. Name their "
                "header under `columns`, as in\n      rt: NEEDED"
            )
        return
    medians = _median_times(trials).dropna()
    if len(medians) and not medians.between(rules.rt_below or 0, rules.rt_above or math.inf).any():
        raise InputError(
            "`exclusions` leaves out everyone for their response times, whose median is "
            f"{medians.median():g}. Give its limits in the unit of the file."
        )


def participant_table(
    people: pd.DataFrame,
    scores: pd.DataFrame,
    cells: pd.DataFrame,
    runs: dict[str, UsualRun],
    about: DatasetInfo,
    settings: Screening,
) -> pd.DataFrame:
    """Each person's status. Each rule applies to those whom the earlier ones have left."""
    rules, people = settings.exclusions, people.copy()

    def exclude(who: pd.Series, status: str, reason: str | pd.Series) -> None:
        who = who & (people["status"] == "kept")
        people["status"] = people["status"].mask(who, status)
        people["reason"] = people["reason"].mask(who, reason)

    exclude(_listed(people.index, settings), "listed", "named in the config")
    if "age" in people and rules.age_from is not None:
        exclude(people["age"] >= rules.age_from, "age", f"aged {rules.age_from:g} or over")
    for name in about.factors:
        exclude(people[name].isna(), "incomplete", f"no value of {about.name(name)}")
    judged = people["status"] == "kept"
    if rules.completeness:
        for reasons in (
            without_answers(scores, ["block"], runs, about),
            without_answers(cells, about.within, runs, about),
            cut_short(scores, people, about, rules.completeness),
        ):
            exclude(reasons != "", "incomplete", reasons)
    if not (settings.is_fixed or "completeness" in settings.written):
        _check_dropouts(people[judged], scores, runs, settings)
    answered = scores.loc[scores["n_answered"] > 0, "participant"]
    exclude(~people.index.to_series().isin(answered), "incomplete", "no answer at all")
    if least := rules.accuracy_below:
        exclude(people["mean_accuracy"].round(10) < least, "accuracy", f"accuracy below {least:g}")
    if least := rules.rt_below:
        exclude(people["median_rt"] < least, "rt", f"median response time below {least:g}")
    if most := rules.rt_above:
        exclude(people["median_rt"] > most, "rt", f"median response time above {most:g}")
    if rules.entropy_fraction and (people["status"] == "kept").any():
        entropy = people["entropy"].round(10)  # or rounding noise would split ties
        left = entropy[people["status"] == "kept"].sort_values()
        cut = left.iloc[math.floor(round(len(left) * rules.entropy_fraction, 9))]
        exclude(entropy < cut, "entropy", f"response entropy below {cut:.3f}")
    return people.reset_index()


def _check_dropouts(
    people: pd.DataFrame, scores: pd.DataFrame, runs: dict[str, UsualRun], settings: Screening
) -> None:
    incomplete = people["status"] == "incomplete"
    own = scores[scores["participant"].isin(people.index)]
    if not (incomplete.any() and (why := why_not_dropouts(incomplete, own, runs))):
        return
    keeping = added("exclusions", settings.written, {"completeness": 0})
    examples = (f"{who} ({it})" for who, it in people.loc[incomplete, "reason"].items())
    raise InputError(
        f"{incomplete.sum():,} of {len(people):,} people would be excluded as incomplete: "
        f"{listing(examples, 3)}. {why}. If people were meant to do different amounts, as in "
        f"training to a criterion, keep them with{keeping}\n"
        "    If they dropped out, make that `completeness: 0.5`. If groups had different runs, "
        "name their column under `between`."
    )


def _personal(trials: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    names = dict.fromkeys(
        [*about.preset_factors, *about.factors, "age", "gender", *about.covariates]
    )
    personal = [name for name in names if name in trials and name not in about.within]
    return trials.groupby("participant")[["trial", *personal]].first().drop(columns="trial")


def _with_totals(people: pd.DataFrame, scored: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """With each person's scores over all their choices."""
    own = scored.groupby("participant")
    if about.has_targets:
        people["mean_accuracy"] = own["accuracy"].mean()
    if about.has_rewards:
        people["mean_reward"] = own["reward"].mean()
        people["share_paid"] = (scored["reward"].dropna() > 0).groupby(scored["participant"]).mean()
    return people.assign(n_trials=own.size().reindex(people.index, fill_value=0))


def _median_times(trials: pd.DataFrame) -> pd.Series:
    kind = "choice" if (trials["kind"] == "choice").any() else "generalise"
    return trials[trials["kind"] == kind].groupby("participant")["rt"].median()


def _final_accuracy(
    curves: pd.DataFrame, runs: dict[str, UsualRun], about: DatasetInfo, rules: Exclusions
) -> pd.Series:
    """In the last block of the usual run, or in a person's own last where runs may differ."""
    rows = in_order(curves[curves["in_means"]], curve_factors(about))
    last = rows.dropna(subset="accuracy").groupby("participant").tail(1).set_index("participant")
    if rules.completeness and not about.has_unscored:
        last = last[last["block"] == runs["block"].due[last.index].map(max)]
    return last["accuracy"]


def _is_shared(
    cells: pd.DataFrame, runs: dict[str, UsualRun], kept: pd.Series, about: DatasetInfo
) -> pd.Series:
    found = pd.Series(True, cells.index)
    for name in about.within:
        due = runs[name].due[kept] if len(kept) else runs[name].due
        found &= cells[name].isin(frozenset.intersection(*set(due)))
    return found


def _listed(ids: pd.Index, settings: Screening) -> pd.Series:
    """Ids keep their letter case."""
    own, listed = ids.map(whole), settings.exclusions.participants
    absent = [each for each in listed if whole(each) not in own]
    if absent and not settings.ids_are_checked:
        fault = unmatched(absent, list(ids)) or f"{listing(absent)}, whose letter case differs."
        raise InputError(f"`exclusions.participants` lists {fault}")
    return pd.Series(own.isin(list(map(whole, listed))), ids)


def summary(people: pd.DataFrame) -> pd.DataFrame:
    """How many people have each status, and where the entropy rule cut."""
    statuses = [it for it in STATUSES if it != "entropy" or it in people]
    row = {"n_total": len(people)} | {f"n_{it}": (people["status"] == it).sum() for it in statuses}
    if "entropy" in people:
        kept = people.loc[people["status"] == "kept", "entropy"].round(10)
        row |= {"entropy_cut": kept.min(), "n_at_cut": (kept == kept.min()).sum()}
    return pd.DataFrame([row])


def main(job: Job, settings: Screening) -> None:
    """Score each participant, and apply the exclusion rules."""
    given, about = read_inputs(job)
    tables = screen(given["trials"], about, settings)
    tables["participants"] = with_labels(tables["participants"], given["trials"])
    write_outputs(job, tables, about.simulated)


def exclusion_lines(people: pd.DataFrame) -> Iterator[str]:
    """Who was excluded, for the console. Those too old are not named, as that tells their age."""
    left_out = people[people["status"] != "kept"]
    yield f"Excluded: {len(left_out):,} of {len(people):,}"
    for status, rows in left_out.groupby("status"):
        if status == "age":
            yield f"  age: {len(rows):,}, whom participants.csv names"
        elif rows["reason"].nunique() == 1:
            yield f"  {status}, {rows['reason'].iloc[0]}: {listing(rows['participant'])}"
        else:
            yield f"  {status}: {listing(rows['participant'] + ' (' + rows['reason'] + ')', 5)}"
