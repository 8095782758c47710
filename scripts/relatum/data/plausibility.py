"""Signs in the finished table that an export was misread. Each stops the run until confirmed."""

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.errors import listing
from relatum.data import scoring
from relatum.data.advice import line
from relatum.data.problems import Problems
from relatum.data.rows.repeats import usual_count

NO_LEARNING = 0.05  # accuracy above chance


def check_trials(trials: pd.DataFrame, is_confirmed: bool, problems: Problems) -> None:
    """`is_confirmed` says that the file's own scoring agrees with ours."""
    options = scoring.Options(trials)
    chance, _ = scoring.guessing(trials, options)
    scored = trials.assign(correct=scoring.is_correct(trials), chance=chance)
    choices = scored[trials["kind"] == "choice"]
    if not is_confirmed:
        _check_accuracy(choices[scoring.is_scored(choices.drop(columns="correct"))], problems)
    _check_lengths(choices if len(choices) else scored, problems)
    right = choices[choices["correct"]]
    if "rt" in right and (untimed := right["rt"].isna().sum()) > 0.1 * len(right):
        problems.ask(
            "times",
            f"{untimed:,} of {len(right):,} correct answers have no time in "
            f"{problems.header('rt')}. If theirs are in another column, list both under `rt`.",
            "If they have none",
        )
    taken = scoring.generalisation_chance(trials, options)[1]
    if taken not in ("", "2") and not problems.reading.generalisation_chance:
        problems.add(
            ["the table does not say how many options a generalisation trial had"],
            advice=f"Map its `foil` or `buttons`. If it had {taken}, add"
            + line("generalisation_chance", round(1 / int(taken.split()[0]), 6)),
        )
    problems.raise_any()


def _check_accuracy(choices: pd.DataFrame, problems: Problems) -> None:
    columns = " and ".join(problems.header(it) for it in ("target_x", "response_x"))
    if choices["correct"].all() and len(choices) > 50:
        problems.ask("accuracy", f"every answer is right. Check that {columns} are not copies.")
    choices = choices.dropna(subset="response_x")  # a missed trial says nothing of the coding
    people = choices.groupby("participant")
    lead = (people["correct"].mean() - people["chance"].mean()).dropna()
    if len(lead) < 3:
        return
    sampling = np.sqrt((choices["chance"] * (1 - choices["chance"])).sum()) / len(choices)
    margin = special.stdtrit(len(lead) - 1, 0.995) * max(lead.sem(), sampling)
    if lead.mean() < margin and lead.mean() + margin < NO_LEARNING:
        problems.ask(
            "accuracy",
            f"{choices['correct'].mean():.1%} of the answers are right, where chance is "
            f"{choices['chance'].mean():.1%}. Check that {columns} are coded alike. If buttons "
            "were shuffled, map `buttons`.",
            "If people did no better than that",
        )


def _check_lengths(choices: pd.DataFrame, problems: Problems) -> None:
    counts = choices.groupby(["participant", "session"]).size().droplevel("session")
    most = counts.max()
    short = counts.index[counts.between(0.8 * most, most - 1)]
    is_all_answered = choices["response_x"].notna().all()
    if (
        problems.may_lack_misses
        and is_all_answered
        and len(short) > 1
        and (counts == most).mean() >= 0.25
    ):
        problems.ask(
            "dropped_misses",
            f"{listing(short.unique())} lack a few of {most:,} trials, and no trial is "
            "unanswered. If `keep` leaves out missed trials, accuracy is too high: list the "
            "value that marks those too.",
            "If it does not, or you mean it to",
        )
    sessions = choices.groupby(["session", "participant"]).size()
    for _, own in sessions.groupby("session"):
        usual, own = usual_count(own), own.droplevel("session")
        if usual and (own == usual).mean() > 0.75 and len(more := own[own >= 1.9 * usual]):
            who = listing(f"{name!r} ({n:,})" for name, n in more.items())
            problems.ask(
                "extra_runs",
                f"most people have {usual:,} choice trials, and these have two runs' worth: {who}. "
                "If two people share an id, give one of them another.",
                "If each is one person's run",
            )
