"""Rows that are no trials: instructions, fixation, feedback, and what contains them.

Programs copy a trial's item and right answer to each of its screens, so that a screen with no
response looks like a missed trial. A column that names the screens settles that. Where none does,
and such rows go with the answered ones, the user is asked.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.alignment.data.advice import line
from relatum.alignment.data.cells import folded, recoded, where
from relatum.alignment.data.columns import canonical
from relatum.alignment.data.rows.export import Export
from relatum.core.errors import listing

NAMES_SCREENS = re.compile(
    r"(trial|sender|zone|response|event|screen|row)_?type|(test|trial|exp|experiment)_?(part|stage)"
    r"|(screen|component|zone|routine|task|event)(_?name)?|screen_(number|counter)"
    r"|sender|display|phase|part|stage|procedure"
)
NAMES_A_MISS = re.compile(r"time.?d?.?out|time.?limit|miss|no.?resp|slow|late|deadline", re.I)
PRACTICE = re.compile(r"practi[cs]e|warm.?up", re.I)
MOST_KINDS = 30  # of rows, in one column
MANY_MISSED, TOO_MANY_MISSED = 0.1, 0.45  # of the choice trials
EITHER = line("unanswered", "drop", "or wrong, if they are missed trials")


class Choices:
    """The rows that may be choice trials. An episode is a run of them with one person and item."""

    def __init__(self, export: Export) -> None:
        text = export.text
        self.is_choice = (text["kind"] == "choice").to_numpy()
        self.has_target = (text["target_x"] != "").to_numpy()
        self.answered = (text["response_x"] != "").to_numpy() & self.is_choice
        self.response = pd.factorize(text["response_x"])[0]
        keys = np.stack([pd.factorize(text[name])[0] for name in ("participant", "item")])
        self.episode = np.r_[0, np.diff(keys).any(0).cumsum()]

    def beside(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each of these rows, whether its episode has one of the others besides."""
        return np.bincount(self.episode, others)[self.episode[rows]] > others[rows]

    def go_with(self, rows: np.ndarray, trials: np.ndarray) -> bool:
        """Whether nearly all these rows do, and by far more often than trials with each other."""
        if not (n := rows.sum()) or not trials.any():
            return False
        share, chance = (
            self.beside(rows, trials).mean(),
            max(self.beside(trials, trials).mean(), 0.1),
        )
        return bool(share >= 0.9 and share - chance > 3.5 * np.sqrt(chance * (1 - chance) / n))


class Kind(NamedTuple):
    """The rows with one value of a column."""

    value: str
    rows: np.ndarray
    responses: int  # distinct ones to a question with a right answer: none, one, or two and more


def _kinds(column: pd.Series, choices: Choices) -> list[Kind]:
    codes, values = pd.factorize(column)
    present = np.flatnonzero(np.bincount(codes[choices.is_choice]))
    if not 1 < len(present) <= MOST_KINDS:
        return []
    scored = choices.answered & choices.has_target
    ends = pd.Series(choices.response[scored]).groupby(codes[scored]).agg(["min", "max"])
    varied = (1 + (ends["min"] != ends["max"])).to_dict()
    return [Kind(values[i], (codes == i) & choices.is_choice, varied.get(i, 0)) for i in present]


def _trials_among(kinds: list[Kind], choices: Choices) -> np.ndarray:
    return np.any([np.zeros_like(choices.answered)] + [k.rows for k in kinds if k.responses > 1], 0)


def _screen_columns(export: Export) -> list[str]:
    return [name for name in export.others if NAMES_SCREENS.fullmatch(canonical(name))]


def drop_other_screens(export: Export) -> None:
    _drop_empty(export)
    setting = export.problems.reading.unanswered
    for misses_too in (False, True):
        for header in _screen_columns(export):
            _drop_named(export, header, misses_too)
    _drop_never_chosen(export)
    if setting == "drop":
        unanswered = (export.text["kind"] != "observe") & (export.text["response_x"] == "")
        export.drop(unanswered, "have no response")
    _settle_targets(export)
    if not export.text.empty:
        _ask(export, about_unanswered=setting is None)


def _drop_empty(export: Export) -> None:
    text = export.text
    no_item, no_target, no_response = (text[it] == "" for it in ("item", "target_x", "response_x"))
    export.drop(no_item & no_target & no_response, "have no item, right answer or response")
    text = export.text
    asked = text.loc[text["target_x"] != "", "item"].unique()
    unasked = (text["target_x"] == "") & (~text["item"].isin(asked) | (text["item"] == ""))
    shown = listing((repr(it[:30]) for it in text.loc[unasked, "item"].unique() if it), 4)
    export.drop(unasked, "have no right answer" + (f", and show {shown}" if shown else ""))
    text = export.text
    blank = (text["item"] == "") & (text["response_x"] == "") & (text["kind"] == "choice")
    export.drop(blank, "have no item or response")
    if export.text.empty:
        export.problems.refuse("no row has an item and a right answer")


def _drop_named(export: Export, header: str, misses_too: bool) -> None:
    """A value such as `timeout` marks missed trials, unless each has a row of its own besides."""
    choices, problems = Choices(export), export.problems
    kinds = _kinds(export.other(header), choices)
    if not (trials := _trials_among(kinds, choices)).any():
        return
    index, options = export.text.index, set(export.text.loc[trials, "response_x"].unique())
    options |= set(export.text["target_x"].unique())
    text = export.text
    for value, rows, responses in kinds:
        if responses > 1:
            continue
        paired = choices.go_with(rows, trials)
        if NAMES_A_MISS.search(value):
            other = misses_too and paired and choices.beside(rows, trials).all()
        elif responses:
            other = paired or not options & (set(text.loc[rows, "response_x"]) - {""})
        else:
            other = paired or problems.reading.unanswered != "wrong"
        if not other:
            continue
        export.drop(
            pd.Series(rows, index)[export.text.index],
            f"have {value!r} in {header}, which asks for no choice",
        )
        if (
            not paired
            and not responses
            and choices.has_target[rows].all()
            and not PRACTICE.search(value)
        ):
            problems.account.warnings.append(
                f"Nobody answered the {rows.sum():,} rows with {value!r} in {header}, so they were "
                "dropped. If people learnt from them, map `kind` and label them `observe`. If they "
                f"are missed trials, add{line('unanswered', 'wrong')}"
            )


def _drop_never_chosen(export: Export) -> None:
    """A cross or a message is mapped as the item, and has the trial's right answer."""
    text = export.text
    rows = text.loc[text["kind"] == "choice", ["item", "target_x", "response_x"]].drop_duplicates()
    rows = rows.assign(
        answered=rows["response_x"].isin(rows["target_x"]) | where(rows["response_x"], str.isdigit)
    )
    rows["answered"] &= rows["response_x"] != ""
    items = rows.groupby("item").agg(
        targets=("target_x", "nunique"),
        responses=("response_x", "nunique"),
        answered=("answered", "any"),
    )
    idle = items.index[(items["targets"] > 1) & (items["responses"] == 1) & ~items["answered"]]
    if 0 < len(idle) < len(items):
        shown = listing((repr(each[:30]) for each in idle), 4)
        export.drop(
            text["item"].isin(idle) & (text["kind"] == "choice"),
            f"show {shown}, which asks for no choice",
        )


def _settle_targets(export: Export) -> None:
    """lab.js records the right answer only with a response, so a missed trial has none."""
    choices, index = Choices(export), export.text.index
    trials, lacking = choices.answered & choices.has_target, choices.is_choice & ~choices.has_target
    for rows in (lacking & choices.answered, lacking & ~choices.answered):
        if choices.go_with(rows, trials):
            export.drop(
                pd.Series(rows, index)[export.text.index],
                "have no right answer, beside a row that has",
            )
    text, problems = export.text, export.problems
    missed = (text["kind"] == "choice") & (text["target_x"] == "") & (text["response_x"] == "")
    if not missed.any():
        return
    if not (_screen_columns(export) or problems.reading.unanswered):
        problems.at(text[missed], "target_x", "is empty, with no response", False, f"Add{EITHER}")
        problems.raise_any()
    for name in filter(text.__contains__, ("target_x", "target_y")):
        own = text[name].mask(text[name] == "").groupby([text["participant"], text["item"]])
        before, after = own.ffill(), own.bfill()
        agreed = before.fillna(after).where(before.isna() | after.isna() | (before == after))
        text.loc[missed, name] = agreed[missed].fillna("")
    problems.account.notes.append(
        f"{missed.sum():,} missed trials have no right answer, and took that of their item."
    )


def _ask(export: Export, about_unanswered: bool) -> None:
    choices, problems = Choices(export), export.problems
    for header, kinds, rows, what in _doubts(export, choices, about_unanswered):
        best = max(kinds, key=lambda it: (it.responses, _agreement(export, it.rows)))
        values = [it.value for it in kinds if it is best or not (it.rows & rows).any()]
        problems.refuse(
            f"{rows.sum():,} rows {what}, each beside another row of the same item. If they are "
            f"other screens of one trial, such as fixation, feedback or a rating, add"
            f"{problems.keep_line(header, values)}\n    If all are trials, list every value there"
        )
    missed = choices.is_choice & ~choices.answered
    share = missed.sum() / max(choices.is_choice.sum(), 1)
    words = (
        f"{missed.sum():,} of {choices.is_choice.sum():,} choice trials have no response in "
        f"{problems.header('response_x')}"
    )
    causes = (
        "If some responses are in another column, list both under `columns`. If people only "
        "watched, map `kind`. If these are fixation or feedback rows, `keep` the others, or add"
    )
    if about_unanswered and (share > TOO_MANY_MISSED or choices.go_with(missed, choices.answered)):
        problems.refuse(f"{words}. {causes}{EITHER}")
    if about_unanswered and share > MANY_MISSED:
        problems.suspect(f"{words}, and count as wrong. {causes}{EITHER}")
    _warn_of_practice(export)


def _doubts(
    export: Export, choices: Choices, about_unanswered: bool
) -> Iterator[tuple[str, list[Kind], np.ndarray, str]]:
    decided, named = set(map(canonical, export.problems.reading.keep)), _screen_columns(export)
    for header in dict.fromkeys([*named, *export.others]):
        kinds = [] if canonical(header) in decided else _kinds(export.other(header), choices)
        trials = _trials_among(kinds, choices)
        doubted = [
            kind
            for kind in kinds
            if (header in named if kind.responses > 1 else kind.responses or about_unanswered)
            and choices.go_with(kind.rows, trials & ~kind.rows)
        ]
        if doubted:
            rows = np.any([kind.rows for kind in doubted], 0)
            values = listing((repr(kind.value[:30]) for kind in doubted), 4)
            yield header, kinds, rows, f"have {values} in {header}"


def _agreement(export: Export, rows: np.ndarray) -> float:
    target, response = (
        recoded(export.text.loc[rows, it], folded) for it in ("target_x", "response_x")
    )
    return float((target == response).mean())


def _warn_of_practice(export: Export) -> None:
    text, problems = export.text, export.problems
    decided = set(map(canonical, problems.reading.keep))
    columns = {name: export.other(name) for name in export.others}
    columns |= {problems.header("block"): text["block"]} if "block" in text else {}
    for header, column in columns.items():
        values = list(column.unique())
        if canonical(header) in decided or not 1 < len(values) <= MOST_KINDS:
            continue
        marks = [it for it in values if PRACTICE.search(it) and len(it) < 40]
        if PRACTICE.search(header):
            marks = [it for it in values if it.casefold() not in ("", "no", "false", "0")]
            marks += ["0"] * ("" in values and "0" in values)
        rows = column.isin(marks)
        if (
            0 < rows.mean() < 0.5
            and rows.groupby(text["participant"]).mean().between(0, 1, "neither").any()
        ):
            others = [it for it in values if it not in marks]
            problems.suspect(
                f"{rows.sum():,} trials look like practice, by {header}. To leave them out, add"
                + problems.keep_line(header, others)
            )
            return
