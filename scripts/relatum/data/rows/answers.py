"""Answers with no right one, and answers in a column that is not read. None is lost unasked."""

import pandas as pd

from relatum.core.errors import listing
from relatum.data import names
from relatum.data.cells import recoded, where
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import MISSING
from relatum.data.reading import NEEDED
from relatum.data.rows.episodes import NAMES_A_SCREEN, Episodes, screen_columns
from relatum.data.rows.export import Export

FEWEST = 4  # answers of one person, where a consent form or a question of age gives fewer
# While rows are picked, these stand for the item and the target of a trial that has none.
NO_ITEM, NO_TARGET = " ", "\x1e"


def stand_in(export: Export) -> None:
    """Where the task has no items or no right answers, mark the rows that may be trials."""
    text = export.text
    absent = [name for name in ("item", "target_x") if name not in export.sources]
    if not absent or export.scores_only:
        return
    is_trial = (text.filter(["response_x", "reward", "target_x"]) != "").any(axis=1)
    is_alike = pd.Series(True, text.index)
    for column in map(export.other, screen_columns(export)):
        is_alike &= column.isin(column[is_trial].unique())
    is_placed = (text.filter(list({"block", "trial", "item", "target_x"} - {*absent})) != "").all(
        axis=1
    )
    for name in absent:
        mark = NO_ITEM if name == "item" else NO_TARGET
        text.loc[is_trial | (is_alike & is_placed), name] = mark


def without_stand_ins(export: Export) -> None:
    """Adds whether each trial is `unscored`."""
    text = export.text
    text["unscored"] = text["target_x"] == NO_TARGET
    text["target_x"] = text["target_x"].mask(text["unscored"], "")
    if "target_x" in export.sources or export.scores_only:
        return
    # No right answer shows which rows are trials, so they must all be of one kind.
    decided = set(map(canonical, export.problems.reading.keep))
    for header in _plugins(export):
        kinds = export.other(header)[text["response_x"] != ""].unique()
        if len(kinds) > 1 and canonical(header) not in decided:
            export.problems.refuse(
                f"the answered rows have {listing(kinds)} in {header}. Name those that are trials, "
                f"in{export.problems.keep_line(header, [NEEDED])}"
            )


def _plugins(export: Export) -> list[str]:
    """The columns that name a kind of screen, rather than a phase of the task."""
    phases = names.containing("phase|stage|part|display|procedure|counter|number")
    return [header for header in screen_columns(export) if header not in phases]


def account_for_answers(export: Export) -> None:
    """Before any row is dropped as another screen."""
    text = export.text
    counts = text["kind"] != "observe"
    for header in screen_columns(export):
        counts &= ~where(export.other(header), _is_no_trial)
    _in_other_columns(export, counts & (text["response_x"] == ""))
    _with_no_target(export, counts & (text["target_x"] == ""))
    export.problems.raise_any()


def _is_no_trial(screen: str) -> bool:
    return bool(NAMES_A_SCREEN.search(screen)) or screen in names.ASIDE or screen in names.PRACTICE


def _are_choices(answers: pd.Series, people: pd.Series) -> bool:
    """Whether someone gave several, and not just the one key that turns a page."""
    own = answers.groupby(people).agg(["size", "nunique"])
    return bool(((own["size"] >= FEWEST) & (own["nunique"] > 1)).any())


def _filled(column: pd.Series) -> pd.Series:
    return column[~where(column, lambda it: it.casefold() in {*MISSING, "[]"})]


def _in_other_columns(export: Export, unanswered: pd.Series) -> None:
    text, problems = export.text, export.problems
    for header in export.others:
        if header not in names.MAY_HOLD_ANSWERS or _is_no_trial(header):
            continue
        given = _filled(export.other(header)[unanswered])
        if _are_choices(recoded(given, str), text["participant"]):
            problems.ask(
                "dropped_answers",
                f"{len(given):,} rows have an answer in {header}, and none in "
                f"{problems.header('response_x')}. If they are trials, list both headers, and do "
                "the same for their right answers and times, in"
                + problems.columns_line(
                    {"response_x": [*export.sources.get("response_x", []), header]}
                ),
                "If they are no trials",
            )


def _with_no_target(export: Export, rows: pd.Series) -> None:
    """They stay as trials, unless they may be ratings or have a right answer elsewhere."""
    text, problems = export.text, export.problems
    answered = rows & (text["response_x"] != "")
    is_option = text["response_x"].isin(
        [*text["target_x"].unique(), *problems.reading.listed_options]
    )
    by_item = text["response_x"].where(answered).groupby(text["item"])
    varies = (by_item.transform("nunique") > 1) & (text["item"] != "")
    is_said = rows & (text["kind"] == "generalise") & (text["item"] != "")
    chosen = answered & (is_option | varies) & ~is_said
    if "dropped_answers" in problems.reading.confirmed:
        return
    if _are_choices(text.loc[chosen, "response_x"], text["participant"]):
        if doubt := _doubt(export, chosen, is_option):
            first = text[chosen].iloc[0]
            problems.ask(
                "unscored_trials",
                f"{chosen.sum():,} answered rows have no right answer in "
                f"{problems.header('target_x')}, first in {first['file']}, row {first['row']}. "
                f"{doubt}. To leave them out, add{problems.confirming('dropped_answers')}",
                "If they are trials with no right answer",
            )
        # A page of instructions is shown once, and is turned by one key.
        is_once = by_item.transform("count") <= text["participant"].nunique()
        chosen &= varies | ~is_once | (not screen_columns(export))
        is_new = ~text["item"].isin(text.loc[text["target_x"] != "", "item"].unique())
        is_said |= chosen | (rows & is_new & text["item"].isin(text.loc[chosen, "item"].unique()))
    text.loc[is_said, "target_x"] = NO_TARGET


def _doubt(export: Export, chosen: pd.Series, is_option: pd.Series) -> str:
    text, episodes = export.text, Episodes(export.text)
    for header in export.others:
        is_target = any(header in each for each in names.TARGETS) and header not in names.SCORE
        if is_target and len(_filled(export.other(header)[chosen])):
            return f"If theirs is in {header}, list both headers under `columns`"
    if not is_option[chosen].all():
        return "Their answers are not all options. If a word such as NA is one, list `options`"
    scored = text["target_x"] != ""
    if episodes.go_with(chosen.to_numpy(), episodes.answered & scored.to_numpy()):
        return "Each stands beside a trial of the same item, as a rating would"
    for header in _plugins(export):
        if not export.other(header)[chosen].isin(export.other(header)[scored].unique()).all():
            return f"They have another {header} than the trials"
    return ""
