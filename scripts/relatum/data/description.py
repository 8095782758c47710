"""Describe a checked table for the later rules, and write both."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from relatum.core.stored import write_text
from relatum.core.tables import write_table
from relatum.data import factors
from relatum.data.columns import axes_of, features_in
from relatum.data.import_log import ImportLog
from relatum.data.info import INFO, DatasetInfo
from relatum.data.overview import overview
from relatum.data.reading import Reading
from relatum.data.scoring import has_positions, is_scored


def describe(table: pd.DataFrame, reading: Reading, notes: list[str]) -> DatasetInfo:
    named, between = factors.chosen(table, reading), factors.varying(table, reading)
    notes = notes + [
        f"`{name}` has one level, so the ANOVA leaves it out."
        for name in named
        if name not in between
    ]
    marked = "simulated" in table and (table["simulated"].astype(str) == "True").any()
    preferred = [
        name for name in ("condition", *list(reading.usual_factors())[:1]) if name in named
    ]
    return DatasetInfo(
        between=between,
        factors=named,
        condition=next(iter(preferred + between), None),
        simulated=bool(marked or reading.simulated),
        notes=notes,
        names=reading.factor_names() | reading.further_names(),
        preset_factors=list(reading.usual_factors()),
    )


def describe_trials(trials: pd.DataFrame, reading: Reading, account: ImportLog) -> DatasetInfo:
    has_responses, scored = "correct" not in trials, is_scored(trials)
    is_open = reading.options == "open"
    has_features = bool(features_in(trials))
    placed = has_responses and not is_open and has_positions(trials)
    absent = {
        "positions, so distance error and the models that need them are left out": placed,
        "feature columns, so the models that need them are left out": has_features,
        "generalisation trials, so their tests are left out": trials["kind"].eq("generalise").any(),
        "genders, so their tests are left out": "gender" in trials,
    }
    notes = [f"There are no {text}." for text, present in absent.items() if not present]
    if is_open:
        notes.append("Any answer could be given, so there is no chance level.")
    learning = trials[trials["kind"] != "generalise"]
    targets = learning[axes_of("target" if scored.any() else "response", trials)]
    named_columns = reading.columns_of([*reading.curves, *reading.further, *reading.regressed])
    blocks = learning.dropna(subset="block").drop_duplicates(["participant", "block"])
    named = blocks.groupby("block")["block_name"].first() if "block_name" in trials else []
    return replace(
        describe(trials, reading, account.notes + notes),
        has_features=has_features,
        widest_axis=(placed and float((targets.max() - targets.min()).max())) or 1.0,
        has_positions=placed,
        has_times="rt" in trials,
        rt_unit=reading.rt_unit,
        within=reading.within_columns(),
        block_names=list(named),
        blocks_in_order=not (blocks.groupby("participant")["block"].diff() < 0).any(),
        generalisation_chance=reading.generalisation_chance,
        planned=account.planned,
        has_responses=has_responses,
        open_answers=is_open,
        has_items=bool((trials["item"] != "").any()),
        has_targets=bool(scored[trials["kind"] == "choice"].any()),
        has_unscored=not scored[trials["kind"] != "observe"].all(),
        has_rewards="reward" in trials,
        has_resets="reset" in trials,
        curves=reading.columns_of(reading.curves),
        covariates=reading.columns_of(reading.covariates),
        further=reading.columns_of(reading.further),
        words=[it for it in named_columns if not pd.api.types.is_numeric_dtype(trials[it])],
        unfittable=account.unfittable,
    )


def write_trials(folder: Path, trials: pd.DataFrame, reading: Reading, account: ImportLog) -> str:
    """Returns the overview of what was read."""
    about = describe_trials(trials, reading, account)
    write_table(folder / "trials.csv", trials.assign(simulated=True) if about.simulated else trials)
    write_text(folder / "reading.txt", said := overview(trials, about, account))
    INFO.write(folder / "about.json", about)
    return said
