"""Answers that would be lost: on rows with no right answer, or in a column that is not read."""

import pandas as pd

from relatum.core.errors import listing
from relatum.data import names
from relatum.data.cells import recoded, where
from relatum.data.parsing.numbers import MISSING
from relatum.data.rows.episodes import NAMES_A_SCREEN, screen_columns
from relatum.data.rows.export import Export

FEWEST = 4  # answers of one person, where a consent form or a question of age gives fewer
MEANT = "If they are no trials"


def refuse_to_lose(export: Export) -> None:
    """Before any row is dropped as another screen."""
    text = export.text
    counts = text["kind"] != "observe"
    for header in screen_columns(export):
        counts &= ~where(export.other(header), _is_no_trial)
    _in_other_columns(export, counts & (text["response_x"] == ""))
    _with_no_target(export, counts & (text["target_x"] == "") & (text["response_x"] != ""))
    export.problems.raise_any()


def _is_no_trial(screen: str) -> bool:
    return bool(NAMES_A_SCREEN.search(screen)) or screen in names.ASIDE or screen in names.PRACTICE


def _are_choices(answers: pd.Series, people: pd.Series) -> bool:
    """Whether someone gave several, and not just the one key that turns a page."""
    own = answers.groupby(people).agg(["size", "nunique"])
    return bool(((own["size"] >= FEWEST) & (own["nunique"] > 1)).any())


def _in_other_columns(export: Export, unanswered: pd.Series) -> None:
    text, problems = export.text, export.problems
    for header in export.others:
        if header not in names.MAY_HOLD_ANSWERS or _is_no_trial(header):
            continue
        given = export.other(header)[unanswered]
        given = given[~where(given, lambda it: it.casefold() in {*MISSING, "[]"})]
        if _are_choices(recoded(given, str), text["participant"]):
            both = [*export.sources["response_x"], header]
            problems.ask(
                "dropped_answers",
                f"{len(given):,} rows have an answer in {header}, and none in "
                f"{problems.header('response_x')}. If they are trials, list both headers, and do "
                f"the same for their right answers and times, in"
                + problems.columns_line({"response_x": both}),
                MEANT,
            )


def _with_no_target(export: Export, rows: pd.Series) -> None:
    text, problems = export.text, export.problems
    # Each page of instructions has an answer of its own, so the answers must be among the options,
    # or differ for one item.
    is_option = text["response_x"].isin(text["target_x"].unique())
    varies = text["response_x"].where(rows).groupby(text["item"]).transform("nunique") > 1
    chosen = text[rows & (is_option | (varies & (text["item"] != "")))]
    if not _are_choices(chosen["response_x"], chosen["participant"]):
        return
    first, items = chosen.iloc[0], [each[:30] for each in chosen["item"].unique() if each]
    problems.ask(
        "dropped_answers",
        f"{len(chosen):,} answered rows have no right answer in {problems.header('target_x')}, "
        f"first in {first['file']}, row {first['row']}"
        + (f". Their items are {listing(map(repr, items), 4)}" if items else "")
        + ". If their right answers are in another column, list both under `columns`. If a word "
        "such as NA is one, list all the options under `options`.",
        "To leave them out",
    )
