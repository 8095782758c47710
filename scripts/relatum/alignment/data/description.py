"""Describe a checked table for the later rules, and write both."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from relatum.alignment.data import factors
from relatum.alignment.data.about import ABOUT, About
from relatum.alignment.data.columns import axes_of, features_in
from relatum.alignment.data.reading import Reading
from relatum.core.tables import write_table


def describe(table: pd.DataFrame, reading: Reading, notes: list[str]) -> About:
    named, between = (pick(table, reading.between) for pick in (factors.chosen, factors.varying))
    notes = notes + [
        f"`{name}` has one level, so the ANOVA leaves it out."
        for name in named
        if name not in between
    ]
    marked = "simulated" in table and (table["simulated"].astype(str) == "True").any()
    return About(
        between=between,
        factors=named,
        condition="alignment" if "alignment" in named else next(iter(between), None),
        simulated=bool(marked or reading.simulated),
        notes=notes,
    )


def write_trials(folder: Path, trials: pd.DataFrame, reading: Reading, notes: list[str]) -> None:
    has_features = bool(features_in(list(trials)))
    absent = {
        "feature columns, so the network models are left out": has_features,
        "generalisation trials, so their tests are left out": trials["kind"].eq("generalise").any(),
        "ages, so nobody is excluded for age": "age" in trials,
        "genders, so their tests are left out": "gender" in trials,
    }
    notes = notes + [f"There are no {text}." for text, present in absent.items() if not present]
    about = describe(trials, reading, notes)
    targets = trials.loc[trials["kind"] != "generalise", axes_of("target", trials)]
    widest = float((targets.max() - targets.min()).max()) or 1.0
    write_table(folder / "trials.csv", trials.assign(simulated=True) if about.simulated else trials)
    ABOUT.write(
        folder / "about.json", replace(about, has_features=has_features, widest_axis=widest)
    )
