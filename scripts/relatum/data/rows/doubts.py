"""Rows that may be no trials, where the file does not settle it. The user is asked."""

import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.parsing.headers import canonical
from relatum.data.rows import practice
from relatum.data.rows.answers import FEWEST
from relatum.data.rows.episodes import Episodes, screen_columns
from relatum.data.rows.export import Export

MANY_MISSED, MANY_BLANK = 0.1, 0.45  # of the choice trials, and of typed ones
UNANSWERED = line("unanswered", "drop", "or wrong, if they are missed trials")


def raise_about_screens(export: Export) -> None:
    episodes, reading = Episodes(export.text), export.problems.reading
    decided = set(map(canonical, reading.keep))
    named = screen_columns(export)
    headers = [it for it in dict.fromkeys([*named, *export.others]) if canonical(it) not in decided]
    practice.refuse(export, headers)
    for header in headers:
        _rows_of_one_trial(export, episodes, header, header in named)
    if not reading.unanswered:
        _unanswered(export, episodes)


def _rows_of_one_trial(export: Export, episodes: Episodes, header: str, is_named: bool) -> None:
    """Rows with various responses, such as ratings, are doubted only in a column of screens."""
    text, problems = export.text, export.problems
    kinds = episodes.kinds(export.other(header))
    trials = episodes.real_choices(kinds)
    open_to_doubt = {0: not problems.reading.unanswered, 1: True, 2: is_named}
    doubted = [
        kind
        for kind in kinds
        if open_to_doubt[kind.responses]
        and kind.rows.sum() >= FEWEST
        and episodes.go_with(kind.rows, trials & ~kind.rows, kind.value)
    ]
    if not doubted:
        return
    right = (text["target_x"] == text["response_x"]).to_numpy()
    best = max(kinds, key=lambda kind: (kind.responses, right[kind.rows].mean())).value
    others = [kind.value for kind in doubted if kind.value != best]
    problems.refuse(
        f"the rows with {listing((repr(it[:30]) for it in others), 4)} in {header} each stand "
        "beside another row of the same item. If they are other screens of one trial, such as "
        "fixation, feedback or a rating, add"
        + problems.keep_line(header, [kind.value for kind in kinds if kind.value not in others])
        + "\n    If all are trials, list every value there."
    )


def _unanswered(export: Export, episodes: Episodes) -> None:
    problems, missed = export.problems, episodes.is_choice & ~episodes.answered
    rightly = (export.text["target_x"] == export.withheld).to_numpy()
    share = (missed & ~rightly).sum() / max(episodes.is_choice.sum(), 1)
    words = (
        f"{missed.sum():,} of {episodes.is_choice.sum():,} choice trials have no response in "
        f"{problems.header('response_x')}, and would count as missed. If some responses are in "
        "another column, list both under `columns`. If people only watched, map `kind`. If these "
        f"are fixation or feedback rows, `keep` the others, or add{UNANSWERED}"
    )
    most = MANY_BLANK if problems.reading.options == "open" else MANY_MISSED
    # Where nearly everyone misses the same trials, these asked for no answer.
    who = export.text["participant"]
    by_place = pd.Series(missed & ~rightly, who.index).groupby(who.groupby(who).cumcount())
    is_planned = ((by_place.mean() > 0.9) & (by_place.size() >= 4)).any()
    if share > most or is_planned or episodes.go_with(missed, episodes.answered):
        problems.refuse(words)
