"""The statistics of what participants did."""

import numpy as np
import pandas as pd

from relatum.behaviour import generalisation
from relatum.behaviour.effects import against_chance, anova_table, not_in_anova, stack_measures
from relatum.behaviour.generalisation import Named
from relatum.behaviour.overview import analysis_lines
from relatum.behaviour.scores import (
    curve_factors,
    in_order,
    scored_choices,
    scores_by,
    with_block_names,
)
from relatum.behaviour.sensitivity import sensitivity_table
from relatum.behaviour.settings import Analysing, Trim
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import Tables
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.stats import classical
from relatum.stats.classical import Result
from relatum.stats.intervals import POSITIVE, SHARE, mean_intervals


def analyse(given: Tables, about: DatasetInfo, settings: Analysing) -> Tables:
    """From `trials`, `participants`, `scores` and `cell_scores`."""
    participants, cells = given["participants"], given["cell_scores"]
    between, kept = about.between, kept_people(participants, about)
    anova = anova_table(cells, kept, about, settings.sum_of_squares)
    outcomes = generalisation.outcomes_by_person(given["trials"], about)
    split = list(dict.fromkeys(["condition", *between]))
    groups = kept[["participant", *split]]
    kept_outcomes = groups.merge(outcomes)
    tests = list(generalisation.tests(kept_outcomes, about))
    if settings.tests_entropy and about.has_options:
        tests += _entropy_tests(participants)
    tests += _demographic_tests(participants, kept, between, settings.tests_cell_sizes)
    if found := against_chance(cells, kept, about):
        tests.append(("accuracy_against_chance", found))
    curves = groups.merge(_curve_scores(given, about, settings.trim))
    return {
        "anova": anova,
        "not_in_anova": not_in_anova(cells, kept, about),
        "sensitivity": sensitivity_table(
            anova, cells, outcomes, participants, about, settings.sum_of_squares
        ),
        "tests": pd.DataFrame(
            [(name, *result) for name, result in tests], columns=["test", *Result._fields]
        ),
        "block_means": _means(curves, ["condition", *curve_factors(about)], about),
        "cell_means": _means(
            groups.merge(cells[cells["in_means"]]),
            [*between, *about.within] or ["condition"],
            about,
        ),
        "cells": cell_table(participants, between),
        "generalisation": generalisation.count_table(kept_outcomes, split),
    }


def _curve_scores(given: Tables, about: DatasetInfo, trim: Trim) -> pd.DataFrame:
    """Without extra blocks and sessions, and with each session's blocks apart."""
    scores, cells = (given[name].query("in_means") for name in ("scores", "cell_scores"))
    if (factors := curve_factors(about)) == ["block"]:
        return scores
    apart = scores_by(scored_choices(given["trials"], about, trim), factors, about)
    sessions = cells[["participant", "session"]].drop_duplicates()
    return apart.merge(scores[["participant", "block"]]).merge(sessions)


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


def _means(scores: pd.DataFrame, keys: list[str], about: DatasetInfo) -> pd.DataFrame:
    scores = in_order(scores, keys).assign(chance_rt=np.nan)
    parts = []
    for measure in about.measures:
        chance = scores.groupby(keys, sort=False)[f"chance_{measure}"].mean().to_numpy()
        means = mean_intervals(scores, keys, measure, SHARE if measure == "accuracy" else POSITIVE)
        parts.append(means.assign(measure=measure, chance=chance))
    return with_block_names(stack_measures(parts), about)


def _entropy_tests(participants: pd.DataFrame) -> Named:
    status = participants["status"]
    for name, who in {
        "all": status.notna(),
        "after_age": status != "age",
        "kept": status == "kept",
    }.items():
        entropy, accuracy = participants.loc[who, ["entropy", "final_accuracy"]].to_numpy(float).T
        yield f"entropy_accuracy_r_{name}", classical.correlation(entropy, accuracy)


def _demographic_tests(
    participants: pd.DataFrame, kept: pd.DataFrame, between: list[str], tests_sizes: bool
) -> Named:
    if between and "age" in kept:
        cells = kept.dropna(subset="age").groupby(between)["age"]
        yield "age_anova", classical.one_way([ages.to_numpy(float) for _, ages in cells])
    if between and tests_sizes:
        yield "cells_before_after", _before_and_after(participants, kept, between)
    if "gender" in kept:
        if tests_sizes:
            yield "gender_before_after", _before_and_after(participants, kept, ["gender"])
        if cells := [kept[name] for name in between if name != "gender"]:
            yield "gender_by_condition", classical.independence(pd.crosstab(kept["gender"], cells))


def _before_and_after(everyone: pd.DataFrame, kept: pd.DataFrame, by: list[str]) -> Result:
    """The chi-square counts those who were kept twice, and so hardly ever rejects. The exact test
    is of those who were kept against those who were not."""
    counts = pd.concat([people.groupby(by).size() for people in (everyone, kept)], axis=1).fillna(0)
    found, (before, after) = classical.independence(counts), counts.to_numpy().T
    if found.reason:
        return found
    return found._replace(p_exact=classical.exact_independence([after, before - after]))


def main(job: Job, settings: Analysing) -> None:
    """The ANOVA, the other tests, and the means behind them."""
    given, about = read_inputs(job)
    tables = analyse(given, about, settings)
    write_outputs(job, tables, about.simulated)
    lines = analysis_lines(given | tables, about)
    write_text(job.output("exclusions.txt"), "\n".join(lines) + "\n")
