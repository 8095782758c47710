"""From all the rows of an export to those that the config keeps, each with its person's details."""

import pandas as pd

from relatum.core.errors import listing
from relatum.data import factors
from relatum.data.cells import is_absent, recoded, where
from relatum.data.formats.documents import Origin
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import MISSING, is_number
from relatum.data.problems import Problems
from relatum.data.rows import clicks, labels
from relatum.data.rows.export import Export
from relatum.data.rows.mapping import Mapper
from relatum.data.rows.sources import Usual


def read_export(path: Origin, usual: Usual, required: list[str], problems: Problems) -> Export:
    """A file must have the `required` columns. Rows with no item or target are no trials,
    where the files have those."""
    export, keep, is_main = Mapper(path, usual, required, problems).read()
    text = export.text
    personal = factors.personal_columns(text, problems.reading)
    marks = [name for name in ("item", "target_x") if name in text] or required
    is_trial = is_main & ~text[marks].apply(where, holds=is_absent).any(axis=1)
    about_people = {canonical(problems.header(name)) for name in ("participant", *personal)}
    kept, by_rows = is_main, is_main
    problems.account.drop("in a file that was set aside", (~is_main).sum())
    for header, column in keep.items():
        if canonical(header) in about_people or (column[is_trial] == "").all():
            column = column.mask(column == "", _own_value(column, text["participant"]))
        passes = labels.kept(column, header, problems)
        reason = f"left out by `keep` for {header}"
        problems.account.drop(reason, (kept & ~passes).sum())
        kept = kept & passes
        if column[is_trial].groupby(text["participant"]).nunique().max() > 1:
            by_rows = by_rows & passes
    problems.raise_any()
    if not kept.any():
        problems.refuse(f"{path} has no rows that all of `keep` lets through")
    if "response_x" in text:
        shown = text["item"] != "" if "item" in text else True
        missed = shown & where(text["response_x"], lambda it: it.casefold() in MISSING)
        problems.may_lack_misses = (is_main & ~by_rows & missed).any()
    _account_for_people(text["participant"][is_trial], kept, by_rows, problems)
    if "response_x" in required:
        text[[name for name in ("item", "target_x") if name not in text]] = ""
    clicks.choose(export, kept & is_trial)
    named = {*problems.reading.factor_names(), *personal, "participant", "kind"}
    labels.apply_labels(text, named - {"age", "gender"}, kept & is_trial, problems)
    for name in personal:
        text[name] = _with_other_rows(text, name, kept & is_trial, problems)
    export.text = text[kept]
    return export


def _account_for_people(
    who: pd.Series, kept: pd.Series, by_rows: pd.Series, problems: Problems
) -> None:
    """`keep` may choose people on purpose. Where it chooses rows, someone with a whole run should
    have some left, unless their file spells a value in another way."""
    if lost := sorted(set(who) - set(who[kept]) - {""}):
        words = f"`keep` leaves no trial of {len(lost):,} in the files: {listing(lost)}."
        problems.account.notes.append(words)
    sizes, left = who.value_counts(), who[by_rows].value_counts()
    if whole := sorted(set(sizes.index[sizes >= left.median()]) - {"", *left.index}):
        problems.ask(
            "dropped_people",
            f"`keep` leaves no trial of {listing(whole)}, who did a whole run. If their rows have "
            "other values, list those too.",
            "To leave them out",
        )
        problems.raise_any()


def _own_value(column: pd.Series, participants: pd.Series) -> pd.Series:
    given = column.mask(column == "")
    return given.groupby(participants.mask(participants == "")).transform("first").fillna("")


def _with_other_rows(
    text: pd.DataFrame, name: str, is_trial: pd.Series, problems: Problems
) -> pd.Series:
    """A person's trials speak first, and then a questionnaire or any other row of theirs."""
    column, who = factors.without_missing(text[name], name, problems.reading), text["participant"]
    if name == "age":
        unread = ~is_trial & where(
            column, lambda it: it.casefold() not in MISSING and not is_number(it)
        )
        if count := who[unread].nunique():
            problems.account.notes.append(f"Ages that are no number, and stay unknown: {count:,}.")
        column = column.mask(unread, "")
    on_trials = _own_value(column.where(is_trial, ""), who)
    others = column[(on_trials == "") & (column != "") & (who != "")]
    counts = recoded(others, str.casefold).groupby(who).nunique()
    if len(twice := counts.index[counts > 1]):
        words = f"There are several values of {problems.header(name)} for {listing(twice)}"
        if name in factors.chosen(text, problems.reading):
            problems.refuse(f"{words}. Correct the files, or `ignore` the one that is wrong")
        problems.account.notes.append(f"{words}, so it stays unknown.")
        column = column.mask(who.isin(twice), "")
    known = on_trials.mask(on_trials == "", _own_value(column, who))
    return column.where(is_trial & (column != ""), known).astype(object)
