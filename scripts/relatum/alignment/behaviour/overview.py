"""Who was left out and whether that matters, in words."""

from collections.abc import Iterator

import pandas as pd

from relatum.alignment.behaviour.sensitivity import disagreements
from relatum.alignment.data.account import WARNING
from relatum.core.errors import listing
from relatum.report.display import words


def exclusion_lines(people: pd.DataFrame) -> Iterator[str]:
    left_out = people[people["status"] != "kept"]
    yield f"Excluded: {len(left_out):,} of {len(people):,}"
    for status, rows in left_out.groupby("status"):
        if rows["reason"].nunique() == 1:
            yield f"  {status}, {rows['reason'].iloc[0]}: {listing(rows['participant'])}"
        else:
            yield f"  {status}: {listing(rows['participant'] + ' (' + rows['reason'] + ')', 5)}"
    if len(left_out) > len(people) / 2:
        yield f"{WARNING}Most people are excluded. Check `exclusions`, and the blocks."


def analysis_lines(
    people: pd.DataFrame, anova: pd.DataFrame, sensitivity: pd.DataFrame
) -> Iterator[str]:
    yield from exclusion_lines(people)
    kept = (people["status"] == "kept").sum()
    for measure, n in anova.groupby("measure", sort=False)["n"].first().items():
        if n < kept:
            yield (
                f"{WARNING}The ANOVA of {words(measure)} leaves out {kept - n:,} more, who have "
                "no timed correct answer in some cell."
            )
    for reason, rows in anova[anova["F"].isna()].groupby("reason"):
        yield (
            f"{WARNING}The ANOVA of {listing(map(words, rows['measure'].unique()))} is undefined: "
            f"{reason}."
        )
    changed = list(disagreements(sensitivity))
    yield from (WARNING + each for each in changed)
    if kept < len(people) and not changed:
        yield "No main test crosses p = .05 when the exclusions are undone."
