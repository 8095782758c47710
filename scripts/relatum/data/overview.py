"""What was read, in words: files, rows, people, cells, and accuracy beside chance."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data import scoring
from relatum.data.import_log import NOTE, ImportLog
from relatum.data.info import DatasetInfo

MOST_SHOWN = 12  # cells, levels or files


def overview(trials: pd.DataFrame, about: DatasetInfo, account: ImportLog) -> str:
    options = scoring.Options(trials)
    chance, _ = scoring.guessing(trials, options)
    correct = np.where(scoring.is_scored(trials), scoring.is_correct(trials), np.nan)
    scored = trials.assign(correct=correct, chance=chance)
    is_choice = trials["kind"] == "choice"
    choices = scored[is_choice if is_choice.any() else trials["kind"] != "observe"]
    lines = [
        *_files_and_rows(trials, account),
        *_people(choices, about),
        *_task(trials, options, about),
        *_performance(choices, about),
        *(NOTE + text for text in account.notes),
    ]
    return "\n".join(lines) + "\n"


def _short(file: str) -> str:
    """JATOS gives all its files one name."""
    parts = PurePath(file).parts
    return "/".join(parts[-3:] if parts[-1] == "data.txt" else parts[-1:])


def _files_and_rows(trials: pd.DataFrame, account: ImportLog) -> Iterator[str]:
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
    correct, chance, parts = rows["correct"].mean(), rows["chance"].mean(), []
    if pd.notna(correct):
        by_chance = "" if pd.isna(chance) else f", where chance is {chance:.1%}"
        parts.append(f"{correct:.1%} correct{by_chance}")
    if "reward" in rows:
        mean, is_binary = rows["reward"].mean(), rows["reward"].dropna().isin([0, 1]).all()
        parts.append(f"rewarded on {mean:.1%}" if is_binary else f"mean reward {mean:.4g}")
    return "; ".join(parts) or "no trial has a right answer"


def _people(choices: pd.DataFrame, about: DatasetInfo) -> Iterator[str]:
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


def _task(trials: pd.DataFrame, options: scoring.Options, about: DatasetInfo) -> Iterator[str]:
    if (
        "session" in trials
        and (count := trials.groupby("participant")["session"].nunique().max()) > 1
    ):
        yield f"Sessions: up to {count} for each person"
    learning = np.flatnonzero(trials["kind"] != "generalise")
    if items := sorted(set(trials["item"].iloc[learning].dropna()) - {""}):
        yield f"Items: {len(items):,} ({listing((each[:40] for each in items), 6)})"
    else:
        yield "Items: none"
    if not options.all:
        return
    used = [options.all[number] for number in options.of_person(learning)]
    form, kind = ("{:g}", "places") if about.has_positions else ("{}", "names")
    names = listing("/".join(map(form.format, option)) for option in used)
    yield f"Options: {len(used):,} {kind} ({names})"
    if about.has_unscored:
        unscored = ~scoring.is_scored(trials) & (trials["kind"] != "observe")
        yield f"No right answer: {unscored.sum():,} trials"
    if about.has_resets:
        yield f"Resets: up to {trials['reset'].max() - 1} for each person"
    if "feedback_x" in trials and about.has_targets:
        shown = options.feedback[learning]
        false = (shown >= 0) & (shown != options.target[learning])
        wrong = f", and a false one is on {false.sum():,}" if false.any() else ""
        yield f"Feedback: the right answer is not shown on {(shown < 0).sum():,} trials{wrong}"


def _performance(choices: pd.DataFrame, about: DatasetInfo) -> Iterator[str]:
    for factor in dict.fromkeys(["block", *about.within]) if about.has_targets else ():
        means = choices.groupby(factor)["correct"].mean().dropna()
        scores = (f"{about.label(factor, level)}: {mean:.0%}" for level, mean in means.items())
        yield f"Correct by {about.name(factor)}: {listing(scores, MOST_SHOWN)}"
    if 0 < (missed := choices["response_x"].isna().sum()) < len(choices):
        yield f"No response: {missed:,} choice trials, which are not correct"
    if about.has_times:
        yield f"Median response time: {choices['rt'].median():.4g} {about.rt_unit or ''}".strip()
