"""The options that each trial offered, and responses that are the numbers of their buttons."""

import json
from collections.abc import Sequence

import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.cells import APART, is_absent, listed, recoded, where
from relatum.data.columns import OFFERED
from relatum.data.parsing import numbers
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED

Buttons = tuple[str, ...]  # in their order on the screen


def by_trial(text: pd.DataFrame, problems: Problems) -> pd.Series | None:
    """From the trial's own row, or else from `options`, which a generalisation may go beyond."""
    reading = problems.reading
    fixed = [each if isinstance(each, str) else json.dumps(each) for each in reading.listed_options]
    if OFFERED not in text and not fixed:
        if reading.response_is not in (None, "option"):
            targets = sorted(set(text["target_x"].unique()) - {""})
            problems.refuse(f"`response_is` needs the buttons' order. {to_order(targets)}")
        return None
    own = text[OFFERED] if OFFERED in text else pd.Series("", text.index)
    is_usual = text["target_x"].isin(fixed) & (text["foil_x"] == "" if "foil_x" in text else True)
    is_usual |= text["kind"] != "generalise"
    return recoded(
        own.mask((own == "") & is_usual, APART.join(fixed)), lambda it: _split(it, fixed)
    )


def to_order(targets: Sequence[object]) -> str:
    """Advice that asks for the buttons' order. Only numbers suggest one by themselves."""
    if all(numbers.is_number(str(each)) for each in targets):
        return f"Add, in the order of the buttons{line('options', list(targets))}"
    unknown = line("options", [NEEDED] * len(targets))
    return f"Put {listing(targets, 40)} in the order of the buttons, in{unknown}"


def _split(cell: str, named: list[str]) -> Buttons:
    entries = cell.split(APART) if APART in cell else listed(cell)
    if entries is None:
        entries = cell.split(max("|;, ", key=cell.__contains__))
    return tuple(it for it in map(str.strip, entries) if it in named or not is_absent(it))


def read_numbers(text: pd.DataFrame, shown: pd.Series, problems: Problems) -> None:
    """Where buttons have names, a target that is a number is a button's too."""
    orders = [each for each in shown.unique() if each]
    named = not any(map(numbers.is_number, set().union(*orders)))
    pressed = text.loc[where(shown, len) & (text["response_x"] != ""), "response_x"]
    if (first := _first_number(pressed, orders, named, problems)) is None:
        return
    for name in ("response_x", "target_x") if named else ("response_x",):
        pairs = pd.Series(list(zip(shown, text[name], strict=True)), text.index)
        found = recoded(pairs, lambda pair: _at(pair[0], pair[1], first))
        problems.at(text[found.isna()], name, f"is no button's number, counted from {first}")
        text[name] = found
    problems.raise_any()


def _first_number(
    pressed: pd.Series, orders: list[Buttons], named: bool, problems: Problems
) -> int | None:
    """That of the first button, or None if responses are options themselves."""
    if said := problems.reading.response_is:
        return None if said == "option" else int(said[-1])
    if not where(pressed, str.isdigit).mean() > 0.5:
        return None
    given, most = set(pressed.unique()), max(map(len, orders))
    is_shuffled = len(set(map(frozenset, orders))) < len(orders)
    if not named and not (is_shuffled and given <= set(map(str, range(most + 1)))):
        return None  # a number that is no option is refused later
    if not named or ("0" in given) == (str(most) in given):
        advice = line("response_is", "button_from_0", "or button_from_1, or option")
        problems.refuse(
            f"{problems.header('response_x')} may be the option that was chosen, or the number of "
            f"its button from 0 or from 1. Say which, with{advice}"
        )
    first = int("0" not in given)
    problems.account.notes.append(f"A response was taken as its button's number, from {first}.")
    return first


def _at(buttons: Buttons, number: str, first: int) -> str | None:
    if not buttons or not number.isdecimal():
        return number
    return buttons[place] if 0 <= (place := int(number) - first) < len(buttons) else None


def record(text: pd.DataFrame, shown: pd.Series, unplaced: bool, problems: Problems) -> None:
    """As a sorted list in JSON: of names, of numbers or of pairs of numbers."""
    has_y = "target_y" in text

    def place(button: str) -> float | tuple[float, float]:
        if not has_y:
            return numbers.parse(button, {"."})
        x, y = (numbers.parse(each, {"."}) for each in listed(button) or ())
        return x, y

    def as_json(buttons: Buttons) -> str:
        try:
            options = sorted(set(buttons if unplaced else map(place, buttons)))
        except ValueError:
            form = "[x, y]" if has_y else "numbers"
            problems.refuse(f"the targets are places, so {listing(buttons)} must be {form} too")
        return json.dumps(options, ensure_ascii=False) if options else ""

    text[OFFERED] = recoded(shown, as_json)
