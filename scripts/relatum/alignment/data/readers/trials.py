"""From a table of text to the trial table."""

from pathlib import Path

import numpy as np
import pandas as pd

from relatum.alignment.data import columns, consistency, factors
from relatum.alignment.data.columns import KINDS, LOCATIONS, canonical, features_in
from relatum.alignment.data.files import read_files, relabel
from relatum.alignment.data.numbers import MISSING
from relatum.alignment.data.problems import Problems, parse_numbers
from relatum.alignment.data.reading import Reading

KIND_SYNONYMS = {kind: kind for kind in KINDS} | {
    "observation": "observe",
    **dict.fromkeys(("generalize", "generalisation", "generalization"), "generalise"),
}


def read_trials(path: Path, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """The trial table of a file or folder, and notes on what was assumed."""
    between = reading.between or []
    known = {canonical(name): name for name in [*columns.KNOWN, *between]}

    def ours(header: str) -> str | None:
        return header if columns.FEATURE.fullmatch(header) else known.get(header)

    problems = Problems(f"The trials in {path}")
    text = read_files(path, reading, ours, [*columns.REQUIRED, *between], problems)
    return trial_table(text, reading, problems)


def trial_table(
    text: pd.DataFrame, reading: Reading, problems: Problems
) -> tuple[pd.DataFrame, list[str]]:
    """`text` has our column names, and each row's `file` and `row`."""
    notes: list[str] = []
    personal = factors.personal_columns(text, reading.between)
    factors.tidy_labels(text, personal, notes)
    table = _only_trials(text, notes)
    if table.empty:
        problems.add(["no row has an item, a target or a response"])
        problems.raise_any()
    numeric = [name for name in ("age", "trial", "block", *LOCATIONS) if name in table]
    numeric += features_in(list(table))
    readable = parse_numbers(table, numeric, reading.decimal, problems)
    table = _drop_unused(table, reading)
    sound = _fill_defaults(table, notes, problems) & readable
    sound &= consistency.check_cells(table, readable, problems)
    consistency.check_size(table, problems)
    table = consistency.order_trials(table, sound, problems)
    consistency.check_items(table, sound, problems)
    factors.check(table, reading.between, problems)
    problems.raise_any()

    order = [name for name in ("participant", *personal, "trial", "block", "kind") if name in table]
    order += ["item", *features_in(list(table)), *(name for name in LOCATIONS if name in table)]
    return table[order].astype({"trial": int, "block": "Int64"}).reset_index(drop=True), notes


def _is_blank(column: pd.Series) -> pd.Series:
    return column.isin([text for text in column.unique() if text.casefold() in MISSING])


def _only_trials(text: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Exports also have rows for instructions and surveys."""
    other = _is_blank(text["item"]) & _is_blank(text["target_x"])
    other &= _is_blank(text["response_x"])
    if other.any():
        notes.append(f"Rows with no item, target or response were skipped: {other.sum():,}.")
    return text[~other].copy()


def _drop_unused(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """An optional column with nothing in it is the same as none."""
    needed = {*columns.REQUIRED, *(reading.between or []), "file", "row"}
    empty = {name for name in table if (table[name].isna() | (table[name] == "")).all()}
    if "target_y" in table and "target_y" not in empty:
        needed.add("response_y")
    return table.drop(columns=list(empty - needed))


def _fill_defaults(table: pd.DataFrame, notes: list[str], problems: Problems) -> pd.Series:
    """Returns which rows are of a known kind."""
    table["kind"] = (
        relabel(table["kind"], KIND_SYNONYMS | {"": "choice"}) if "kind" in table else "choice"
    )
    known = table["kind"].isin(KINDS)
    problems.at(table[~known], "kind", f"is none of {', '.join(KINDS)}. Map it under `labels`")
    if "trial" not in table:
        notes.append("There is no `trial` column, so the order of the rows is that of the trials.")
        table["trial"] = table.groupby("participant").cumcount() + 1.0
    if "block" not in table:
        notes.append("There is no `block` column, so all trials form one block.")
        table["block"] = 1.0
    table.loc[table["kind"] == "generalise", "block"] = np.nan
    responses = [name for name in ("response_x", "response_y") if name in table]
    answered = (table["kind"] == "observe") & table[responses].notna().any(axis=1)
    if answered.any():
        notes.append(f"Responses on observation trials were ignored: {answered.sum():,}.")
        table.loc[answered, responses] = np.nan
    if ("target_y" in table) != ("response_y" in table):
        problems.add(["`target_y` and `response_y` go together, and only one has values"])
        problems.raise_any()
    return known
