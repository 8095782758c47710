"""Whether rows that could be read make sense as trials."""

import pandas as pd

from relatum.core.errors import listing
from relatum.data import limits
from relatum.data.advice import line
from relatum.data.cells import where
from relatum.data.columns import axes_of, features_in
from relatum.data.problems import Problems
from relatum.data.rows.export import Export

OFTEN = 0.25  # of an item's showings bring a new answer


def check_cells(export: Export, readable: pd.Series) -> pd.Series:
    """Returns which rows have all that a trial needs, so that one mistake is reported once."""
    table, problems = export.text, export.problems
    sound = pd.Series(True, table.index)

    def refuse(wrong: pd.Series, column: str, fault: str, show: bool = False) -> None:
        if (rows := wrong & readable).any():
            problems.at(table[rows], column, fault, show, _leaving_out(export, rows))
        sound[wrong] = False

    learning = table["kind"] != "generalise"
    for name in ("participant", "item"):
        refuse((table[name] == "") & (learning | (name == "participant")), name, "is empty")
        broken = where(table[name], lambda text: min(text, default=" ") < " ")
        refuse(broken, name, "has a line break or control character", True)
    refuse(table["trial"].isna(), "trial", "is empty")
    for name in axes_of("target", table):
        refuse(table[name].isna() & ~table["unscored"], name, "is empty")
    for name in features_in(table):
        refuse(table[name].isna() & learning, name, "is empty")
    for name in ("trial", "block"):
        refuse(table[name] % 1 > 0, name, "is not a whole number", True)
    responses = table[axes_of("response", table)]
    for name in responses:
        refuse(responses[name].isna() & responses.notna().any(axis=1), name, "is half a response")
    # Someone whose block is blank throughout lacks that block, and is excluded as incomplete.
    has_all = table.groupby("participant")["block"].transform("nunique") == table["block"].nunique()
    if (blockless := table["block"].isna() & learning & has_all).any():
        refuse(blockless, "block", "is empty")
        labels = problems.labels_line("block", {"": f"{table['block'].max() + 1:g}"})
        problems.lines.append(f"  If they form a last block, add{labels}")
    return sound


def _leaving_out(export: Export, rows: pd.Series) -> str:
    """How to leave these rows out, if their files or a column's values set them apart."""
    files = export.text["file"]
    if not rows.all() and not files[rows].isin(files[~rows].unique()).any():
        return f"To leave them out, add{export.ignore_line(list(files[rows].unique()))}"
    for header in export.others if rows.sum() > 1 else ():
        column = export.other(header)
        rest = sorted(column[~rows].unique())
        if (
            0 < len(rest) <= 4
            and not column[rows].isin(rest).any()
            and (all(rest) or not any(rest))
            and column.groupby(export.text["participant"]).nunique().max() > 1
        ):
            return f"If they are no trials, add{export.problems.keep_line(header, rest)}"
    return ""


def check_size(table: pd.DataFrame, problems: Problems) -> None:
    items = table.groupby("participant")["item"].nunique().max()
    sizes = {
        "participants": (table["participant"].nunique(), limits.MOST_PARTICIPANTS),
        "blocks": (table["block"].nunique(), limits.MOST_BLOCKS),
        "items for one person": (items, limits.MOST_ITEMS),
    }
    for what, (count, limit) in sizes.items():
        if count > limit:
            problems.add([f"there are {count:,} {what}; the limit is {limit:,}"])
    if (table["kind"] == "observe").all():
        problems.add(["there is no trial with a choice"])


def check_items(table: pd.DataFrame, problems: Problems) -> None:
    """Features never change. An answer may, but not to what is no other row's."""
    keys, targets = list(table.filter(["participant", "reset", "item"])), axes_of("target", table)
    learning = table[table["kind"] != "generalise"]
    for name in features_in(table):
        values = learning.drop_duplicates([*keys, name])
        parts = problems.columns_line({"item": [problems.header(it) for it in ("item", name)]})
        advice = f"If it is part of what makes an item, add{parts}"
        second = values[values.duplicated(keys)]
        problems.at(second, name, "differs from this item's other trials", advice=advice)
    learning = learning[~learning["unscored"]]
    before = learning.groupby(keys)[targets].shift()
    again = before["target_x"].notna()
    changes = again & (before != learning[targets]).any(axis=1)
    if changes.any():
        slips = ~learning.duplicated(targets, keep=False) & learning.duplicated(keys, keep=False)
        problems.at(learning[slips], "target_x", "differs from this item's other trials")
        _on_changes(learning["participant"], changes, changes.sum() / again.sum(), problems)


def _on_changes(people: pd.Series, changes: pd.Series, share: float, problems: Problems) -> None:
    who = people[changes].unique()
    words = (
        f"An item's right answer changes {changes.sum():,} times, for {len(who):,} of "
        f"{people.nunique():,} people"
    )
    if share > OFTEN:
        problems.account.notes.append(f"{words}, as in a task with uncertain outcomes.")
        if "changing_targets" not in problems.reading.confirmed:
            problems.account.unfittable = (
                f"{words}, so the models may not see the task that people saw. If buttons were "
                "shuffled, map `buttons`. If an item is made of several columns, list them all "
                f"under `item`. To fit nothing, add{line('models', [])}\n    If outcomes were "
                f"uncertain, add{problems.confirming('changing_targets')}"
            )
    elif len(who) < OFTEN * people.nunique():
        problems.ask("changing_targets", f"{words}: {listing(who)}. Correct any slip in the files.")
    else:
        problems.account.notes.append(f"{words}, as in a reversal.")
