"""From an export to the trial table."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.data import (
    blocks,
    columns,
    consistency,
    factors,
    further,
    limits,
    options,
    plausibility,
    responses,
)
from relatum.data.cells import one_spelling, recoded, respelt, whole, without_html
from relatum.data.columns import KINDS, LOCATIONS, OFFERED, features_in
from relatum.data.description import write_trials
from relatum.data.formats.documents import Origin
from relatum.data.import_log import ImportLog
from relatum.data.locations import source_files, unchanged
from relatum.data.parsing.numbers import MISSING
from relatum.data.problems import Problems, parse_numbers
from relatum.data.reading import ALIASES, NEEDED, OURS, Reading, Source
from relatum.data.rows import answers, clicks, repeats, scores, screens, sessions
from relatum.data.rows.export import Export
from relatum.data.rows.selection import read_export
from relatum.data.times import parse_times

KIND_SYNONYMS = {kind: kind for kind in KINDS} | {
    **{"": "choice", "observation": "observe"},
    **dict.fromkeys(("generalize", "generalisation", "generalization"), "generalise"),
}
USUAL = {name: name for name in OURS if name not in ("session", "correct")}
USUAL |= {name: ALIASES[name] for name in ("target", "response")}
CHOSEN = (*LOCATIONS, "feedback_x", "feedback_y")


def _usual(reading: Reading, header: str) -> str | None:
    """Our column for a header that is read unasked. A paper's task has no reward."""
    if columns.FEATURE.fullmatch(header) or header in reading.usual_factors():
        return header
    return None if header == "reward" and reading.usual_factors() else USUAL.get(header)


def read_trials(path: Origin, reading: Reading) -> tuple[pd.DataFrame, ImportLog]:
    """The trial table of an export, and what became of its files and rows."""
    problems = Problems(f"The trials in {path}", reading)
    export = _read_rows(path, problems)
    _tidy(export)
    clicks.drop_attempts(export)
    screens.drop_other_screens(export)
    if export.scores_only:
        scores.check_scores(export)
    sessions.label_sessions(export)
    repeats.drop_repeats(export)
    sessions.order_runs(export)
    answers.without_stand_ins(export)
    table = _checked(export)
    is_confirmed = export.scores_only or scores.compare_with_ours(export)
    if export.scores_only:
        table = scores.without_stand_ins(table)
    else:
        table = table.drop(columns="correct", errors="ignore")
    trials = _as_written(table, reading)
    plausibility.check_trials(trials, is_confirmed, problems)
    return trials, problems.account


def _read_rows(path: Origin, problems: Problems) -> Export:
    """With `correct` mapped, that serves unless the files have both targets and responses."""
    columns = {problems.reading.column(key): it for key, it in problems.reading.columns.items()}
    usual = partial(_usual, problems.reading)
    if not columns.get("correct"):
        return read_export(path, usual, ["response_x"], problems)
    export = read_export(path, usual, ["correct"], problems)
    if {"target_x", "response_x"} <= set(export.text):
        export.text["item"] = export.text.get("item", "")
    else:
        export.scores_only = True
        export.text = export.text.drop(columns=[*CHOSEN, OFFERED], errors="ignore")
        scores.stand_in_for_answers(export)
    return export


def from_rows(text: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """For a reader whose rows are all trials, under our names, with their `file` and `row`."""
    nothing = pd.DataFrame(index=text.index)
    text = text.astype(object).assign(sitting=0, turn=0, unscored=False)
    export = Export(text, nothing, pd.Series(0, text.index), {}, problems)
    _tidy(export)
    return _as_written(_checked(export), problems.reading)


def _tidy(export: Export) -> None:
    text = export.text
    kinds = text["kind"] if "kind" in text else pd.Series("", text.index)
    text["kind"] = recoded(kinds, lambda it: KIND_SYNONYMS.get(it.casefold(), it))
    options.tidy_answers(export)
    is_asked = text["target_x"] != ""
    asked = set(text.loc[is_asked if is_asked.any() else text["response_x"] != "", "item"].unique())
    names = without_html(asked) | {
        each: "" if each.casefold() in MISSING else without_html([each])[each]
        for each in set(text["item"].unique()) - asked
    }
    items = recoded(text["item"], lambda it: " ".join(names[it].splitlines()))
    text["item"] = respelt(items, one_spelling(items, whole))


def _checked(export: Export) -> pd.DataFrame:
    """The rows as trials in their order, if they make sense as such."""
    problems, reading = export.problems, export.problems.reading
    if len(export.text) > limits.MOST_ROWS:
        problems.refuse(f"there are over {limits.MOST_ROWS:,} rows of trials, which is the limit")
    within = [name for name in reading.within_columns() if name != "block"]
    factors.tidy_levels(
        export.text, factors.personal_columns(export.text, reading) + within, problems
    )
    table = export.text = _without_unused(export.text, reading)
    known = _check_kinds(table, problems)
    options.resolve(export)
    further.parse(table, problems)
    blocks.number_named_blocks(table)
    parse_times(table, problems)
    readable = _parse(table, export.unplaced, problems)
    table = export.text = _without_unused(table, reading)
    _fill_defaults(table, problems)
    sound = known & readable & consistency.check_cells(export, readable)
    table = export.text = blocks.order_trials(export, sound)
    blocks.settle_blocks(export)
    if absent := [it for it in reading.columns_of(reading.named_columns()) if it not in table]:
        problems.refuse(f"there is no column {listing(map(reading.key, absent))} with any value")
    further.number_resets(table, problems)
    consistency.check_size(table, problems)
    consistency.check_items(table[sound[table.index]], problems)
    if not export.scores_only:
        responses.check_responses(export, sound[table.index])
    factors.check_between(table, problems)
    factors.check_within(table, problems)
    problems.raise_any()
    return table


def _as_written(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    order = ["participant", *factors.personal_columns(table, reading), "session", "trial", "block"]
    order += ["block_name", "kind", "reset", *reading.within_columns(), *reading.further_names()]
    order += ["item", *features_in(table), *CHOSEN, "typed", OFFERED, "correct", "reward"]
    order += [*columns.OUTCOMES, "rt"]
    table["item"] = table["item"].replace(answers.NO_ITEM, "")
    table = (
        table.filter(dict.fromkeys(order))
        .astype({"trial": int, "block": "Int64"})
        .reset_index(drop=True)
    )
    texts = table.select_dtypes([object, "str"]).columns
    table = table.astype(dict.fromkeys(texts, "str"))
    return table.replace(dict.fromkeys(texts.drop("item"), ""), np.nan)


def _without_unused(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """An optional column with nothing in it is the same as none."""
    needed = {*columns.REQUIRED, *reading.factor_names(), *reading.further_names(), "file", "row"}
    empty = {name for name in table if set(table[name].dropna().unique()[:2]) <= {""}}
    if "target_y" in table and "target_y" not in empty:
        needed.add("response_y")
    if "reward" in table or any(reading.columns.get(it) for it in ("feedback", "feedback_x")):
        needed |= {"feedback_x", "feedback_y"}
    return table.drop(columns=list(empty - needed))


def _check_kinds(table: pd.DataFrame, problems: Problems) -> pd.Series:
    known = table["kind"].isin(KINDS)
    others = table.loc[~known, "kind"].unique()
    advice = (
        f"Say which each is, in{problems.labels_line('kind', dict.fromkeys(others[:12], NEEDED))}"
        f"\n    If this column means something else, add{problems.columns_line({'kind': None})}"
    )
    problems.at(table[~known], "kind", f"is none of {listing(KINDS)}", advice=advice)
    return known


def _parse(table: pd.DataFrame, unplaced: bool, problems: Problems) -> pd.Series:
    chosen = [name for name in CHOSEN if name in table]
    numeric = [name for name in ("age", "trial", "block") if name in table] + features_in(table)
    for name in chosen if unplaced else ():
        table[name] = table[name].mask(table[name] == "")
    return parse_numbers(table, numeric + ([] if unplaced else chosen), problems)


def _fill_defaults(table: pd.DataFrame, problems: Problems) -> None:
    notes = problems.account.notes
    if "trial" not in table:
        notes.append("There is no `trial` column, so the order of the rows is that of the trials.")
        table["trial"] = table.groupby("participant").cumcount() + 1.0
    if "block" not in table:
        if not problems.reading.block_size:
            notes.append(
                "There is no `block` column or `block_size`, so each session is one block."
            )
        table["block"] = 1.0
    table.loc[table["kind"] == "generalise", "block"] = np.nan
    given = columns.axes_of("response", table)
    answered = (table["kind"] == "observe") & table[given].notna().any(axis=1)
    if answered.any():
        notes.append(f"Responses on observation trials were ignored: {answered.sum():,}.")
        table.loc[answered, given] = np.nan
    if "response_y" in table and table["unscored"].all():
        table["target_y"] = np.nan
    if ("target_y" in table) != ("response_y" in table):
        problems.refuse("`target_y` and `response_y` go together, and only one has values")


def main(job: Job, source: Source) -> None:
    """Check the user's trials, and write them as the trial table."""
    listed = [*source.reading.further, *source.further]
    reading = source.reading.model_copy(update={"further": listed})
    with unchanged(source_files(path := Path(source.path), source.reading), source.digest):
        trials, account = read_trials(path, reading)
    write_trials(job.outputs[0].parent, trials, reading, account)
