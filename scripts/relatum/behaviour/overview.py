"""Who was left out and whether that matters, in words."""

from collections.abc import Iterator

import pandas as pd

from relatum.behaviour.effects import anova_levels
from relatum.behaviour.scores import ordered
from relatum.behaviour.sensitivity import disagreements
from relatum.core.errors import listing
from relatum.core.tables import Tables
from relatum.data.import_log import NOTE
from relatum.data.info import DatasetInfo
from relatum.report.display import counted, words

NO_FITS = "No model was fitted, since the files say only whether each answer was right."


def exclusion_lines(people: pd.DataFrame) -> Iterator[str]:
    """Nobody who was excluded for their age is named, as that would tell it."""
    left_out = people[people["status"] != "kept"]
    yield f"Excluded: {len(left_out):,} of {len(people):,}"
    for status, rows in left_out.groupby("status"):
        if status == "age":
            yield f"  age: {len(rows):,}, whom participants.csv names"
        elif rows["reason"].nunique() == 1:
            yield f"  {status}, {rows['reason'].iloc[0]}: {listing(rows['participant'])}"
        else:
            yield f"  {status}: {listing(rows['participant'] + ' (' + rows['reason'] + ')', 5)}"


def analysis_lines(tables: Tables, about: DatasetInfo) -> Iterator[str]:
    """For the console. The page leaves the notes out, and says the same with no ids."""
    people, unused = tables["participants"], tables["not_in_anova"]
    yield from exclusion_lines(people)
    changed = list(disagreements(tables["sensitivity"]))
    if (people["status"] != "kept").any() and not changed:
        yield "No main test crosses p = .05 when the exclusions are undone."
    notes = [*levels_left_out(tables["cell_scores"], people, about)]
    for measure, rows in unused.groupby("measure", sort=False):
        notes.append(
            f"The ANOVA of {words(measure)} could not use {len(rows):,} of those who were kept: "
            f"{listing(rows['participant'], 30)}. not_in_anova.csv says why."
        )
    notes += [*undefined(tables["anova"]), *changed, *([] if about.has_responses else [NO_FITS])]
    yield from (NOTE + each for each in notes)


def levels_left_out(
    cell_scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> Iterator[str]:
    """Of those that some of the people who were kept did."""
    kept = people.loc[people["status"] == "kept", "participant"]
    own = cell_scores[cell_scores["participant"].isin(kept) & (cell_scores["n_answered"] > 0)]
    for name, levels in anova_levels(cell_scores, about).items():
        if len(rest := own[~own[name].isin(levels)]):
            labels = listing(about.label(name, level) for level in ordered(rest[name]))
            who = counted(rest["participant"].nunique(), "person", "people")
            yield f"The ANOVA leaves out {about.name(name)} {labels}, which only {who} reached."


def undefined(anova: pd.DataFrame) -> Iterator[str]:
    for reason, rows in anova[anova["F"].isna()].groupby("reason"):
        measures = listing(map(words, rows["measure"].unique()))
        yield f"The ANOVA of {measures} is undefined: {reason}."
