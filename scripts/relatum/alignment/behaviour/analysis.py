"""The statistics of what participants did."""

from collections.abc import Iterator

import pandas as pd

from relatum.alignment.behaviour.conditions import kept_people
from relatum.alignment.behaviour.exclusions import MEASURES, is_correct
from relatum.alignment.data.about import About
from relatum.core.tables import Tables
from relatum.stats import classical
from relatum.stats.anova import mixed_anova
from relatum.stats.classical import Result
from relatum.stats.intervals import mean_intervals

Named = Iterator[tuple[str, Result]]


def analyse(
    trials: pd.DataFrame,
    participants: pd.DataFrame,
    scores: pd.DataFrame,
    about: About,
    sum_of_squares: int,
) -> Tables:
    between, kept = about.between, kept_people(participants, about)
    outcomes = generalisation_outcomes(trials, kept)
    tests = [
        *_generalisation_tests(outcomes, about),
        *_entropy_tests(participants),
        *_demographic_tests(participants, kept, between),
    ]
    split = list(dict.fromkeys(["condition", *between]))
    counts = outcomes.groupby(split)["correct"].agg(n="size", correct="sum").reset_index()
    kept_scores = kept[["participant", *split]].merge(scores, on="participant")
    return {
        "anova": anova_table(scores, kept, between, sum_of_squares),
        "tests": pd.DataFrame([{"test": name} | result._asdict() for name, result in tests]),
        "block_means": _means(kept_scores, ["condition"]),
        "cell_means": _means(kept_scores, between),
        "cells": cell_table(participants, between),
        "generalisation": counts,
    }


def anova_table(
    scores: pd.DataFrame, kept: pd.DataFrame, between: list[str], sum_of_squares: int
) -> pd.DataFrame:
    parts = []
    for measure in MEASURES:
        wide = scores.pivot(index="participant", columns="block", values=measure)
        values = wide.loc[kept["participant"]].to_numpy(float)
        parts.append(
            mixed_anova(values, kept[between], "block", sum_of_squares).assign(measure=measure)
        )
    table = pd.concat(parts, ignore_index=True).assign(n=len(kept))
    return table[["measure", *table.columns.drop("measure")]]


def generalisation_outcomes(trials: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    """Each person's first such trial, since the tests need independent counts."""
    first = trials[trials["kind"] == "generalise"].drop_duplicates("participant")
    return kept.merge(first[["participant"]].assign(correct=is_correct(first)), on="participant")


def cell_table(participants: pd.DataFrame, between: list[str]) -> pd.DataFrame:
    """Numbers before and after exclusion, with the ages and genders of those kept."""
    rows = []
    for cell, people in participants.groupby(between) if between else [((), participants)]:
        kept = people[people["status"] == "kept"]
        row = dict(zip(between, cell, strict=True)) | {"before": len(people), "after": len(kept)}
        if "age" in people:
            row |= {"age_mean": kept["age"].mean(), "age_sd": kept["age"].std()}
        if "gender" in people:
            genders = sorted(participants["gender"].dropna().unique())
            row |= {f"gender_{each}": (kept["gender"] == each).sum() for each in genders}
        rows.append(row)
    return pd.DataFrame(rows)


def _means(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    keys = [*by, "block"]
    scores = scores.sort_values(keys)
    parts = []
    for measure in MEASURES:
        chance = scores.groupby(keys, sort=False)[f"chance_{measure}"].mean().to_numpy()
        parts.append(mean_intervals(scores, keys, measure).assign(measure=measure, chance=chance))
    table = pd.concat(parts, ignore_index=True)
    return table[["measure", *table.columns.drop("measure")]]


def _generalisation_tests(outcomes: pd.DataFrame, about: About) -> Named:
    for condition, people in outcomes.groupby("condition"):
        name, right = f"generalisation_{condition}", int(people["correct"].sum())
        yield name, classical.goodness_of_fit([right, len(people) - right])
    if "rotation" in about.between and about.condition == "alignment":
        aligned = outcomes[outcomes["condition"] == "aligned"]
        if len(aligned):
            table = pd.crosstab(aligned["rotation"], aligned["correct"])
            table = table.reindex(columns=[False, True], fill_value=0)
            name = "generalisation_aligned_by_rotation"
            yield name, classical.independence(table)
            yield f"{name}_uncorrected", classical.independence(table, yates=False)


def _entropy_tests(participants: pd.DataFrame) -> Named:
    status = participants["status"]
    for name, who in {
        "all": status.notna(),
        "after_age": status != "age",
        "kept": status == "kept",
    }.items():
        entropy, accuracy = participants.loc[who, ["entropy", "final_accuracy"]].to_numpy(float).T
        yield f"entropy_accuracy_r_{name}", classical.correlation(entropy, accuracy)


def _demographic_tests(participants: pd.DataFrame, kept: pd.DataFrame, between: list[str]) -> Named:
    def before_and_after(by: list[str]) -> Result:
        counts = [people.groupby(by).size() for people in (participants, kept)]
        return classical.independence(pd.concat(counts, axis=1).fillna(0))

    if between and "age" in kept:
        cells = kept.dropna(subset="age").groupby(between)["age"]
        yield "age_anova", classical.one_way([ages.to_numpy(float) for _, ages in cells])
    if between:
        yield "cells_before_after", before_and_after(between)
    if "gender" in kept:
        yield "gender_before_after", before_and_after(["gender"])
        if cells := [kept[name] for name in between if name != "gender"]:
            yield "gender_by_condition", classical.independence(pd.crosstab(kept["gender"], cells))
