"""What was read, in words: files, rows, people, cells, and accuracy beside chance."""

from collections.abc import Iterator
from pathlib import PurePath

import pandas as pd

from relatum.alignment.data import scoring
from relatum.alignment.data.about import About
from relatum.alignment.data.account import Account
from relatum.alignment.data.advice import line
from relatum.alignment.data.rows.repeats import usual_count
from relatum.core.errors import listing

WARNING = "Warning: "
MOST_LINES = 12  # of cells


def overview(trials: pd.DataFrame, about: About, account: Account) -> str:
    options = scoring.Options(trials)
    choices = trials.assign(
        correct=scoring.is_correct(trials), chance=scoring.guessing(trials, options)[0]
    )[trials["kind"] == "choice"]
    lines = [
        *_files(account),
        *_rows(trials, account),
        *_people(choices, about),
        *_task(trials, choices, options, about),
        *(
            WARNING + text
            for text in (*account.warnings, *_doubts(trials, choices, options, about))
        ),
    ]
    return "\n".join(lines) + "\n"


def _files(account: Account) -> Iterator[str]:
    if account.files:
        aside = sum(map(len, account.set_aside.values()))
        yield f"Files: {account.files - aside:,} read" + (f", {aside:,} set aside" * bool(aside))
    for reason, names in account.set_aside.items():
        short = [
            "/".join(PurePath(name).parts[-3 if name.endswith("data.txt") else -1 :])
            for name in names
        ]
        yield f"  {listing(short, 20 if len(names) <= 20 else 5)}: {reason}"


def _rows(trials: pd.DataFrame, account: Account) -> Iterator[str]:
    kinds = listing(f"{n:,} {kind}" for kind, n in trials["kind"].value_counts().items())
    of = f" of {account.rows:,}" if account.rows else ""
    yield f"Rows: {len(trials):,}{of} kept as trials ({kinds})"
    for reason, count in account.dropped.items():
        yield f"  {count:,} dropped, which {reason}"


def _score(rows: pd.DataFrame) -> str:
    return f"{rows['correct'].mean():.1%} correct, where chance is {rows['chance'].mean():.1%}"


def _people(choices: pd.DataFrame, about: About) -> Iterator[str]:
    counts = choices.groupby("participant").size()
    each = f"{counts.min():,}" + f" to {counts.max():,}" * bool(counts.min() < counts.max())
    who = f"{len(counts):,}" + " simulated" * about.simulated
    yield f"People: {who}, with {each} choice trials each: {_score(choices)}"
    cells = list(choices.groupby(about.factors, dropna=False)) if about.factors else []
    for levels, rows in cells[:MOST_LINES]:
        named = zip(about.factors, levels, strict=True)
        cell = ", ".join(f"{about.names.get(k, k)} = {v if v == v else '(none)'}" for k, v in named)
        yield f"  {cell}: {rows['participant'].nunique():,}, {_score(rows)}"
    if len(cells) > MOST_LINES:
        yield f"  and {len(cells) - MOST_LINES:,} more cells"


def _task(
    trials: pd.DataFrame, choices: pd.DataFrame, options: scoring.Options, about: About
) -> Iterator[str]:
    used = options.of_person((trials["kind"] != "generalise").to_numpy().nonzero()[0])
    names = (
        " ".join(f"{it:g}" if about.has_positions else str(it) for it in options.all[i])
        for i in used
    )
    yield f"Items: {choices['item'].nunique():,} ({listing((it[:40] for it in sorted(choices['item'].unique())), 6)})"
    yield f"Options: {len(used):,} ({listing(names)}), as {'places' if about.has_positions else 'names'}"
    for name in dict.fromkeys(["block", *about.within]):
        means = choices.groupby(name)["correct"].mean()
        label = about.block_label if name == "block" else str
        scores = listing(
            (f"{label(level)}: {mean:.0%}" for level, mean in means.items()), MOST_LINES
        )
        yield f"Correct by {about.names.get(name, name)}: {scores}"
    if missed := choices["response_x"].isna().sum():
        yield f"No response: {missed:,} choice trials, which count as wrong"
    if about.has_times:
        yield f"Response time: a median of {choices['rt'].median():.4g} {about.rt_unit or ''}".strip()
    if "feedback_x" in trials:
        shown = options.feedback[(trials["kind"] != "generalise").to_numpy()]
        false = (shown >= 0) & (
            shown != options.target[(trials["kind"] != "generalise").to_numpy()]
        )
        yield f"Feedback: none on {(shown < 0).sum():,} trials, and false on {false.sum():,}"


def _doubts(
    trials: pd.DataFrame, choices: pd.DataFrame, options: scoring.Options, about: About
) -> Iterator[str]:
    people = choices.groupby("participant")
    lead = (people["correct"].mean() - people["chance"].mean()).dropna()
    if len(lead) > 2 and lead.mean() < 2 * lead.sem():
        where = "below" if lead.mean() < -2 * lead.sem() else "no better than"
        yield f"Accuracy is {where} chance. Check that targets and responses are coded alike."
    if choices["correct"].all() and len(choices) > 50:
        yield "Every answer is right. Check that the target and the response are different columns."
    counts = people.size()
    if (usual := usual_count(counts)) and (counts == usual).mean() > 0.75:
        more = [f"{who} ({n:,})" for who, n in counts[counts > usual].items()]
        if more:
            yield f"Most people have {usual:,} choice trials, but {listing(more)} have more."
    if not about.generalisation_chance and (
        taken := scoring.generalisation_chance(trials, options)[1]
    ):
        if taken != "2":
            yield (
                f"A generalisation trial is taken to have {taken} options. If it had not, map its "
                f"`foil` or `buttons`, or add{line('generalisation_chance', 0.5)}"
            )
