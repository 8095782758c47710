"""Options while they are still text: whether they are names or places, and their spelling."""

from collections.abc import Callable

import pandas as pd

from relatum.data import buttons, feedback, rewards
from relatum.data.cells import folded, is_absent, plain_number, recoded, where, without_html
from relatum.data.columns import OTHER
from relatum.data.parsing import numbers
from relatum.data.rows.export import Export

CHOSEN = ("target_x", "response_x", "foil_x")


def tidy_answers(export: Export) -> None:
    """Decide whether options are names, and empty the cells that hold none."""
    text = export.text
    has_items, has_targets = ((text[name] != "").any() for name in ("item", "target_x"))
    targets = text.loc[
        (text["item"] != "") | ~has_items, "target_x" if has_targets else "response_x"
    ]
    given = targets[~where(targets, lambda it: it.casefold() in numbers.MISSING)]
    are_words = where(given, numbers.is_number).mean() < 0.5
    has_y = "response_y" in text and not where(text["response_y"], is_absent).all()
    has_y |= "target_y" in text and not where(text["target_y"], is_absent).all()
    is_open = export.problems.reading.options == "open"
    export.unplaced = not has_y and (export.unplaced or are_words or is_open)
    listed = {str(each).casefold() for each in export.problems.reading.listed_options} - {""}
    missing = (
        numbers.MISSING - listed - (_options_that_look_missing(text, given) if are_words else set())
    )
    for name in filter(text.__contains__, CHOSEN):
        text[name] = recoded(text[name], lambda it: "" if it.casefold() in missing else it)
    # PsychoPy's right answer on a no-go trial is None, where Pavlovia leaves the response empty.
    if not where(text["response_x"], lambda it: it.casefold() == "none").any():
        export.withheld = next(
            (it for it in text["target_x"].unique() if it.casefold() == "none"), ""
        )


def _options_that_look_missing(text: pd.DataFrame, targets: pd.Series) -> set[str]:
    """A word such as None is one if it is the right answer where people also chose others."""
    options = set(map(folded, targets.unique()))
    asked = where(text["response_x"], lambda it: folded(it) in options) & (text["item"] != "")
    return {each.casefold() for each in text.loc[asked, "target_x"].unique() if not is_absent(each)}


def resolve(export: Export) -> None:
    """Give each option one spelling, and settle each trial's buttons, response and feedback."""
    text, problems = export.text, export.problems
    if export.withheld:
        unanswered = (text["response_x"] == "") & (text["kind"] != "observe")
        text.loc[unanswered, "response_x"] = export.withheld
    shown, typed = buttons.by_trial(text, problems), text["response_x"].copy()
    if export.unplaced or (shown is not None and "target_y" not in text):
        names = [name for name in (*CHOSEN, "feedback_x") if name in text]
        spell = _speller(text, names, set() if shown is None else set().union(*shown.unique()))
        for name in names:
            text[name] = recoded(text[name], spell)
        if shown is not None:
            shown = recoded(shown, lambda each: tuple(map(spell, each)))
            buttons.read_numbers(text, shown, problems)
    if problems.reading.options == "open":
        text["typed"] = typed
        is_other = ~text["response_x"].isin(["", *text["target_x"].unique()])
        text["response_x"] = text["response_x"].mask(is_other, OTHER)
    if shown is not None:
        buttons.record(text, shown, export.unplaced, problems)
    if "feedback_x" in text:
        feedback.resolve(text, problems)
    rewards.resolve(text, shown, problems)


def _speller(text: pd.DataFrame, names: list[str], shown: set[str]) -> Callable[[str], str]:
    """Letter case counts only if it tells most people's targets apart, as with A and a."""
    targets = text[["participant", "target_x"]].drop_duplicates()
    exact, loose = (
        recoded(targets["target_x"], key).groupby(targets["participant"]).nunique()
        for key in (plain_number, folded)
    )
    key = plain_number if (loose < exact).mean() > 0.5 else folded
    given = [each for name in names for each in text[name].value_counts().index] + sorted(shown)
    short, spellings = without_html(given), {}
    for each in reversed(given):  # so that the commonest target's spelling stands
        spellings[key(short[each])] = plain_number(short[each])
    return lambda it: spellings[key(short[it])]
