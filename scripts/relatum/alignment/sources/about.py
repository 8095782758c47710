"""What later rules need to know about a data set, beside its table."""

from pathlib import Path
from typing import Any

import pandas as pd

from relatum.alignment.columns import axes_of, features_in
from relatum.alignment.plan import Dataset
from relatum.alignment.sources import factors
from relatum.stored import write_stored
from relatum.tables import write_table


def describe(table: pd.DataFrame, dataset: Dataset, notes: list[str]) -> dict[str, Any]:
    """`condition` is the factor that splits curves and model selection."""
    named, between = (pick(table, dataset["between"]) for pick in (factors.chosen, factors.varying))
    notes = notes + [
        f"`{name}` has one level, so the ANOVA leaves it out."
        for name in named
        if name not in between
    ]
    marked = "simulated" in table and (table["simulated"].astype(str) == "True").any()
    return {
        "between": between,
        "factors": named,
        "condition": "alignment" if "alignment" in named else next(iter(between), None),
        "simulated": bool(marked or dataset["simulated"]),
        "notes": notes,
    }


def write_trials(folder: Path, trials: pd.DataFrame, dataset: Dataset, notes: list[str]) -> None:
    has_features = bool(features_in(list(trials)))
    absent = {
        "feature columns, so the network models are left out": has_features,
        "generalisation trials, so their tests are left out": trials["kind"].eq("generalise").any(),
        "ages, so nobody is excluded for age": "age" in trials,
        "genders, so their tests are left out": "gender" in trials,
    }
    notes = notes + [f"There are no {text}." for text, present in absent.items() if not present]
    about = describe(trials, dataset, notes)
    targets = trials.loc[trials["kind"] != "generalise", axes_of("target", trials)]
    widest = float((targets.max() - targets.min()).max()) or 1.0
    write_table(
        folder / "trials.csv", trials.assign(simulated=True) if about["simulated"] else trials
    )
    write_stored(
        folder / "about.json", about | {"has_features": has_features, "widest_axis": widest}
    )
