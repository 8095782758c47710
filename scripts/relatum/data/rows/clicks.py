"""Trials with several responses: a list of clicks in one cell, or a row for each attempt."""

import pandas as pd

from relatum.data.advice import line
from relatum.data.cells import listed, recoded, where
from relatum.data.formats.gathering import SPACE_BAR
from relatum.data.parsing.numbers import is_number
from relatum.data.rows.export import Export

RESPONSES = ("response_x", "response_y")
ADVICE = (
    "If people had to go on until they were right, the first counts. If they could change their "
    f"minds, the last does. Add{line('click', 'first', 'or last')}"
)


def choose(export: Export, is_trial: pd.Series) -> None:
    """Leave one response in each cell, with its time."""
    text, problems = export.text, export.problems
    if not {"target_x", "response_x"} <= set(text):
        return
    if not (click := problems.reading.click):
        for name in filter(text.__contains__, RESPONSES):
            several = is_trial & where(text[name], lambda it: len(set(listed(it) or ())) > 1)
            problems.at(text[several], name, "has several clicks", advice=ADVICE)
        problems.raise_any()

    def one(cell: str) -> str:
        entries = listed(cell)
        return cell if entries is None else ("", *entries)[-1 if click == "last" else bool(entries)]

    for name in filter(text.__contains__, (*RESPONSES, "rt")):
        text[name] = recoded(text[name], one)
    targets = set(text.loc[is_trial, "target_x"].unique())
    is_key = SPACE_BAR in set(text["target_x"].unique()) and not any(map(is_number, targets))
    space = "space" if is_key or not any(targets) else ""
    for name in ("target_x", "response_x"):
        text[name] = recoded(text[name], lambda it: space if it == SPACE_BAR else it)


def drop_attempts(export: Export) -> None:
    """Gorilla numbers them."""
    if not {"Attempt", "Zone Type"} <= set(export.others):
        return
    text, click = export.text, export.problems.reading.click
    again = where(export.other("Attempt"), lambda it: it.isdigit() and int(it) > 1)
    if not click:
        export.problems.at(text[again], "response_x", "is a second attempt", advice=ADVICE)
        export.problems.raise_any()
    followed = again.groupby(text["participant"]).shift(-1, fill_value=False)
    export.drop(followed if click == "last" else again, f"not a trial's {click} attempt")
