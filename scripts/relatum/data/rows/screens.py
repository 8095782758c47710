"""Rows that are no trials: instructions, fixation, feedback, and what contains them.

Programs copy a trial's item and right answer to each of its screens, so that a screen with no
response looks like a missed trial. A column that names the screens settles that. Where none does,
`doubts` asks the user.
"""

import re

import pandas as pd

from relatum.core.errors import listing
from relatum.data import names
from relatum.data.advice import line
from relatum.data.cells import YES, where
from relatum.data.reading import NEEDED
from relatum.data.rows import answers, doubts
from relatum.data.rows.episodes import NAMES_A_SCREEN, Episodes, Kind, screen_columns
from relatum.data.rows.export import Export

NAMES_A_MISS = re.compile(r"time.?d?.?out|time.?limit|miss|no.?resp|slow|\blate|deadline", re.I)


def drop_other_screens(export: Export) -> None:
    answers.stand_in(export)
    answers.account_for_answers(export)
    _drop_empty(export)
    for misses_too in (False, True):
        for header in screen_columns(export):
            _drop_named(export, header, misses_too)
    _drop_never_chosen(export)
    if export.problems.reading.unanswered == "drop":
        text = export.text
        export.drop((text["kind"] != "observe") & (text["response_x"] == ""), "no response")
    if export.text.empty:
        export.problems.refuse("no row is an answered trial")
    _settle_targets(export)
    doubts.raise_about_screens(export)


def _drop_empty(export: Export) -> None:
    blank = export.text[["item", "target_x", "response_x"]] == ""
    export.drop(blank.all(axis=1), "no item, right answer or response")
    items, lacking = export.text["item"], export.text["target_x"] == ""
    unasked = lacking & (~items.isin(items[~lacking].unique()) | (items == ""))
    shown = listing((repr(each[:30]) for each in items[unasked].unique() if each), 4)
    export.drop(unasked, "no right answer" + (f", as for {shown}" if shown else ""))
    text = export.text
    blank = (text["item"] == "") & (text["response_x"] == "") & (text["kind"] == "choice")
    export.drop(blank, "no item or response")
    if export.text.empty:
        export.problems.refuse("no row has an item and a right answer")


def _drop_named(export: Export, header: str, misses_too: bool) -> None:
    """A value such as `timeout` marks missed trials, unless each has a row of its own besides."""
    text, column = export.text, export.other(header)
    if column.nunique() < 2:
        return
    episodes = Episodes(text)
    kinds = episodes.kinds(column)
    if not (trials := episodes.real_choices([it for it in kinds if not _is_screen(it)])).any():
        return
    options = {*text.loc[trials, "response_x"].unique(), *text["target_x"].unique()} - {""}
    may_miss = export.problems.reading.unanswered == "wrong"

    def is_other(kind: Kind) -> bool:
        paired = episodes.go_with(kind.rows, trials, kind.value)
        if kind.responses > 1:  # a feedback screen may copy the response
            return paired and _is_screen(kind)
        if NAMES_A_MISS.search(kind.value):
            return misses_too and paired and bool(episodes.beside(kind.rows, trials).all())
        if paired or kind.responses:
            return paired or options.isdisjoint(text.loc[kind.rows, "response_x"].unique())
        if may_miss or episodes.fill_gaps(kind.rows, trials) or _marked_as_missed(export, kind):
            return False
        is_said = export.problems.reading.unanswered or kind.value in names.PRACTICE
        # A cross or a message goes with any right answer, and an item that is studied with its own.
        own = text[kind.rows].groupby(["participant", "item"])["target_x"].nunique()
        if episodes.has_target[kind.rows].all() and (own == 1).mean() > 0.9 and not is_said:
            _refuse_unanswered(export, header, kind, kinds)
        return True

    for kind in list(filter(is_other, kinds)):
        rows = pd.Series(kind.rows, text.index)[export.text.index]
        export.drop(rows, f"{header} is {kind.value!r}, which asks for no choice")


def _refuse_unanswered(export: Export, header: str, kind: Kind, kinds: list[Kind]) -> None:
    problems = export.problems
    meanings = {it.value: "choice" if it.responses > 1 else NEEDED for it in kinds}
    problems.refuse(
        f"nobody answered the {kind.rows.sum():,} rows with {kind.value!r} in {header}. If people "
        f"learnt from them, add{problems.columns_line({'kind': header})}"
        + problems.labels_line("kind", meanings | {kind.value: "observe"})
        + f"\n    Or else add{line('unanswered', 'drop', 'or wrong, if they are missed trials')}"
    )


def _is_screen(kind: Kind) -> bool:
    return bool(NAMES_A_SCREEN.search(kind.value))


def _marked_as_missed(export: Export, kind: Kind) -> bool:
    flags = (export.other(it)[kind.rows] for it in export.others if NAMES_A_MISS.search(it))
    return any(where(each, lambda text: text.casefold() in YES).all() for each in flags)


def _drop_never_chosen(export: Export) -> None:
    """A cross or a message is in the items' column, with each trial's right answer."""
    text = export.text
    is_choice = text["kind"] == "choice"
    rows = text.loc[is_choice, ["item", "target_x", "response_x"]].drop_duplicates()
    responses = rows["response_x"]
    chosen = (responses.isin(rows["target_x"]) & (responses != "")) | where(responses, str.isdigit)
    counts = rows.groupby("item").nunique()
    is_idle = (counts["target_x"] > 1) & (counts["response_x"] == 1)
    idle = counts.index[is_idle & ~chosen.groupby(rows["item"]).any()]
    if len(idle) < len(counts):
        shown = listing((repr(each[:30]) for each in idle), 4)
        export.drop(
            text["item"].isin(idle) & is_choice, f"the item is {shown}, which asks for no choice"
        )


def _settle_targets(export: Export) -> None:
    """lab.js records the right answer only with a response, so a missed trial has none."""
    for answered in (True, False) if (export.text["target_x"] == "").any() else ():
        episodes = Episodes(export.text)
        rows = episodes.is_choice & ~episodes.has_target & (episodes.answered == answered)
        if episodes.go_with(rows, episodes.answered & episodes.has_target):
            export.drop(rows, "no right answer, beside a row that has one")
    text, problems = export.text, export.problems
    missed = (text["kind"] == "choice") & (text["target_x"] == "") & (text["response_x"] == "")
    if not missed.any():
        return
    if not (screen_columns(export) or problems.reading.unanswered):
        advice = f"Add{doubts.UNANSWERED}"
        problems.at(text[missed], "target_x", "is empty, with no response", False, advice)
        problems.raise_any()
    for name in filter(text.__contains__, ("target_x", "target_y")):
        own = text[name].mask(text[name] == "").groupby([text["participant"], text["item"]])
        before, after = own.ffill(), own.bfill()
        text.loc[missed, name] = before.fillna(after)[missed].fillna("")
    problems.account.notes.append(
        f"{missed.sum():,} missed trials have no right answer, and took that of their item."
    )
