"""What was read, in words: files, rows, people, cells, and accuracy beside chance."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np
import pandas as pd

from relatum.alignment.data import scoring
from relatum.alignment.data.about import About
from relatum.alignment.data.account import NOTE, WARNING, Account
from relatum.alignment.data.advice import line
from relatum.alignment.data.rows.repeats import usual_count
from relatum.core.errors import listing

MOST_SHOWN = 12  # cells, levels or files


def overview(trials: pd.DataFrame, about: About, account: Account) -> str:
    options = scoring.Options(trials)
    chance, _ = scoring.guessing(trials, options)
    scored = trials.assign(correct=scoring.is_correct(trials), chance=chance)
    choices = scored[trials["kind"] == "choice"]
    warnings = [*account.warnings, *_doubts(choices)]
    if not about.generalisation_chance:
        warnings += _on_generalisation(trials, options)
    lines = [
        *_files_and_rows(trials, account),
        *_people(choices, about),
        *_task(trials, options, about),
        *_performance(choices, about),
        *(NOTE + text for text in account.notes),
        *(WARNING + text for text in warnings),
    ]
    return "\n".join(lines) + "\n"


def _short(file: str) -> str:
    """JATOS gives all its files one name."""
    parts = PurePath(file).parts
    return "/".join(parts[-3:] if parts[-1] == "data.txt" else parts[-1:])


def _files_and_rows(trials: pd.DataFrame, account: Account) -> Iterator[str]:
    if account.files:
        aside = sum(map(len, account.set_aside.values()))
        yield f"Files: {account.files:,} read for trials" + f", {aside:,} set aside" * bool(aside)
    for reason, names in account.set_aside.items():
        yield f"  {reason}: {listing(map(_short, names), MOST_SHOWN)}"
    kinds = listing(f"{n:,} {kind}" for kind, n in trials["kind"].value_counts().items())
    of = f" of {account.rows:,}" if account.rows else ""
    yield f"Rows: {len(trials):,}{of} kept as trials ({kinds})"
    for reason, count in account.dropped.items():
        yield f"  {count:,} dropped: {reason}"


def _score(rows: pd.DataFrame) -> str:
    return f"{rows['correct'].mean():.1%} correct, where chance is {rows['chance'].mean():.1%}"


def _people(choices: pd.DataFrame, about: About) -> Iterator[str]:
    counts = choices.groupby("participant").size()
    each = " to ".join(f"{n:,}" for n in sorted({counts.min(), counts.max()}))
    who = f"{len(counts):,}" + " simulated" * about.simulated
    yield f"People: {who}, with {each} choice trials each; {_score(choices)}"
    cells = list(choices.groupby(about.factors, dropna=False)) if about.factors else []
    for levels, rows in cells[:MOST_SHOWN]:
        cell = ", ".join(
            f"{about.name(factor)} = {'(none)' if pd.isna(level) else level}"
            for factor, level in zip(about.factors, levels, strict=True)
        )
        yield f"  {cell}: {rows['participant'].nunique():,}; {_score(rows)}"
    if len(cells) > MOST_SHOWN:
        yield f"  and {len(cells) - MOST_SHOWN:,} more cells"


def _task(trials: pd.DataFrame, options: scoring.Options, about: About) -> Iterator[str]:
    learning = np.flatnonzero(trials["kind"] != "generalise")
    items = sorted(trials["item"].iloc[learning].unique())
    yield f"Items: {len(items):,} ({listing((each[:40] for each in items), 6)})"
    used = [options.all[number] for number in options.of_person(learning)]
    form, kind = ("{:g}", "places") if about.has_positions else ("{}", "names")
    names = listing("/".join(map(form.format, option)) for option in used)
    yield f"Options: {len(used):,} {kind} ({names})"
    if "feedback_x" in trials:
        shown = options.feedback[learning]
        false = (shown >= 0) & (shown != options.target[learning])
        yield f"Feedback: none on {(shown < 0).sum():,} trials, and false on {false.sum():,}"


def _performance(choices: pd.DataFrame, about: About) -> Iterator[str]:
    for factor in dict.fromkeys(["block", *about.within]):
        means = choices.groupby(factor)["correct"].mean()
        scores = (f"{about.label(factor, level)}: {mean:.0%}" for level, mean in means.items())
        yield f"Correct by {about.name(factor)}: {listing(scores, MOST_SHOWN)}"
    if missed := choices["response_x"].isna().sum():
        yield f"No response: {missed:,} choice trials, which count as wrong"
    if about.has_times:
        yield f"Median response time: {choices['rt'].median():.4g} {about.rt_unit or ''}".strip()


def _doubts(choices: pd.DataFrame) -> Iterator[str]:
    people = choices.groupby("participant")
    lead = people["correct"].mean() - people["chance"].mean()
    if len(lead) > 2 and lead.mean() < 2 * lead.sem():
        where = "below" if lead.mean() < -2 * lead.sem() else "not clearly above"
        yield f"Accuracy is {where} chance. Check that targets and responses are coded alike."
    if choices["correct"].all() and len(choices) > 50:
        yield "Every answer is right. Check that the target and the response are different columns."
    right = choices[choices["correct"]]
    if "rt" in right and (untimed := right["rt"].isna().sum()) > 0.1 * len(right):
        yield (
            f"{untimed:,} of {len(right):,} correct answers have no time. If theirs are in another "
            "column, list both under `rt`."
        )
    counts = people.size()
    most = counts.max()
    short = counts.index[counts.between(0.8 * most, most - 1)]
    if len(short) > 1 and (counts == most).mean() >= 0.25 and choices["response_x"].notna().all():
        yield (
            f"{listing(short)} lack a few of {most:,} trials, and no trial is unanswered. If "
            "missed trials were left out, as by `keep`, accuracy is too high."
        )
    usual = usual_count(counts)
    if usual and (counts == usual).mean() > 0.75 and len(more := counts[counts > usual]):
        who = listing(f"{name} ({n:,})" for name, n in more.items())
        yield f"Most people have {usual:,} choice trials, and these have more: {who}."


def _on_generalisation(trials: pd.DataFrame, options: scoring.Options) -> Iterator[str]:
    if (taken := scoring.generalisation_chance(trials, options)[1]) not in ("", "2"):
        yield (
            f"A generalisation trial is taken to have {taken} options. If it had not, map its "
            f"`foil` or `buttons`, or add{line('generalisation_chance', 0.5)}"
        )
