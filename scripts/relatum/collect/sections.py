"""What the report says of a data set that is collected in a browser."""

import pandas as pd

from relatum.behaviour import people, performance
from relatum.behaviour.results import Results
from relatum.report.display import capital, joined, words
from relatum.report.section import Question, Section, Table
from relatum.report.tables import Columns, shown

MOST_LISTED = 30  # sessions, one by one
TOO_EARLY = "It is too early to say whether any difference is more than chance."
OF_A_SESSION: Columns = {
    "minutes": "Minutes",
    "focus_losses": "Times away",
    "input": "Device",
    "mean_accuracy": "Mean accuracy",
    "final_accuracy": "Final accuracy",
    "mean_reward": "Mean reward",
    "median_rt": "Median response time",
}


def waiting(name: str, questions: list[Question]) -> Section:
    """The section of a data set in which nobody has finished."""
    summary, step = "Nobody has finished the experiment yet.", f"Start it: `relatum serve {name}`"
    return Section(capital(words(name)), f"{summary} {step}.", questions=questions, next_step=step)


def add_sessions(
    results: Results, section: Section, wanted: int, cells: tuple[dict[str, str], ...]
) -> None:
    """Say who took part, in the protocol's `cells`. A pilot is described, and has no findings."""
    if section.withheld:
        return
    described = next(each for each in section.questions if each.question == people.QUESTION)
    sessions, design = results["sessions"], pd.DataFrame(list(cells)).drop_duplicates()
    finished, factors = sessions[sessions["status"] == "finished"], list(design)
    described.answer[:0] = _sentences(results, finished, wanted)
    if factors:
        counts = pd.crosstab([sessions[it].astype(str) for it in factors], sessions["status"])
        counts = counts.reindex(design.set_index(factors).index, fill_value=0)
        counts = counts.rename_axis(columns=None).reset_index()
        described.tables.insert(0, Table("Sessions by cell", shown(counts), "sessions.csv"))
    if len(sessions) <= MOST_LISTED:
        scores = results["participants"].filter(["participant", *OF_A_SESSION])
        each = results.shared("sessions").merge(scores, how="left")
        table = shown(each, OF_A_SESSION, ["participant", "status", *factors])
        described.tables.insert(0, Table("Each participant", table, "sessions.csv"))
    untested = results["anova"].query("F.isna()")["measure"].unique()
    if (len(untested) and len(finished) < wanted) or len(finished) < 2 * max(len(design), 2):
        waits = f" The full ANOVA of {joined(map(words, untested))} must wait for more people."
        section.warnings.insert(
            0,
            "This is a pilot's worth of data, and no test means much before the planned number."
            + waits * bool(len(untested)),
        )
        for question in section.questions:
            question.finding = " ".join(question.answer) if question is described else ""
        if means := list(performance.sentences(results))[:2]:
            section.questions[0].finding = " ".join([*means, TOO_EARLY])
        section.questions.sort(key=lambda each: each is not described)


def _sentences(results: Results, finished: pd.DataFrame, wanted: int) -> list[str]:
    sessions, analysed = results["sessions"], results["participants"]
    said = [f"Of the {wanted:,} who are wanted, {len(finished):,} finished."]
    if len(finished) and not results.about.simulated:  # who take no time
        said.append(
            f"They took a median of {finished['minutes'].median():.1f} minutes, and "
            f"{(finished['focus_losses'] > 0).sum():,} of them left the page at some time."
        )
    if len(finished) and (scores := analysed.get("final_accuracy", pd.Series())).notna().any():
        low, high = f"{scores.min():.0%}", f"{scores.max():.0%}"
        span = f"was {low}" if low == high else f"ran from {low} to {high}"
        said.append(f"Accuracy in the last block {span}.")
    read = sessions.loc[sessions["participant"].isin(analysed["participant"]), "texts"]
    return said + [f"They read {read.nunique()} versions of the texts."] * (read.nunique() > 1)
