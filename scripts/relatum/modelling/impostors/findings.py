"""The impostors' winners beside the real ones, and which of the real findings they give too."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.tables import read_table
from relatum.data.files import write_outputs
from relatum.modelling.estimation import fit_table
from relatum.modelling.estimation.fit_files import fittable, read_evidence, read_fits, read_index
from relatum.modelling.evidence import people as by_evidence
from relatum.modelling.impostors.conditions import accuracy_by_block
from relatum.modelling.impostors.records import CONDITIONS, Condition
from relatum.modelling.impostors.settings import CRITERIA, OUTCOMES, Testing
from relatum.modelling.person import INDEX, PEOPLE, Person
from relatum.modelling.selection.verdicts import CLOSE, FEW_UNDECIDED
from relatum.modelling.selection.winners import winners
from relatum.report.display import counted, joined, percent
from relatum.report.section import Verdict
from relatum.stats.classical import independence
from relatum.stats.intervals import mean_intervals
from relatum.stats.proportions import difference, wilson

LEVEL = 0.05
KEYS = ["criterion", "condition", "model"]


class Finding(NamedTuple):
    """A finding about the real people, and whether one rival's impostors give it too."""

    criterion: str
    finding: str
    generator: str
    data_value: float  # a share, or a difference of two
    value: float
    outcome: str
    matched: bool


def read_impostors(folder: Path, rival: str) -> list[Person]:
    """One rival's people, from a data set's folder."""
    own, names = folder / "people" / f"as-{rival}", read_index(folder, f"as-{rival}").people
    return [person for name in names for person in PEOPLE.read(own / f"{name}.json")]


def impostors_winners(folder: Path, people: list[Person], settings: Testing) -> pd.DataFrame:
    """A row for each impostor and criterion. Its `model` is empty if a fit or estimate is bad."""
    cohort = f"as-{(rival := people[0].truth.generator)}"
    fits = fit_table.from_records(read_fits(folder, cohort, settings.fitted))
    fits = fits[fits["status"].eq("ok").groupby(fits["participant"]).transform("all")]
    found = {criterion: winners(fits, criterion)["model"] for criterion in ("aic", "bic")}
    if settings.weighed:
        evidence = by_evidence.evidence_table(read_evidence(folder, cohort, settings.weighed))
        found["evidence"] = by_evidence.winners(evidence).set_index("participant")["model"]
    rows = [
        (rival, criterion, each.truth.condition, won.get(each.participant))
        for criterion, won in found.items()
        for each in people
    ]
    return pd.DataFrame(rows, columns=["generator", "criterion", "condition", "model"])


def _unsound(folder: Path) -> pd.Series:
    """By condition, how many real people have a fit that failed or did not settle."""
    fits, best = (read_table(folder / f"{name}.csv") for name in ("fits", "best_models"))
    short = fits.loc[fits["status"] != "ok", "participant"]
    return best.loc[best["participant"].isin(short), "condition"].value_counts()


def real_wins(folder: Path, settings: Testing) -> pd.DataFrame:
    """How many of the real people each model wins, by criterion and condition."""
    table = read_table(folder / "selection.csv").query("model_set == 'all'")
    table = table.assign(n_undecided=table["condition"].map(_unsound(folder)).fillna(0).astype(int))
    if other := set(table["model"]) - {each.model for each in settings.fitted}:
        raise InputError(
            f"Impostors must meet the same models as the fits, which also have "
            f"{listing(sorted(other))}. List the models to compare in `models`."
        )
    if settings.weighed:
        shares = read_table(folder / "evidence/shares.csv")
        table = pd.concat([table, shares.assign(criterion="evidence")])
    return table[["criterion", "condition", "model", "n", "n_undecided", "wins"]]


def accuracy_table(
    cohorts: dict[str, list[Person]], conditions: list[Condition], sizes: pd.Series
) -> pd.DataFrame:
    """A block is matched unless its gap is both large and beyond the sampling error of the two
    cohorts. `sizes` has the real one's, by condition."""
    rows = []
    for generator, people in cohorts.items():
        for each in people:
            means = accuracy_by_block(each)
            rows += [(generator, each.truth.condition, *pair) for pair in means.items()]
    keys = ["generator", "condition", "block"]
    table = mean_intervals(pd.DataFrame(rows, columns=[*keys, "accuracy"]), keys, "accuracy")
    targets = [
        (it.name, *pair) for it in conditions for pair in zip(it.blocks, it.accuracy, strict=True)
    ]
    table = table.merge(pd.DataFrame(targets, columns=[*keys[1:], "data_accuracy"]))
    blocks = table.groupby(keys[:2])["block"].transform("size")
    sd = np.sqrt((table["sd"] ** 2).groupby([table[key] for key in keys[:2]]).transform("mean"))
    error = sd.fillna(0) * np.sqrt(1 / table["n"] + 1 / table["condition"].map(sizes))
    error *= -special.ndtri(LEVEL / 2 / blocks)
    matched = (table["mean"] - table["data_accuracy"]).abs() <= np.maximum(error, CLOSE)
    table[["ci_low", "ci_high"]] = table[["ci_low", "ci_high"]].clip(0, 1)
    return table.assign(matched=matched).rename(columns={"mean": "accuracy"}).drop(columns="sd")


def wins_table(won: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
    """`won` has each impostor's `model` by criterion, and `real` the data's `wins` and `n`."""
    groups = ["generator", "criterion", "condition"]
    sizes = won.assign(open=won["model"].isna()).groupby(groups, sort=False)["open"]
    sizes = sizes.agg(n="size", n_undecided="sum").reset_index()
    counts = won.groupby([*groups, "model"]).size().rename("wins").reset_index()
    table = sizes.merge(real.set_index(KEYS).add_prefix("data_").reset_index())
    table = table.merge(counts, how="left").fillna({"wins": 0}).astype({"wins": int})
    low, high = wilson(table["wins"], table["n"])
    table = table.assign(share=table["wins"] / table["n"], ci_low=low, ci_high=high)
    table["data_share"] = table["data_wins"] / table["data_n"]
    both = ["n", "n_undecided", "wins", "share"]
    return table[["generator", *KEYS, *both, "ci_low", "ci_high", *(f"data_{it}" for it in both)]]


def findings_table(wins: pd.DataFrame, accuracy: pd.DataFrame) -> pd.DataFrame:
    """A rival that wins for its own people is no impostor, so it has no row under that finding."""
    matched = accuracy.groupby(["generator", "condition"])["matched"].all()
    rows: list[Finding] = []
    for (criterion, generator), own in wins.groupby(["criterion", "generator"], sort=False):
        for model, finding, conditions, *result in (*_commonest(own), *_contrasts(own)):
            these = own[own["condition"].isin(conditions)]
            if any(
                (these[f"{side}n_undecided"] > FEW_UNDECIDED * these[f"{side}n"]).any()
                for side in ("", "data_")
            ):
                result[-1] = "undecided"
            if model != generator:
                fits = bool(matched[generator][conditions].all())
                rows.append(Finding._make([criterion, finding, generator, *result, fits]))
    return pd.DataFrame(rows, columns=Finding._fields)


Judged = tuple[str, str, list[str], float, float, str]


def _leaders(own: pd.DataFrame) -> pd.DataFrame:
    """The rows of each condition's commonest model in the data, with any that ties."""
    most = own.groupby("condition")["data_wins"].transform("max")
    return own[(own["data_wins"] == most) & (most > 0)]


def _commonest(own: pd.DataFrame) -> Iterator[Judged]:
    for row in _leaders(own).itertuples():
        leads = row.wins == own.loc[own["condition"] == row.condition, "wins"].max() > 0
        rarer = difference(row.data_wins, row.data_n, row.wins, row.n)[0] > 0
        outcome = ("less" if rarer else "too") if leads else ("not" if rarer else "unclear")
        if not leads and row.share >= row.data_share:
            outcome = "as often"
        where = "" if row.condition == "all" else f" in {row.condition}"
        finding = f"{row.model} wins most often{where}"
        yield row.model, finding, [row.condition], row.data_share, row.share, outcome


def _contrasts(own: pd.DataFrame) -> Iterator[Judged]:
    """Between the conditions in which a leader wins most and least, if the data show that gap."""
    for model in _leaders(own)["model"].unique():
        rows = own[own["model"] == model].sort_values("data_share", kind="stable")
        low, high = rows.iloc[0], rows.iloc[-1]
        counts = np.c_[rows["data_wins"], rows["data_n"] - rows["data_wins"]]
        if high["data_share"] == low["data_share"] or independence(counts).p_exact >= LEVEL:
            continue
        real, theirs = (high[name] - low[name] for name in ("data_share", "share"))
        real_ends = difference(high["data_wins"], high["data_n"], low["data_wins"], low["data_n"])
        ends = difference(high["wins"], high["n"], low["wins"], low["n"])
        smaller = real - theirs > np.hypot(real - real_ends[0], ends[1] - theirs)
        outcome = (
            ("less" if smaller else "too") if ends[0] > 0 else ("not" if smaller else "unclear")
        )
        finding = f"{model} wins more often in {high['condition']} than in {low['condition']}"
        yield model, finding, [low["condition"], high["condition"]], real, theirs, outcome


def verdict_table(
    findings: pd.DataFrame, accuracy: pd.DataFrame, wins: pd.DataFrame
) -> pd.DataFrame:
    """A verdict on each rival's match, and on each finding."""
    rows = list(_matches(accuracy))
    for (criterion, finding), own in findings.groupby(["criterion", "finding"], sort=False):
        fair = own[own["matched"]]
        outcome = next((each for each in OUTCOMES if each in set(fair["outcome"])), None)
        shown = [
            f"{percent(it.value)} for "
            f"{it.generator}{'' if it.matched else ' (not matched in accuracy)'}"
            for it in own.itertuples()
        ]
        what = "The gap in how often it wins is" if " than in " in finding else "It wins for"
        detail = (
            f"{what} {percent(own['data_value'].iloc[0])} in the data. Among impostors that is "
            f"{joined(shown)}. A condition has up to "
            f"{counted(wins['data_n'].max(), 'participant')}, and "
            f"{counted(wins['n'].max(), 'impostor')} of each kind."
        )
        if outcome == "undecided":
            detail += " Too many people have no winner, since a fit or the evidence does not hold."
        if outcome in ("too", "less", "as often"):
            detail += (
                " The verdict rests on "
                f"{listing(fair.loc[fair['outcome'] == outcome, 'generator'], 20)}."
            )
        verdict = OUTCOMES[outcome] if outcome else "no impostor is as accurate as the people"
        rows.append(Verdict("impostors", f"by {CRITERIA[criterion]}, {finding}", verdict, detail))
    return pd.DataFrame(rows, columns=Verdict._fields)


def _matches(accuracy: pd.DataFrame) -> Iterator[Verdict]:
    gaps = accuracy.assign(gap=(accuracy["accuracy"] - accuracy["data_accuracy"]).abs())
    for generator, rows in gaps.groupby("generator", sort=False):
        missed = rows[~rows["matched"]]
        worst = (missed if len(missed) else rows).sort_values("gap").iloc[-1]
        detail = (
            f"At worst the accuracy of its {counted(worst['n'], 'impostor')} is "
            f"{percent(worst['accuracy'])}, against {percent(worst['data_accuracy'])} in the "
            f"data, in block {worst['block']} of {worst['condition']}."
        )
        if missed.empty and worst["gap"] > CLOSE:
            detail += " That is within the sampling error of so few people."
        verdict = (
            f"not matched in {listing(missed['condition'].unique())}" if len(missed) else "matched"
        )
        yield Verdict("impostors' accuracy", generator, verdict, detail)


def main(job: Job, settings: Testing) -> None:
    """Set the impostors' winners beside the real ones, and say which findings they give too."""
    own, folder = job.outputs[0].parents[:2]
    lacks = INDEX.read(own / "index.json").lacks
    rivals = fittable(settings.rivals, lacks)
    if not rivals or not fittable(settings.fitted, lacks):
        raise InputError(f"Impostors need a rival and a model that suit the data of {folder.name}.")
    cohorts = {each.model: read_impostors(folder, each.model) for each in rivals}
    won = pd.concat(impostors_winners(folder, it, settings) for it in cohorts.values())
    wins = wins_table(won, real_wins(folder, settings))
    sizes = wins.groupby("condition")["data_n"].max()
    accuracy = accuracy_table(cohorts, CONDITIONS.read(own / "conditions.json"), sizes)
    found = findings_table(wins, accuracy)
    tables = {"wins": wins, "accuracy": accuracy, "findings": found}
    write_outputs(job, tables | {"verdicts": verdict_table(found, accuracy, wins)}, True)
