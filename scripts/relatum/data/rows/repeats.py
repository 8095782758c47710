"""Rows that were saved twice, and runs that were begun again.

A person may also give the same answer to the same item twice. So rows are dropped only where their
trial numbers, their times or the usual number of trials leave no doubt.
"""

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.reading import NEEDED
from relatum.data.rows.export import Export

TWICE = "saved twice"
LONG = 8  # trials, which hardly repeat by chance


def usual_count(counts: pd.Series) -> int | None:
    """That of more than half of the people."""
    shares = counts.value_counts(normalize=True)
    return int(shares.index[0]) if len(counts) > 1 and shares.iloc[0] > 0.5 else None


def drop_repeats(export: Export) -> None:
    if export.problems.reading.repeats == "keep":
        return
    before = export.text["participant"]
    if "trial" in export.text:
        keys = export.text.filter(["participant", "session", "block", "trial"])
        copies = keys.assign(hash=export.hashes).duplicated()
        clashes = keys[~copies].duplicated()
        export.drop(
            copies & ~keys["participant"].isin(keys["participant"][~copies][clashes]), TWICE
        )
    else:
        export.drop(_copies(export), TWICE)
    if len(who := before[~before.index.isin(export.text.index)].unique()):
        export.problems.account.notes.append(
            f"Rows of {listing(who)} were saved twice, and count once. If they are separate "
            "trials, add `repeats: keep`."
        )
    _drop_extra_runs(export)


def _copies(export: Export) -> pd.Series:
    text = export.text
    hashes = export.hashes.to_numpy()[text.index]
    people = text.groupby("participant", sort=False).indices
    usual = usual_count(pd.Series([len(rows) for rows in people.values()]))
    items = pd.factorize(text["item"])[0]
    times = pd.factorize(text["rt"])[0] if "rt" in text else np.zeros(len(text), int)
    wrong = (text["target_x"] != text["response_x"]).to_numpy()
    copies = np.zeros(len(text), bool)
    for rows in people.values():
        own = hashes[rows]
        if len(set(own.tolist())) < len(own):
            found = _timed_run(own, times[rows]) | _surplus(own, usual)
            copies[rows] = found if found.any() else _doubled(own, items[rows], wrong[rows])
    return pd.Series(copies, text.index)


def _timed_run(hashes: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Three rows on end that come again, together or one by one, each with the same time."""
    copies, seen = np.zeros(len(hashes), bool), set()
    if len(set(times.tolist())) >= LONG:
        own = hashes.tolist()
        for i, run in enumerate(zip(own, own[1:], own[2:], strict=False)):
            if run in seen and len(set(times[i : i + 3].tolist())) == 3:
                copies[i : i + 3] = True
            seen.add(run)
        doubled = np.flatnonzero(np.diff(hashes) == 0) + 1
        for three in zip(doubled, doubled[1:], doubled[2:], strict=False):
            if three[2] - three[0] == 4 and len(set(times[list(three)].tolist())) == 3:
                copies[list(three)] = True
    return copies


def _surplus(hashes: np.ndarray, usual: int | None) -> np.ndarray:
    """Copies without which this person has as many trials as the others."""
    copies = np.zeros(len(hashes), bool)
    if not usual or (extra := len(hashes) - usual) < 2:  # one row may be a trial given again
        return copies
    if (seen := pd.Series(hashes).duplicated().to_numpy()).sum() == extra:
        return seen
    if extra == usual and (hashes[::2] == hashes[1::2]).all():
        copies[1::2] = True
    elif extra >= LONG / 2:
        same = np.r_[0, np.cumsum(hashes[extra:] == hashes[:-extra])]
        if len(starts := np.flatnonzero(same[extra:] - same[:-extra] == extra)):
            copies[starts[0] + extra : starts[0] + 2 * extra] = True
    return copies


def _doubled(hashes: np.ndarray, items: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """A whole session twice over, with mistakes, and with rows that their items do not settle."""
    half, place = len(hashes) // 2, np.arange(len(hashes))
    varied = len(set(hashes.tolist())) > len(set(items.tolist())) and wrong.any()
    if varied and half >= LONG and 2 * half == len(hashes):
        for copies in (place >= half, place % 2 == 1):
            if (hashes[copies] == hashes[~copies]).all():
                return copies
    return np.zeros(len(hashes), bool)


def _drop_extra_runs(export: Export) -> None:
    """A run is a person's rows in one file and session, until their first trial comes again."""
    text, problems = export.text, export.problems
    places = text.filter(["block", "trial"])
    sitting = text.groupby(["participant", "session"], sort=False).ngroup()
    by_person = text.groupby(sitting)
    starts = (text[["file", "restart"]] != by_person[["file", "restart"]].shift()).any(axis=1)
    if "trial" in text:
        starts |= (places == by_person[list(places)].transform("first")).all(axis=1)
    runs = starts.groupby(sitting).cumsum()
    counts = runs.groupby(sitting).agg(["max", "size"])
    once = counts.loc[counts["max"] == 1, "size"]
    usual = usual_count(once) if len(once) > len(counts) / 2 else None
    several = text[sitting.isin(counts.index[counts["max"] > 1])]
    if not usual and "rt" not in text:
        return
    copies, aborted, again = [], [], []
    for (who, _), own in several.groupby(["participant", "session"], sort=False):
        longest, *rest = sorted((rows for _, rows in own.groupby(runs)), key=len, reverse=True)
        taken = set(longest[list(places)].itertuples(index=False))
        for rows in rest:
            if _begins(longest, rows):
                copies += list(rows.index)
            elif len(rows) < len(longest) == usual and (
                places.columns.empty or taken & set(rows[list(places)].itertuples(index=False))
            ):
                aborted += list(rows.index)
                again.append(f"{who} ({rows['file'].iloc[0]}, {len(rows)} trials)")
    export.drop(text.index.isin(copies), TWICE)
    export.drop(export.text.index.isin(aborted), "of an aborted run")
    words = f"an aborted run lies beside a whole one of the same person: {listing(again)}."
    if again and not problems.reading.repeats:
        problems.refuse(
            f"{words} They saw those trials twice, so consider excluding them. To drop the "
            f"aborted run, add{line('repeats', 'drop', 'or keep, if all are trials')}"
        )
    if again:
        problems.account.notes.append(f"Dropped as {words}")


def _begins(longest: pd.DataFrame, rows: pd.DataFrame) -> bool:
    """Whether a run is a copy of the other's start, as an earlier save or another format is."""
    if "rt" not in rows or rows["rt"].nunique() < 3:
        return False
    compared = ["item", "response_x", "rt"]
    return bool((longest[compared].to_numpy()[: len(rows)] == rows[compared].to_numpy()).all())


def advice_on_clashes(export: Export, clashing: pd.DataFrame) -> str:
    """What to add when a trial number appears twice."""
    problems = export.problems
    keys = clashing[["participant", "block", "trial"]]
    unnumbered = f"read the rows in their order, with{problems.columns_line({'trial': None})}"
    for header in export.others:
        column = export.others[header].iloc[clashing.index]
        if (
            1 < column.nunique() <= 4
            and keys.duplicated().any()
            and not keys.assign(other=column).duplicated().any()
        ):
            return (
                f"The column {header} tells them apart. If only some are trials, name their value "
                f"in{problems.keep_line(header, [NEEDED])}\n    If they are sessions, add"
                f"{problems.columns_line({'session': header})}\n    Or else {unnumbered}"
            )
    return f"If the numbers start again in each block, map `block`. Or {unnumbered}"
