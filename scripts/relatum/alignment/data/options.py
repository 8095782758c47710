"""What could be chosen on each trial, and which of that was the response and the feedback.

An option is a name or a place. Here both are still text, and a place with two axes is "x y".
"""

import json
from collections.abc import Callable

import pandas as pd

from relatum.alignment.data import numbers
from relatum.alignment.data.advice import line
from relatum.alignment.data.cells import (
    NO,
    YES,
    folded,
    is_absent,
    listed,
    plain_number,
    recoded,
    where,
    without_html,
)
from relatum.alignment.data.columns import OFFERED, axes_of
from relatum.alignment.data.problems import Problems
from relatum.alignment.data.rows.export import Export
from relatum.core.errors import listing

CHOSEN = ("target_x", "response_x", "foil_x", "feedback_x")
Buttons = tuple[str, ...]


def tidy_answers(export: Export) -> None:
    """Decide whether options are names, and empty the cells that hold none."""
    text = export.text
    targets = text.loc[text["item"] != "", "target_x"].value_counts()
    words = targets[[each.casefold() not in numbers.MISSING for each in targets.index]]
    numeric = words[[numbers.is_number(each) for each in words.index]].sum()
    has_y = "target_y" in text and not where(text["target_y"], is_absent).all()
    export.unplaced = not has_y and (export.unplaced or numeric < words.sum() / 2)
    # PsychoPy's right answer on a no-go trial is None, and "." may be a key.
    names = {each.casefold() for each in targets.index if not is_absent(each)}
    missing = numbers.MISSING - names if numeric < words.sum() / 2 else numbers.MISSING
    for name in filter(text.__contains__, CHOSEN[:3]):
        text[name] = recoded(text[name], lambda it: "" if it.casefold() in missing else it)
    if "none" not in missing:
        withheld = next(each for each in targets.index if each.casefold() == "none")
        export.withheld = withheld


def resolve(export: Export) -> None:
    """Give each option one spelling, and turn the numbers of buttons into their options."""
    text, problems = export.text, export.problems
    if export.withheld:
        text.loc[(text["response_x"] == "") & (text["kind"] != "observe"), "response_x"] = (
            export.withheld
        )
    buttons = _buttons(text, problems)
    if "target_y" not in text:
        name_of = _speller(text, buttons, export.unplaced, problems)
        for name in filter(text.__contains__, CHOSEN):
            text[name] = recoded(text[name], name_of)
        if buttons is not None:
            buttons = _each(buttons, lambda it: tuple(map(name_of, it)))
            _from_button_numbers(text, buttons, problems)
    if buttons is None and problems.reading.response_is not in (None, "option"):
        targets = sorted(set(text["target_x"].unique()) - {""})
        problems.refuse(f"`response_is` needs the buttons' order. Add{line('options', targets)}")
    if buttons is not None:
        has_y = "target_y" in text
        text[OFFERED] = _each(buttons, lambda it: _as_json(it, export.unplaced, has_y, problems))
    if "feedback_x" in text:
        _feedback(text, problems)


def _each(buttons: pd.Series, function: Callable[[Buttons], object]) -> pd.Series:
    return recoded(buttons, function)  # type: ignore[arg-type]


def _split(cell: str) -> Buttons:
    entries = cell.split("\0") if "\0" in cell else listed(cell)
    if entries is None:
        entries = cell.split(max("|;, ", key=cell.__contains__))
    return tuple(each.strip() for each in entries if not is_absent(each.strip()))


def _buttons(text: pd.DataFrame, problems: Problems) -> pd.Series | None:
    """In their order on the screen. A generalisation trial has those of its own row alone."""
    fixed = tuple(
        each if isinstance(each, str) else json.dumps(each)
        for each in problems.reading.options or ()
    )
    if OFFERED not in text and not fixed:
        return None
    own = text[OFFERED] if OFFERED in text else pd.Series("", text.index)
    for_all = (text["kind"] != "generalise") | text["target_x"].isin(fixed)
    if "foil_x" in text:
        for_all &= text["foil_x"] == ""
    return recoded(own.mask((own == "") & for_all, "\0".join(fixed)), _split)


def _speller(
    text: pd.DataFrame, buttons: pd.Series | None, unplaced: bool, problems: Problems
) -> Callable[[str], str]:
    """Targets that differ only in letter case are one option, unless someone has both."""
    shown = [] if buttons is None else [each for row in buttons.unique() for each in row]
    given = [each for name in CHOSEN if name in text for each in text[name].value_counts().index]
    short = without_html([*given, *shown])
    own = text[["participant", "item", "target_x"]].drop_duplicates()
    own = own.assign(
        key=recoded(own["target_x"], folded), exact=recoded(own["target_x"], plain_number)
    )
    mixed = own.groupby(["participant", "item"])[["key", "exact"]].nunique()
    by_person = own.groupby("participant")[["key", "exact"]].nunique()
    keeps_case = (by_person["key"] < by_person["exact"]).mean() > 0.5 and mixed["key"].equals(
        mixed["exact"]
    )
    key = plain_number if keeps_case else folded
    spellings: dict[str, str] = {}
    for each in [*given, *shown]:
        spellings.setdefault(key(short[each]), plain_number(short[each]))
    if not unplaced and buttons is None:
        return lambda it: it
    return lambda it: spellings[key(short[it])]


def _from_button_numbers(text: pd.DataFrame, buttons: pd.Series, problems: Problems) -> None:
    reading, shown = problems.reading, {each for row in buttons.unique() for each in row}
    has_buttons = (buttons.map(len) > 0) & (text["response_x"] != "")
    pressed = text.loc[has_buttons, "response_x"]
    named = not any(map(numbers.is_number, shown))
    if reading.response_is == "option" or pressed.empty:
        return
    if reading.response_is:
        first = int(reading.response_is[-1])
    elif not where(pressed, str.isdigit).mean() > 0.5:
        return
    elif not named and len({tuple(sorted(row)) for row in buttons.unique()}) == buttons.nunique():
        return  # never shuffled, so a button's number that is no option shows later
    else:
        places = set(pressed.unique())
        most = str(max(map(len, buttons.unique())))
        if not named and shown >= places and not places <= set(map(str, range(int(most) + 1))):
            return
        if not named or ("0" in places) == (most in places):
            advice = line("response_is", "button_from_0", "or button_from_1, or option")
            problems.refuse(
                f"{problems.header('response_x')} may be the option that was chosen, or the number "
                f"of its button from 0 or from 1. Say which, with{advice}"
            )
        first = int("0" not in places)
        problems.account.notes.append(f"A response was taken as its button's number, from {first}.")
    for name in ("response_x", "target_x") if named else ("response_x",):
        pairs = pd.Series(list(zip(buttons, text[name], strict=True)), text.index)
        text[name] = recoded(pairs, lambda it: _at(it[0], it[1], first))  # type: ignore[arg-type]
        lost = text[name].str.startswith("\0")
        text[name] = text[name].str.lstrip("\0").astype(object)
        problems.at(text[lost], name, f"is no button's number, counted from {first}")
    problems.raise_any()


def _at(buttons: Buttons, number: str, first: int) -> str:
    if not buttons or not number.isdigit():
        return number
    return buttons[place] if 0 <= (place := int(number) - first) < len(buttons) else f"\0{number}"


def _as_json(buttons: Buttons, unplaced: bool, has_y: bool, problems: Problems) -> str:
    try:
        if unplaced or not buttons:
            return json.dumps(sorted(set(buttons)), ensure_ascii=False) if buttons else ""
        places = [(listed(each) or []) if has_y else [each] for each in buttons]
        if any(len(each) != 1 + has_y for each in places):
            raise ValueError
        found = {tuple(numbers.parse(it, {"."}) for it in each) for each in places}
        return json.dumps(sorted(found) if has_y else sorted(x for (x,) in found))
    except ValueError:
        form = "[x, y]" if has_y else "numbers"
        problems.refuse(f"the targets are places, so {listing(buttons)} must be {form} too")
        raise


def _feedback(text: pd.DataFrame, problems: Problems) -> None:
    """The column holds the option that was shown as right, or says whether the target was."""
    given, targets = recoded(text["feedback_x"], folded), axes_of("target", text)
    options = set(recoded(text["target_x"], folded).unique())
    values = set(given.unique()) - numbers.MISSING - {"no"}
    is_flag = values <= {*YES, *NO, "shown"} and (len(options) > 2 or not values <= options)
    shown = given.isin({*YES, "shown"} if is_flag else {"shown", "yes"} - options)
    absent = given.isin({*NO, *numbers.MISSING} if is_flag else {"no", *numbers.MISSING} - options)
    right = text["target_x"] == text["response_x"]
    answered = text["response_x"] != ""
    is_verdict = is_flag and (shown == right)[answered].all() and right[answered].nunique() > 1
    known = given.isin(options | set(recoded(text["response_x"], folded).unique())) | (
        "feedback_y" in text
    )
    unknown = ~(shown | absent | known) | (
        is_verdict and not problems.reading.labels.get("feedback")
    )
    labels = dict.fromkeys(text.loc[unknown, "feedback_x"].unique()[:8], "shown")
    problems.at(
        text[unknown],
        "feedback_x",
        "is neither the option that was shown as right, nor `shown` or `none`",
        advice=f"Say which each is, in{problems.labels_line('feedback_x', labels)}",
    )
    problems.raise_any()
    for target, name in zip(targets, ("feedback_x", "feedback_y"), strict=False):
        own = text[name] if name in text else pd.Series("", text.index)
        text[name] = own.mask(shown, text[target]).mask(absent, "").astype(object)
