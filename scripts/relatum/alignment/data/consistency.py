"""Whether rows that could be read make sense as trials.

`sound` marks the rows with no fault so far, so that one mistake is reported once.
"""

import numpy as np
import pandas as pd

from relatum.alignment.data import limits
from relatum.alignment.data.advice import line
from relatum.alignment.data.cells import NO, YES, plain_number, where
from relatum.alignment.data.columns import axes_of, canonical, features_in
from relatum.alignment.data.problems import Problems
from relatum.alignment.data.rows.export import Export
from relatum.alignment.data.scoring import Options, is_correct
from relatum.core.errors import listing

OFTEN = 0.25  # of an item's showings bring a new answer
SCORES = ("correct", "corr", "is_correct", "iscorrect", "acc", "accuracy")


def check_cells(export: Export, readable: pd.Series) -> pd.Series:
    """Returns which rows have all that a trial needs."""
    table, problems = export.text, export.problems
    sound = pd.Series(True, table.index)

    def refuse(wrong: pd.Series, column: str, fault: str, show: bool = False) -> None:
        rows = table[wrong & readable]
        problems.at(rows, column, fault, show, _advice(export, rows) if len(rows) else "")
        sound[wrong] = False

    learning = table["kind"] != "generalise"
    for name in ("participant", "item"):
        refuse((table[name] == "") & (learning | (name == "participant")), name, "is empty")
        broken = where(table[name], lambda text: min(text, default=" ") < " ")
        refuse(broken, name, "has a line break or control character", True)
    for name in ("trial", *axes_of("target", table)):
        refuse(table[name].isna(), name, "is empty")
    for name in features_in(table):
        refuse(table[name].isna() & learning, name, "is empty")
    for name in ("trial", "block"):
        refuse(table[name] % 1 > 0, name, "is not a whole number", True)
    responses = table[axes_of("response", table)]
    for name in responses:
        refuse(responses[name].isna() & responses.notna().any(axis=1), name, "is half a response")
    # Someone whose block is blank throughout lacks that block, and is excluded as incomplete.
    has_all = table.groupby("participant")["block"].transform("nunique") == table["block"].nunique()
    refuse(table["block"].isna() & learning & has_all, "block", "is empty")
    return sound


def _advice(export: Export, rows: pd.DataFrame) -> str:
    """How to leave these rows out, if a file or a column's values set them apart."""
    table, problems = export.text, export.problems
    rest = table[~table.index.isin(rows.index)]
    if not rows["file"].isin(rest["file"].unique()).any() and len(rest):
        files = [export.relative.get(name, name) for name in rows["file"].unique()]
        return f"To leave them out, add{problems.ignore_line(files)}"
    columns = [
        (name, column.iloc[rest.index], column.iloc[rows.index])
        for name, column in export.others.items()
    ]
    for header, others, own in sorted(columns, key=lambda it: it[1].nunique()):
        if len(rows) > 1 and 0 < others.nunique() <= 12 and not own.isin(others.unique()).any():
            return (
                f"If they are no trials, add{problems.keep_line(header, sorted(others.unique()))}"
            )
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
    if not (table["kind"] == "choice").any():
        problems.add(["there is no choice trial"])


def check_items(table: pd.DataFrame, problems: Problems) -> None:
    """Features never change. An answer may, but not to what is nobody's target elsewhere."""
    learning, targets = table[table["kind"] != "generalise"], axes_of("target", table)
    for name in features_in(table):
        values = learning.drop_duplicates(["participant", "item", name])
        second = values[values.duplicated(["participant", "item"])]
        problems.at(second, name, "differs from this item's other trials")
    before = learning.groupby(["participant", "item"])[targets].shift()
    again = before["target_x"].notna()
    changes = again & (before != learning[targets]).any(axis=1)
    if not changes.any():
        return
    once = ~learning.duplicated(targets, keep=False) & learning.duplicated(
        ["participant", "item"], keep=False
    )
    problems.at(learning[once], "target_x", "differs from this item's other trials")
    who, everyone = learning.loc[changes, "participant"].unique(), learning["participant"].nunique()
    words = f"An item's right answer changes {changes.sum():,} times, for {len(who):,} of {everyone:,} people"
    if changes.sum() > OFTEN * again.sum():
        problems.suspect(
            f"{words}. That suits a task with uncertain outcomes. If buttons were shuffled, map "
            "`buttons`. If an item is made of several columns, list them all under `item`."
        )
    elif len(who) < OFTEN * everyone:
        problems.suspect(f"{words}: {listing(who)}. Check that this is no slip.")
    else:
        problems.account.notes.append(f"{words}, as in a reversal.")


def check_responses(table: pd.DataFrame, problems: Problems) -> None:
    """A choice is among its trial's options, or else is somebody's target."""
    options, kind = Options(table), table["kind"].to_numpy()
    with_y = " (with its y)" if "target_y" in table else ""
    listed, answered = options.offer >= 0, options.response >= 0
    pairs = [(i, each) for i, offer in enumerate(options.offers) for each in offer]
    for name, chosen in (("target_x", options.target), ("response_x", options.response)):
        width = len(options.all)
        among = np.isin(options.offer * width + chosen, [i * width + each for i, each in pairs])
        wrong = table[listed & (chosen >= 0) & ~among]
        advice = _on_options(table, wrong, problems) if name == "response_x" and len(wrong) else ""
        problems.at(wrong, name, f"is{with_y} not among this trial's options", advice=advice)
    stray = ~listed & answered & (kind == "choice")
    stray &= ~np.isin(options.response, options.target[kind != "generalise"])
    if stray.any():
        fault = f"is{with_y} none of the targets, so it was not an option"
        problems.at(
            table[stray], "response_x", fault, advice=_on_options(table, table[stray], problems)
        )
    neither = (options.response != options.target) & (options.response != options.foil)
    tests = ~listed & answered & (kind == "generalise") & (options.foil >= 0)
    problems.at(table[tests & neither], "response_x", f"is{with_y} neither the target nor the foil")


def _on_options(table: pd.DataFrame, wrong: pd.DataFrame, problems: Problems) -> str:
    def texts(rows: pd.DataFrame, location: str) -> list[object]:
        values = rows[axes_of(location, rows)].dropna().drop_duplicates()
        ordered = sorted(values.itertuples(index=False, name=None))[:40]
        return [list(it) if it[1:] else plain_number(str(it[0])) for it in ordered]

    learning = table[table["kind"] != "generalise"]
    targets, given, strays = (
        texts(learning, "target"),
        texts(learning, "response"),
        texts(wrong, "response"),
    )
    places = [str(i) for i in range(len(targets) + 1)]
    for first in (0, 1):
        if set(map(str, given)) <= set(places[first:][: len(targets)]):
            return (
                "If a response is the number of a button, add these, with the options in the order "
                f"of the buttons{line('options', problems.reading.options or targets)}"
                f"{line('response_is', f'button_from_{first}')}"
                "\n    If the buttons were shuffled, map their column as `buttons`"
            )
    lures = f"If it is a lure, add{line('options', [*targets, *strays])}"
    if "target_y" in table:
        return lures
    labels = problems.labels_line("response_x", dict.fromkeys(map(str, strays), ""))
    return f"{lures}\n    If it stands for an option, name that, or leave it empty for no answer, in{labels}"


def compare_with_own_scores(export: Export) -> None:
    """Many files say which answers were right, which shows a wrong mapping."""
    table = export.text
    scored = (table["kind"] == "choice") & table["response_x"].notna()
    right, found = is_correct(table[scored]), {}
    for header in export.others:
        if canonical(header).rpartition(".")[2] in SCORES:
            own = export.other(header)[scored]
            theirs, given = (
                where(own, lambda it, known=k: it.casefold() in known) for k in (YES, YES + NO)
            )  # type: ignore[misc]
            if given.mean() > 0.5:
                found[header] = ((theirs != right) & given).sum(), given.sum()
    if found and (best := min(found, key=found.__getitem__)) and found[best][0]:
        export.problems.account.warnings.append(
            f"The file's own column {best} disagrees with our scoring on {found[best][0]:,} of "
            f"{found[best][1]:,} answers. Check the columns for the target and the response."
        )
    elif found:
        export.problems.account.notes.append(f"Our scoring agrees with the file's column {best}.")
